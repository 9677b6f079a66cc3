/* Routes calls of the functions in entries.def to the runtime that they would have reached without
 * sonde, through a handler where that runtime is the measured one.
 *
 * A runtime that was there from the start serves every module, so its exported gates are bound once
 * and for all. Otherwise each module may have a copy of its own, as Python's wheels do, and a call
 * that reached another copy would compute nonsense. Then the exported gates stay unbound, and the
 * first call points each module's imports at the hidden gate or at the module's own runtime. */
#ifndef SONDE_ADAPTERS_OPENMP_GATES_H
#define SONDE_ADAPTERS_OPENMP_GATES_H

#include "adapters/openmp/sites.h"

struct sonde_omp_gate;

/* The arguments are those of a FORWARDER; see gate.inc. */
typedef uintptr_t sonde_omp_handler(const struct sonde_omp_gate *gate, const uintptr_t *registers,
                                    const uintptr_t *record);

struct sonde_omp_gate {
    void *target;       /* of the exported gate */
    void *inner_target; /* of the hidden one */
    sonde_omp_handler *handler;
    void *next; /* the runtime's function */
    void *test; /* of a lock: the function that tries it */
    uint8_t arguments;
    uint8_t construct; /* enum sonde_omp_construct */
    const char *name;
    void (*inner)(void);
};

enum {
#define ENTRY(name, handler, arguments, construct) SONDE_OMP_GATE_##name,
#define VERSIONED_ENTRY ENTRY
#include "adapters/openmp/entries.def"
#undef VERSIONED_ENTRY
#undef ENTRY
    SONDE_OMP_GATES
};

extern struct sonde_omp_gate *const sonde_omp_gates[SONDE_OMP_GATES];

/* The definition of `name` in the library that holds `function`. */
void *sonde_omp_beside(const void *function, const char *name);

/* Where calls go that are meant for `definition`. The guard is busy. */
void *sonde_omp_route(struct sonde_omp_gate *gate, void *definition);

/* Further functions of the measured libgomp. */
extern struct sonde_gomp_library {
    uintptr_t base;
    int (*thread_number)(void);
    int (*team_size)(void);
    int (*level)(void);
    int (*may_cancel)(void);
    void (*barrier)(void);
} sonde_gomp;

/* For gates.S. */
void *sonde_omp_bind(struct sonde_omp_gate *gate, const uintptr_t *registers,
                     const uintptr_t *record);
uintptr_t sonde_omp_handle(void **target, const uintptr_t *registers, const uintptr_t *record);

/* Whether OpenMP is to be measured, which starts the record if need be. The guard is busy. */
bool sonde_omp_is_wanted(void);

/* For the child of a fork. */
void sonde_omp_gates_forget(void);

#endif
