/* Translates CUPTI's activity records into the device model. It calls nothing of NVIDIA's. */
#ifndef SONDE_ADAPTERS_CUDA_RECORDS_H
#define SONDE_ADAPTERS_CUDA_RECORDS_H

#include <cupti.h>
#include <stdbool.h>

/* Ignores records of other kinds than those that sonde enables. Allocations and frees wait in
 * memory.h. Any thread may call it. */
void sonde_cuda_translate(const CUpti_Activity *record);

/* Whether any record so far has told of a device, or of work on one. */
bool sonde_cuda_has_device(void);

#endif
