sonde_adapter(functions adapter.c calls.c excluded.c functions.c hooks.c hooks.S patch.c routes.c)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # hooks.S saves no vector register before it calls these. Unoptimised code might call memcpy.
  set(integer_only -O2 -mgeneral-regs-only -fno-stack-protector)
  set_property(SOURCE hooks.c APPEND PROPERTY COMPILE_OPTIONS ${integer_only})
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/runtime/path_cache.c TARGET_DIRECTORY sonde_runtime
               APPEND PROPERTY COMPILE_OPTIONS ${integer_only})
endif()

configure_file(relay.s ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sonde/relay.s COPYONLY)
install(FILES relay.s DESTINATION lib/sonde)
