file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(sonde ${sources})
target_link_libraries(sonde PRIVATE sonde_html sonde_export sonde_views sonde_counter_rehearsal)
install(TARGETS sonde RUNTIME DESTINATION bin)
set_property(SOURCE doctor_features.c PROPERTY COMPILE_DEFINITIONS
             SONDE_HAS_SHMEM=$<BOOL:${SONDE_SHMEM_FOUND}>
             SONDE_CAN_WRAP=$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>
             SONDE_HAS_UCX=$<BOOL:${SONDE_UCX_KNOWN}>)
foreach(model CUPTI NCCL NVTX HIP KOKKOS OPENACC)
  set_property(SOURCE doctor_accelerators.c APPEND PROPERTY COMPILE_DEFINITIONS
               SONDE_HAS_${model}=$<BOOL:${SONDE_HAS_${model}}>)
endforeach()
