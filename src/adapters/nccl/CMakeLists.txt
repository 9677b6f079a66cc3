include(${PROJECT_SOURCE_DIR}/cmake/Accelerators.cmake)
sonde_find_model(NCCL nccl.h FITS nccl.c HINTS ${SONDE_CUDA_INCLUDE_DIR} $ENV{NCCL_HOME}/include)
if(SONDE_HAS_NCCL)
  sonde_adapter(nccl nccl.c)
  target_include_directories(sonde_adapter_nccl SYSTEM PRIVATE ${SONDE_NCCL_INCLUDE_DIR}
                             $<$<BOOL:${SONDE_CUDA_INCLUDE_DIR}>:${SONDE_CUDA_INCLUDE_DIR}>)
endif()
