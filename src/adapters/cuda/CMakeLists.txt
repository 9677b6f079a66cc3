# Only the headers are needed: CUPTI is opened when a program starts the driver.
include(${PROJECT_SOURCE_DIR}/cmake/Accelerators.cmake)
sonde_find_model(CUPTI cupti.h FITS records.c
                 HINTS ${SONDE_CUDA_INCLUDE_DIR} ${SONDE_CUDA_INCLUDE_DIR}/../extras/CUPTI/include)
if(SONDE_HAS_CUPTI)
  find_path(SONDE_CUPTI_LIBRARY_DIR libcupti.so HINTS ${SONDE_CUPTI_INCLUDE_DIR}/..
            PATH_SUFFIXES lib64 lib DOC "Where to look for CUPTI if the loader does not find it")
  sonde_module(cuda activity.c adapter.c calls.c library.c memory.c records.c)
  target_compile_options(cuda PRIVATE -fno-optimize-sibling-calls) # stretches begin at its frames
  target_include_directories(cuda SYSTEM PRIVATE ${SONDE_CUPTI_INCLUDE_DIR}
                             ${SONDE_CUDA_INCLUDE_DIR})
  target_compile_definitions(cuda PRIVATE SONDE_CUPTI_FOLDER="${SONDE_CUPTI_LIBRARY_DIR}")
endif()
