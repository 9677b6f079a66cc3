# Every build with tests compiles these, so that they keep up with the code. `make fuzz` links them.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(sonde_fuzz_targets OBJECT ${sources})

add_executable(sketcher sketcher/main.c)
target_link_libraries(sketcher PRIVATE sonde_record)

if(SONDE_FUZZ)
  # Not the whole runtime, which would measure the fuzzer.
  set(unwinder cfa.c eh_frame.c expression.c image.c memory.c)
  list(TRANSFORM unwinder PREPEND ${PROJECT_SOURCE_DIR}/src/runtime/unwind/)
  add_executable(fuzz ${unwinder})
  target_link_libraries(fuzz PRIVATE sonde_fuzz_targets sonde_html)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer
    LINKER:--wrap=sonde_pages_alloc,--wrap=sonde_pages_free,--wrap=sonde_symbol_files_open)
  add_dependencies(fuzz sketcher)

  # Tracing comparisons helps with the keywords of texts. For runs it would halve the trials.
  foreach(layer fuzz_targets record analysis views export html)
    target_compile_options(sonde_${layer} PRIVATE -fno-sanitize-coverage=trace-cmp)
  endforeach()
  foreach(layer fuzz_targets base record analysis)
    target_compile_options(sonde_${layer} PRIVATE -O1)
  endforeach()
endif()
