target_sources(memory_test_blocks PRIVATE ${PROJECT_SOURCE_DIR}/src/adapters/memory/blocks.c)
