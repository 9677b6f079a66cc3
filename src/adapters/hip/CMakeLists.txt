include(${PROJECT_SOURCE_DIR}/cmake/Accelerators.cmake)
sonde_find_model(HIP hip/hip_runtime_api.h FITS wrappers.c
                 HINTS $ENV{ROCM_PATH}/include /opt/rocm/include)
if(SONDE_HAS_HIP)
  sonde_adapter(hip work.c wrappers.c)
  target_include_directories(sonde_adapter_hip SYSTEM PRIVATE ${SONDE_HIP_INCLUDE_DIR})
endif()
