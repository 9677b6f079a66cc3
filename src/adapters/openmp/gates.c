#include "adapters/openmp/gates.h"

#include "adapters/openmp/gomp.h"
#include "base/diag.h"
#include "base/lock.h"
#include "runtime/imports.h"
#include "runtime/load.h"
#include "runtime/next.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    LOADER_FAILURE = 127, /* the exit status after the loader's "undefined symbol" */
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

static struct sonde_omp_gate *const gates[] = {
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

static bool is_openmp_name(const char *name)
{
    return strncmp(name, "GOMP_", 5) == 0 || strncmp(name, "omp_", 4) == 0;
}

/* The number of gates if there is no such one. */
static size_t gate_number(const char *name)
{
    size_t i = 0;
    while (i < SONDE_COUNT_OF(gates) && strcmp(gates[i]->name, name) != 0)
        i++;
    return i;
}

/* Asked once, before the program can have loaded anything. */
static bool runtime_is_global(void)
{
    static atomic_int answer;
    if (!answer)
        answer = sonde_dlsym(RTLD_NEXT, "GOMP_barrier") ? 1 : -1;
    return answer > 0;
}

/* The definition of `name` in the library that holds `function`. */
static void *beside(const void *function, const char *name)
{
    void *library = sonde_module_hold((uintptr_t)function);
    return library ? sonde_dlsym(library, name) : NULL;
}

/* Whether `definition` is of the one libgomp that is measured, which is the first to be called. */
static bool claim_library(const void *definition)
{
    struct dl_phdr_info module;
    if (beside(definition, "__kmpc_fork_call") || !sonde_module_at((uintptr_t)definition, &module))
        return false;
    struct sonde_gomp_library found = {module.dlpi_addr,
                                       (int (*)(void))beside(definition, "omp_get_thread_num"),
                                       (int (*)(void))beside(definition, "omp_get_num_threads"),
                                       (int (*)(void))beside(definition, "omp_get_level"),
                                       (int (*)(void))beside(definition, "omp_get_cancellation"),
                                       (void (*)(void))beside(definition, "GOMP_barrier")};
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
    return beside(definition, name);
}

/* Where calls go that are meant for `definition`. */
static void *route(struct sonde_omp_gate *gate, void *definition)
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

/* How one module is linked to OpenMP. */
struct link {
    struct dl_phdr_info module;
    size_t place;        /* how many modules to pass over, where `module` is not set */
    const void *sibling; /* a function of its runtime that the loader has given it, if any */
    bool imports[SONDE_COUNT_OF(gates)];
    bool unbound[SONDE_COUNT_OF(gates)]; /* those whose calls still come to the exported gate */
    void *targets[SONDE_COUNT_OF(gates)];
};

static void visit_import(void *context, const struct dl_phdr_info *module,
                         const struct sonde_import *import)
{
    struct link *link = context;
    if (!is_openmp_name(import->name))
        return;
    uintptr_t address = (uintptr_t)*import->slot;
    bool is_outside = !sonde_module_contains(module, address) && !sonde_address_is_ours(address);
    if (address && is_outside)
        link->sibling = *import->slot;
    size_t i = gate_number(import->name);
    if (i == SONDE_COUNT_OF(gates))
        return;
    link->imports[i] = true;
    link->unbound[i] = address && !is_outside && address != (uintptr_t)gates[i]->inner;
    if (link->unbound[i] && link->targets[i])
        sonde_import_redirect(module, import, link->targets[i]);
}

/* Reads the module's imports, and redirects those that have a target. The loader's lock keeps the
 * module there, and two threads from changing a table's protection at once. */
static int visit_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct link *link = context;
    if (link->module.dlpi_phdr ? link->module.dlpi_phdr != module->dlpi_phdr : link->place-- > 0)
        return 0;
    link->module = *module;
    sonde_imports_visit(module, visit_import, link);
    return 1;
}

static void *definition_for(const struct link *link, const char *name)
{
    void *definition = link->sibling ? beside(link->sibling, name) : NULL;
    if (definition && !sonde_address_is_ours((uintptr_t)definition))
        return definition;
    return sonde_find_definition(name, (uintptr_t)link->module.dlpi_phdr);
}

/* All at once, so that no call from within a team has to be traced back to its module. */
static void bind_new_modules(void)
{
    static _Atomic unsigned long long bound_loads;
    struct link link = {0};
    dl_iterate_phdr(visit_module, &link);
    unsigned long long loads = link.module.dlpi_adds;
    for (size_t place = 0; loads != bound_loads; place++) {
        link = (struct link){.place = place};
        if (!dl_iterate_phdr(visit_module, &link))
            break;
        bool any = false;
        for (size_t i = 0; i < SONDE_COUNT_OF(gates); i++) {
            void *definition = link.unbound[i] ? definition_for(&link, gates[i]->name) : NULL;
            link.targets[i] = definition ? route(gates[i], definition) : NULL;
            any |= definition != NULL;
        }
        if (any)
            dl_iterate_phdr(visit_module, &link);
    }
    bound_loads = loads;
}

/* After a tail call, the module that a call returns to is not the one that made it. A body tells
 * which was; failing that, it is one that has yet to be bound. */
static struct link find_caller(const struct sonde_omp_gate *gate, const uintptr_t *registers,
                               const uintptr_t *record)
{
    size_t number = gate_number(gate->name);
    bool has_body = gate->handler == sonde_gomp_parallel || gate->handler == sonde_gomp_task ||
                    gate->handler == sonde_gomp_parallel_reductions;
    struct link link = {0};
    if (sonde_module_at(has_body ? registers[0] : record[1], &link.module) &&
        dl_iterate_phdr(visit_module, &link) && link.imports[number])
        return link;
    for (size_t place = 0;; place++) {
        struct link other = {.place = place};
        if (!dl_iterate_phdr(visit_module, &other))
            return link;
        if (other.unbound[number])
            return other;
    }
}

void *sonde_omp_bind(struct sonde_omp_gate *gate, const uintptr_t *registers,
                     const uintptr_t *record)
{
    int saved_errno = errno;
    enum sonde_guard guard = sonde_guard_enter();
    struct link caller =
        runtime_is_global() ? (struct link){0} : find_caller(gate, registers, record);
    void *definition = definition_for(&caller, gate->name);
    if (!definition) {
        sonde_say("undefined symbol %s: the program calls it, but no loaded library has it",
                  gate->name);
        _exit(LOADER_FAILURE);
    }
    void *target = route(gate, definition);
    if (runtime_is_global())
        __atomic_store_n(&gate->target, target, __ATOMIC_RELEASE);
    else
        bind_new_modules();
    sonde_guard_set(guard);
    errno = saved_errno;
    return target;
}

static void clear_if_weak(void *context, const struct dl_phdr_info *module,
                          const struct sonde_import *import)
{
    (void)context;
    if (import->weak && gate_number(import->name) < SONDE_COUNT_OF(gates) &&
        sonde_address_is_ours((uintptr_t)*import->slot))
        sonde_import_redirect(module, import, NULL);
}

static int clear_weak_references(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    sonde_imports_visit(module, clear_if_weak, context);
    return 0;
}

/* A program that tests a weak reference to see whether it has OpenMP must get the true answer. */
__attribute__((constructor(101))) static void review_linkage(void)
{
    int saved_errno = errno;
    enum sonde_guard guard = sonde_guard_enter();
    if (!runtime_is_global())
        dl_iterate_phdr(clear_weak_references, NULL);
    sonde_guard_set(guard);
    errno = saved_errno;
}
