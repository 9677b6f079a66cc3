/* What the runtime asks of an adapter. The build lists them; see src/adapters/CMakeLists.txt. */
#ifndef SONDE_RUNTIME_ADAPTER_H
#define SONDE_RUNTIME_ADAPTER_H

#include <stdint.h>

/* Each function may be NULL. */
struct sonde_adapter {
    uint32_t feature;     /* enum sonde_feature: `start` and `finish` run only if it is enabled */
    void (*start)(void);  /* the process has a record */
    void (*finish)(void); /* it is about to exit or to call exec, which may fail */
    void (*forget)(void); /* in the child of a fork, which has no record for now */
};

/* Ends with NULL. Weak, so that the runtime can be linked without adapters. */
extern const struct sonde_adapter *const sonde_adapters[] __attribute__((weak));

#endif
