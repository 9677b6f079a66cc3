target_include_directories(sonde_counter_sources PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(sonde_counter_sources PRIVATE sonde_record)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/scorep DESTINATION include)
