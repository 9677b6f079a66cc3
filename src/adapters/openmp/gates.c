#include "adapters/openmp/gates.h"

#include "adapters/openmp/gomp.h"
#include "base/lock.h"
#include "runtime/load.h"
#include "runtime/next.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_NAME = 64
};

void sonde_omp_target_unbound(void);
void sonde_omp_target_handler(void);

#define ENTRY(entry, handler_name, count, kind)                                                    \
    void sonde_omp_inner_##entry(void);                                                            \
    struct sonde_omp_gate sonde_omp_gate_##entry = {.target = (void *)sonde_omp_target_unbound,    \
                                                    .inner_target =                                \
                                                        (void *)sonde_omp_target_handler,          \
                                                    .handler = sonde_gomp_##handler_name,          \
                                                    .arguments = (count),                          \
                                                    .construct = SONDE_OMP_##kind,                 \
                                                    .name = #entry,                                \
                                                    .inner = sonde_omp_inner_##entry};
#define VERSIONED_ENTRY ENTRY
#include "adapters/openmp/entries.def"
#undef ENTRY

struct sonde_omp_gate *const sonde_omp_gates[] = {
#define ENTRY(entry, handler_name, count, kind) &sonde_omp_gate_##entry,
#include "adapters/openmp/entries.def"
};

struct sonde_gomp_library sonde_gomp;

static struct sonde_lock claim_lock; /* for `sonde_gomp` and the gates' `next` and `test` */

void sonde_omp_gates_forget(void)
{
    claim_lock = (struct sonde_lock){0};
}

uintptr_t sonde_omp_handle(void **target, const uintptr_t *registers, const uintptr_t *record)
{
    const struct sonde_omp_gate *gate = (const void *)(target - 1); /* it is the `inner_target` */
    return gate->handler(gate, registers, record);
}

bool sonde_omp_is_wanted(void)
{
    return (sonde_process_options()->features & SONDE_FEATURE_OPENMP) && sonde_process_start();
}

void *sonde_omp_beside(const void *function, const char *name)
{
    void *library = sonde_module_hold((uintptr_t)function);
    return library ? sonde_dlsym(library, name) : NULL;
}

/* Whether `definition` is of the one libgomp that is measured, which is the first to be called. */
static bool claim_library(const void *definition)
{
    struct dl_phdr_info module;
    if (sonde_omp_beside(definition, "__kmpc_fork_call") ||
        !sonde_module_at((uintptr_t)definition, &module))
        return false;
    struct sonde_gomp_library found = {
        module.dlpi_addr,
        (int (*)(void))sonde_omp_beside(definition, "omp_get_thread_num"),
        (int (*)(void))sonde_omp_beside(definition, "omp_get_num_threads"),
        (int (*)(void))sonde_omp_beside(definition, "omp_get_level"),
        (int (*)(void))sonde_omp_beside(definition, "omp_get_cancellation"),
        (void (*)(void))sonde_omp_beside(definition, "GOMP_barrier")};
    bool whole =
        found.thread_number && found.team_size && found.level && found.may_cancel && found.barrier;
    sonde_lock(&claim_lock);
    if (whole && !sonde_gomp.base)
        sonde_gomp = found;
    bool claimed = whole && sonde_gomp.base == found.base;
    sonde_unlock(&claim_lock);
    if (!claimed)
        sonde_store_note("OpenMP through %s is not measured: %s", module.dlpi_name,
                         whole ? "the process uses another copy of libgomp too"
                               : "sonde does not know this runtime");
    return claimed;
}

static void *lock_test(const struct sonde_omp_gate *gate, const void *definition)
{
    char name[MAX_NAME];
    snprintf(name, sizeof name, "omp_test%s", gate->name + strlen("omp_set"));
    return sonde_omp_beside(definition, name);
}

void *sonde_omp_route(struct sonde_omp_gate *gate, void *definition)
{
    if (__atomic_load_n(&gate->next, __ATOMIC_ACQUIRE) == definition)
        return (void *)gate->inner;
    if (!sonde_omp_is_wanted())
        return definition;
    bool is_lock = gate->construct == SONDE_OMP_LOCK;
    void *test = is_lock ? lock_test(gate, definition) : NULL;
    if (is_lock ? !test : !claim_library(definition))
        return definition;
    sonde_lock(&claim_lock);
    if (!gate->next) {
        gate->test = test;
        __atomic_store_n(&gate->next, definition, __ATOMIC_RELEASE);
    }
    sonde_unlock(&claim_lock);
    return gate->next == definition ? (void *)gate->inner : definition;
}
