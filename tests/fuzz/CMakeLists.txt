# Every build with tests compiles these, so that they keep up with the code. `make fuzz` links them.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(sonde_fuzz_targets OBJECT ${sources})

if(SONDE_FUZZ)
  # Not the whole runtime, which would measure the fuzzer.
  set(unwinder cfa.c eh_frame.c expression.c image.c memory.c)
  list(TRANSFORM unwinder PREPEND ${PROJECT_SOURCE_DIR}/src/runtime/unwind/)
  add_executable(fuzz ${unwinder})
  target_link_libraries(fuzz PRIVATE sonde_fuzz_targets sonde_html)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
