/* Measures calls of CUDA's runtime and driver, from CUPTI's callbacks at their entry and exit. */
#ifndef SONDE_ADAPTERS_CUDA_CALLS_H
#define SONDE_ADAPTERS_CUDA_CALLS_H

#include <cupti.h>
#include <stdbool.h>

void sonde_cuda_on_call(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *details);

/* Whether this thread is inside a call of CUDA's, and so may hold locks that a flush needs. */
bool sonde_cuda_is_in_call(void);

#endif
