sonde_adapter(sampling action.c adapter.c life.c mask.c sampler.c source.c stack.c)
# Any other model may call malloc at a thread's first access, which can be in a signal handler.
target_compile_options(sonde_adapter_sampling PRIVATE -ftls-model=initial-exec)
