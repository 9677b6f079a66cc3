foreach(target IN LISTS SONDE_UNIT_TARGETS)
  target_compile_definitions(${target} PRIVATE SONDE_HAS_CUPTI=$<BOOL:${SONDE_HAS_CUPTI}>)
  if(SONDE_HAS_CUPTI)
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src/adapters/cuda/memory.c
                   ${PROJECT_SOURCE_DIR}/src/adapters/cuda/records.c)
    target_include_directories(${target} SYSTEM PRIVATE ${SONDE_CUPTI_INCLUDE_DIR}
                               ${SONDE_CUDA_INCLUDE_DIR})
  endif()
endforeach()
