sonde_adapter(consumers adapter.c names.c plugins.c)
target_include_directories(sonde_adapter_consumers PRIVATE ${PROJECT_SOURCE_DIR}/include)
install(FILES ${PROJECT_SOURCE_DIR}/include/sonde/consumer.h DESTINATION include/sonde)
