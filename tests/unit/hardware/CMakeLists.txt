foreach(target IN LISTS SONDE_UNIT_TARGETS)
  target_link_libraries(${target} PRIVATE sonde_counter_sources)
endforeach()
