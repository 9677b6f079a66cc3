/* What the files of the device model share. The guard is busy in all of it. */
#ifndef SONDE_ADAPTERS_DEVICE_MODEL_H
#define SONDE_ADAPTERS_DEVICE_MODEL_H

#include "adapters/device/device.h"

enum {
    SONDE_DEVICE_MAX_TEXT = 255 /* bytes in a name or an id */
};

bool sonde_device_is_known(uint32_t device);

/* Adds timed work to the busy time of its stream's device. Returns its start in the host's ticks,
 * or 0 if the stream is not known. */
uint64_t sonde_device_occupy(const struct sonde_launch *launch, const struct sonde_work *work);

/* Adds an allocation to what its space holds. False if the space is not known. */
bool sonde_device_hold(uint32_t space, uint64_t address, uint64_t bytes);

/* The id that the trace has for the launch, or 0. */
uint64_t sonde_device_traced_id(const struct sonde_launch *launch);

/* In the child of a fork. */
void sonde_device_forget_places(void);
void sonde_device_forget_spaces(void);
void sonde_device_forget_launches(void);
void sonde_device_forget_names(void);

#endif
