sonde_adapter(inject adapter.c environment.c interpose.c openacc.c ranges.c roctx.c)
target_compile_options(sonde_adapter_inject PRIVATE -fno-optimize-sibling-calls) # for stretches
