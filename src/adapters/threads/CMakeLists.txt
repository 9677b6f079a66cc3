sonde_adapter(threads calls.c create.c locks.c waits.c)
# Any other model may call malloc at a thread's first access, which can be inside the allocator.
target_compile_options(sonde_adapter_threads PRIVATE -ftls-model=initial-exec)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_link_options(sonde_preload PRIVATE
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/conditions.map)
endif()
