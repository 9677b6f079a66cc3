# Not installed: only the benchmarks and the tests use it.
add_executable(generate-run main.c model.c record.c)
target_compile_options(generate-run PRIVATE -Wno-psabi) # notes on compilers older than GCC 4.4
target_link_libraries(generate-run PRIVATE sonde_analysis)
