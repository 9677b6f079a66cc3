target_sources(device_test_busy PRIVATE ${PROJECT_SOURCE_DIR}/src/adapters/device/busy.c)
