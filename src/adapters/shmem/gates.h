/* The OpenSHMEM symbols that libsonde.so exports. Each is a gate (runtime/gate.inc), which at its
 * first call leads to a typed wrapper in lib/sonde/shmem.so. The tables are generated. */
#ifndef SONDE_ADAPTERS_SHMEM_GATES_H
#define SONDE_ADAPTERS_SHMEM_GATES_H

#include "runtime/call.h"

enum {
    SONDE_SHMEM_NAME_SIZE = 64
};

struct sonde_shmem_function {
    struct sonde_region region;
    enum sonde_timing timing;
    void *wrapper;
    void *next; /* set before the wrapper is first called */
};

struct sonde_shmem_module {
    const char *version;
    struct sonde_shmem_function *functions; /* in the order of the gates */
    size_t function_count;
};

extern SONDE_EXPORT const struct sonde_shmem_module sonde_shmem_module;

extern const size_t sonde_shmem_gate_count;
extern const char sonde_shmem_names[][SONDE_SHMEM_NAME_SIZE];
extern void *sonde_shmem_gates[];
extern const char sonde_shmem_gate_code[][16];

void sonde_shmem_target_unbound(void);
void *sonde_shmem_bind(void **gate, const uintptr_t *registers, const uintptr_t *record);

#endif
