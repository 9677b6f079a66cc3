/* Measures calls of CUDA's runtime and driver, from CUPTI's callbacks at their entry and exit. */
#ifndef SONDE_ADAPTERS_CUDA_CALLS_H
#define SONDE_ADAPTERS_CUDA_CALLS_H

#include <cupti.h>

void sonde_cuda_on_call(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *details);

#endif
