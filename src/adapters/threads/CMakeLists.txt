sonde_adapter(threads calls.c create.c join.c locks.c waits.c)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_link_options(sonde_preload PRIVATE
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/conditions.map)
endif()
# A tail call would overwrite the frame record that the walk of the caller's stack starts from.
set_property(SOURCE create.c join.c APPEND PROPERTY COMPILE_OPTIONS -fno-optimize-sibling-calls)
