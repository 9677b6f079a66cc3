/* libsonde.so exports a gate for each function of OpenCL. The first call of any loads the rest of
 * the adapter, lib/sonde/opencl.so. The tables are generated from CL/cl.h. */
#ifndef SONDE_ADAPTERS_OPENCL_GATES_H
#define SONDE_ADAPTERS_OPENCL_GATES_H

#include "runtime/gate.h"
#include "runtime/tree.h"

enum {
    SONDE_OPENCL_NO_PLATFORM = -1001 /* CL_PLATFORM_NOT_FOUND_KHR */
};

struct sonde_opencl_signature {
    char name[48]; /* in place, so that loading sonde need not relocate it */
    uint8_t arguments;
    uint8_t event; /* the argument that receives a command's event, or 0 */
    bool returns_status;
};

struct sonde_opencl_gate {
    void *target;
    void *real;
    const struct sonde_opencl_signature *signature;
    const struct sonde_opencl_function *function;
};

_Static_assert(sizeof(struct sonde_opencl_gate) == 32, "as the generator assumes");

/* What the module offers. */
struct sonde_opencl_module {
    /* The first of these calls also finds the driver's functions. NULL if it cannot measure. */
    const struct sonde_opencl_function *(*prepare)(const struct sonde_opencl_signature *signature,
                                                   uintptr_t caller);
    uintptr_t (*call)(const struct sonde_opencl_gate *gate, const uintptr_t *registers,
                      const uintptr_t *record);
};

extern const struct sonde_opencl_signature sonde_opencl_signatures[]; /* sorted by name */
extern struct sonde_opencl_gate sonde_opencl_gates[];
extern const size_t sonde_opencl_gate_count;

/* The code of the gate for the function of that name, or NULL. */
void *sonde_opencl_gate_named(const char *name);

/* The gates' targets, and the functions behind them; see runtime/gate.inc. */
void sonde_opencl_target_unbound(void);
void sonde_opencl_target_measured(void);
void *sonde_opencl_bind(struct sonde_opencl_gate *gate, const uintptr_t *registers,
                        const uintptr_t *record);
uintptr_t sonde_opencl_forward(const struct sonde_opencl_gate *gate, const uintptr_t *registers,
                               const uintptr_t *record);

#endif
