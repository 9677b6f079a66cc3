foreach(target IN LISTS SONDE_UNIT_TARGETS)
  target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src/adapters/counters/series.c
                 ${PROJECT_SOURCE_DIR}/src/adapters/counters/sources/nic_names.c)
endforeach()
