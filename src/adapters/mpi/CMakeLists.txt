set(SONDE_MPI_COMPILERS "" CACHE STRING "mpicc of each MPI to serve, besides those on PATH")

set(wrapgen ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/tools
            ${Python3_EXECUTABLE} -B -m wrapgen --cc ${CMAKE_C_COMPILER})
file(GLOB wrapgen_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/wrapgen/*.py)
set(generated ${CMAKE_CURRENT_BINARY_DIR})

# Sets SONDE_MPI_FAMILIES, SONDE_MPI_HEADERS and SONDE_MPI_<family>_INCLUDES, _VERSION and _COMPILER.
execute_process(COMMAND ${wrapgen} find ${generated} ${SONDE_MPI_COMPILERS} RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Cannot use one of the MPIs in SONDE_MPI_COMPILERS; see above")
endif()
include(${generated}/found.cmake)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${SONDE_MPI_HEADERS} ${wrapgen_sources})
if(NOT SONDE_MPI_FAMILIES)
  message(WARNING "No MPI found, so MPI calls will not be measured. Set SONDE_MPI_COMPILERS.")
endif()

list(TRANSFORM SONDE_MPI_FAMILIES REPLACE ".+" "${generated}/wrappers_\\0.c" OUTPUT_VARIABLE wrappers)
add_custom_command(
  OUTPUT ${generated}/gates.S ${generated}/gates.c ${wrappers}
  COMMAND ${wrapgen} generate ${generated} ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${wrapgen_sources} functions.txt meanings.txt ${generated}/found.json ${SONDE_MPI_HEADERS}
  COMMENT "Generating MPI wrappers" VERBATIM)
add_custom_target(sonde_mpi_generated DEPENDS ${generated}/gates.c)

file(GLOB front_sources CONFIGURE_DEPENDS front/*.c front/*.S)
sonde_adapter(mpi ${front_sources} ${generated}/gates.S ${generated}/gates.c)
add_dependencies(sonde_adapter_mpi sonde_mpi_generated)

# Keep an operation's fields in registers: wide copies of fresh narrow stores would stall.
set(abi_options -Wno-deprecated-declarations -fno-tree-slp-vectorize -falign-functions=64)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  list(APPEND abi_options --param=sra-max-scalarization-size-Ospeed=256)
endif()

file(GLOB abi_sources CONFIGURE_DEPENDS abi/*.c)
foreach(family IN LISTS SONDE_MPI_FAMILIES)
  message(STATUS "MPI adapter ${family}: ${SONDE_MPI_${family}_VERSION}, "
                 "from ${SONDE_MPI_${family}_COMPILER}")
  sonde_module(mpi-${family} ${abi_sources} ${generated}/wrappers_${family}.c)
  add_dependencies(mpi-${family} sonde_mpi_generated)
  target_include_directories(mpi-${family} SYSTEM PRIVATE ${SONDE_MPI_${family}_INCLUDES})
  target_compile_definitions(mpi-${family} PRIVATE ${SONDE_MPI_${family}_DEFINES})
  target_compile_options(mpi-${family} PRIVATE ${abi_options})
endforeach()
# Variable tracking through so much inlined code would take most of the build's time.
set_source_files_properties(${wrappers} PROPERTIES COMPILE_OPTIONS -g1)

# What `sonde add-mpi` needs to build one more of these, with no source tree.
set(kit lib/sonde/kit)
get_directory_property(definitions COMPILE_DEFINITIONS)
list(TRANSFORM definitions PREPEND -D)
string(JOIN "\n" options ${definitions} ${SONDE_MODULE_OPTIONS} ${abi_options})
file(GENERATE OUTPUT options.txt CONTENT "${options}\n")
install(FILES ${generated}/options.txt functions.txt meanings.txt $<TARGET_FILE:sonde_base>
        DESTINATION ${kit})
install(FILES ${PROJECT_SOURCE_DIR}/tools/add_mpi.py DESTINATION ${kit})
install(FILES ${wrapgen_sources} DESTINATION ${kit}/wrapgen)
install(FILES ${abi_sources} DESTINATION ${kit}/src/adapters/mpi/abi)
foreach(layer base record runtime adapters)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/src/${layer} DESTINATION ${kit}/src
          FILES_MATCHING PATTERN *.h)
endforeach()
