sonde_adapter(sampling action.c adapter.c life.c mask.c sampler.c source.c stack.c)
