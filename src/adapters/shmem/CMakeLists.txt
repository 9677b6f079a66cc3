set(SONDE_SHMEM_COMPILER "" CACHE STRING "oshcc of the OpenSHMEM to serve, if not that on PATH")

set(wrapgen ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/tools
            ${Python3_EXECUTABLE} -B -m wrapgen --cc ${CMAKE_C_COMPILER})
file(GLOB wrapgen_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/wrapgen/*.py)
set(generated ${CMAKE_CURRENT_BINARY_DIR})

# Sets SONDE_SHMEM_HEADER and SONDE_SHMEM_OPTIONS.
execute_process(COMMAND ${wrapgen} find-shmem ${generated} ${SONDE_SHMEM_COMPILER}
                RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Cannot use SONDE_SHMEM_COMPILER; see above")
endif()
include(${generated}/found.cmake)
set(SONDE_SHMEM_FOUND "${SONDE_SHMEM_HEADER}" CACHE INTERNAL "")
if(NOT SONDE_SHMEM_HEADER)
  message(STATUS "No OpenSHMEM found, so its calls will not be measured. Set SONDE_SHMEM_COMPILER.")
  return()
endif()
message(STATUS "OpenSHMEM adapter: from ${SONDE_SHMEM_HEADER}")

add_custom_command(
  OUTPUT ${generated}/gates.S ${generated}/gates.c ${generated}/wrappers.c
  COMMAND ${wrapgen} generate-shmem ${generated} ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${wrapgen_sources} functions.txt meanings.txt ${generated}/found.json ${SONDE_SHMEM_HEADER}
  COMMENT "Generating OpenSHMEM wrappers" VERBATIM)
add_custom_target(sonde_shmem_generated DEPENDS ${generated}/gates.c)

sonde_adapter(shmem bind.c ${generated}/gates.S ${generated}/gates.c)
sonde_module(shmem calls.c groups.c lifecycle.c ${generated}/wrappers.c)
add_dependencies(sonde_adapter_shmem sonde_shmem_generated)
add_dependencies(shmem sonde_shmem_generated)
set_source_files_properties(${generated}/wrappers.c PROPERTIES
                            COMPILE_OPTIONS "${SONDE_SHMEM_OPTIONS};-g1;-O1")
