sonde_adapter(annotations adapter.c metrics.c parameters.c regions.c topologies.c)
target_include_directories(sonde_adapter_annotations PRIVATE ${PROJECT_SOURCE_DIR}/include)
# A walk starts from the frame of the function that the program called, so that frame must stay.
target_compile_options(sonde_adapter_annotations PRIVATE -fno-optimize-sibling-calls)

# What programs are built with.
add_library(sonde_annotate STATIC client/fortran.c)
target_include_directories(sonde_annotate PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(sonde_annotate PRIVATE -fno-lto)
set_target_properties(sonde_annotate PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS sonde_annotate ARCHIVE DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/sonde ${PROJECT_SOURCE_DIR}/include/scorep
        DESTINATION include)
install(FILES client/sonde.py DESTINATION lib/sonde/python)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(sonde-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(client/sonde.pc.in sonde.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sonde.pc DESTINATION lib/pkgconfig)
install(FILES client/sonde-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/sonde-config-version.cmake
        DESTINATION lib/cmake/sonde)

find_program(SONDE_GFORTRAN gfortran)
if(SONDE_GFORTRAN)
  set(source ${PROJECT_SOURCE_DIR}/include/sonde/fortran/sonde.f90)
  add_custom_command(OUTPUT sonde.mod DEPENDS ${source}
                     COMMAND ${SONDE_GFORTRAN} -fsyntax-only ${source}
                     COMMAND ${CMAKE_COMMAND} -E touch sonde.mod)
  add_custom_target(sonde_fortran_module ALL DEPENDS sonde.mod)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sonde.mod DESTINATION include/sonde/fortran)
  message(STATUS "Fortran module: compiled by ${SONDE_GFORTRAN}")
else()
  message(STATUS "Fortran module: only its source is installed, since gfortran was not found")
endif()
