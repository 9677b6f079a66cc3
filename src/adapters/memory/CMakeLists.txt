sonde_adapter(memory adapter.c blocks.c ledger.c)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(sonde_adapter_memory PRIVATE -mcx16)
endif()

sonde_module(libsonde-memory wrappers.c)
target_link_libraries(libsonde-memory PRIVATE ${CMAKE_DL_LIBS})
