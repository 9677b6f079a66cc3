include(${PROJECT_SOURCE_DIR}/cmake/Accelerators.cmake)
file(GLOB gcc_folders /usr/lib/gcc/${CMAKE_LIBRARY_ARCHITECTURE}/*/include)
sonde_find_model(OpenACC acc_prof.h HINTS ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES} ${gcc_folders})
if(SONDE_HAS_OPENACC)
  sonde_module(openacc openacc.c)
  target_compile_options(openacc PRIVATE -fno-optimize-sibling-calls) # stretches begin at its frames
  # The folder also has GCC's own stdatomic.h and the like, which Clang must not find.
  file(COPY ${SONDE_OPENACC_INCLUDE_DIR}/acc_prof.h ${SONDE_OPENACC_INCLUDE_DIR}/openacc.h
       DESTINATION ${PROJECT_BINARY_DIR}/openacc-headers)
  target_include_directories(openacc SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/openacc-headers)
endif()
