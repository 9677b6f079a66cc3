include(${PROJECT_SOURCE_DIR}/cmake/Accelerators.cmake)
sonde_find_model(NVTX nvtx3/nvToolsExt.h HINTS ${SONDE_CUDA_INCLUDE_DIR})
if(SONDE_HAS_NVTX)
  sonde_module(nvtx nvtx.c)
  target_compile_options(nvtx PRIVATE -fno-optimize-sibling-calls) # stretches begin at its frames
  target_include_directories(nvtx SYSTEM PRIVATE ${SONDE_NVTX_INCLUDE_DIR})
endif()
