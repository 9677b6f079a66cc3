/* What the stand-in for CUDA's driver and runtime tells the stand-in for CUPTI. */
#ifndef STAND_IN_H
#define STAND_IN_H

#include <cupti.h>
#include <stdbool.h>

struct stand_in_hooks {
    void (*call)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData *data);
    void (*record)(const void *record, size_t size);
    uint64_t (*clock)(void);
    void (*wait)(void); /* the program's, while the driver waits for the device */
    bool is_locked;     /* meanwhile */
};

extern struct stand_in_hooks stand_in_hooks;

#endif
