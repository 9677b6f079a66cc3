/* What HIP's calls ask of a device. sonde makes no HIP call of its own, since each would overwrite
 * the program's last error; so the work has no times, and its device is not known. */
#ifndef SONDE_ADAPTERS_HIP_WORK_H
#define SONDE_ADAPTERS_HIP_WORK_H

#include "adapters/device/device.h"

/* Inside the measured call. `kernel` is a host function or a hipFunction_t. */
void sonde_hip_launch(const void *kernel, struct sonde_geometry geometry);
void sonde_hip_move(enum sonde_work_type type, uint64_t bytes);
void sonde_hip_allocate(const char *space, const void *address, uint64_t bytes);

/* Also in a pause. `name` lasts as long as the kernel. */
void sonde_hip_name(const void *kernel, const char *name);
void sonde_hip_free(const void *address);

/* While the thread captures a graph, its calls queue nothing. */
void sonde_hip_set_capturing(bool capturing);

#endif
