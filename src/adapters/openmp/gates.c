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

static struct sonde_omp_gate *gate_named(const char *name)
{
    for (size_t i = 0; is_openmp_name(name) && i < SONDE_COUNT_OF(gates); i++) {
        if (strcmp(gates[i]->name, name) == 0)
            return gates[i];
    }
    return NULL;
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

/* How one module is linked to the function of one gate. */
struct link {
    const struct sonde_omp_gate *gate;
    struct dl_phdr_info module;
    bool unbound;        /* the module's calls come to the exported gate */
    const void *sibling; /* a function of its runtime that the loader has given it, if any */
    void *target;
};

static bool leads_to_exported_gate(const struct link *link, const struct sonde_import *import)
{
    uintptr_t address = (uintptr_t)*import->slot;
    return strcmp(import->name, link->gate->name) == 0 && address != (uintptr_t)link->gate->inner &&
           (sonde_address_is_ours(address) || sonde_module_contains(&link->module, address));
}

static void inspect_import(void *context, const struct dl_phdr_info *module,
                           const struct sonde_import *import)
{
    struct link *link = context;
    uintptr_t address = (uintptr_t)*import->slot;
    if (!is_openmp_name(import->name))
        return;
    link->unbound |= leads_to_exported_gate(link, import);
    if (address && !sonde_module_contains(module, address) && !sonde_address_is_ours(address))
        link->sibling = *import->slot;
}

static void redirect_import(void *context, const struct dl_phdr_info *module,
                            const struct sonde_import *import)
{
    const struct link *link = context;
    if (leads_to_exported_gate(link, import))
        sonde_import_redirect(module, import, link->target);
}

/* Takes the first module that has yet to be bound, or else the one that `link` has already. The
 * loader's lock keeps it there, and two threads from changing a table's protection at once. */
static int visit_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct link *link = context;
    if (link->module.dlpi_phdr && link->module.dlpi_phdr != module->dlpi_phdr)
        return 0;
    struct link found = {.gate = link->gate, .module = *module, .target = link->target};
    sonde_imports_visit(module, found.target ? redirect_import : inspect_import, &found);
    if (found.unbound)
        *link = found;
    return found.unbound;
}

/* The module that made the call. After a tail call that is not the one that it returns to. */
static bool find_caller(struct link *link, uintptr_t return_address)
{
    if (sonde_module_at(return_address, &link->module) && dl_iterate_phdr(visit_module, link))
        return true;
    *link = (struct link){.gate = link->gate};
    return dl_iterate_phdr(visit_module, link);
}

static void *definition_for(const struct sonde_omp_gate *gate, const void *sibling,
                            uintptr_t caller)
{
    void *definition = sibling ? beside(sibling, gate->name) : NULL;
    if (!definition || sonde_address_is_ours((uintptr_t)definition))
        definition = sonde_find_definition(gate->name, caller);
    if (!definition) {
        sonde_say("undefined symbol %s: the program calls it, but no loaded library has it",
                  gate->name);
        _exit(LOADER_FAILURE);
    }
    return definition;
}

static void *bind_caller(struct sonde_omp_gate *gate, uintptr_t return_address)
{
    struct link link = {.gate = gate};
    if (!find_caller(&link, return_address))
        return route(gate, definition_for(gate, NULL, return_address));
    link.target = route(gate, definition_for(gate, link.sibling, (uintptr_t)link.module.dlpi_phdr));
    dl_iterate_phdr(visit_module, &link);
    return link.target;
}

void *sonde_omp_bind(struct sonde_omp_gate *gate, const uintptr_t *registers,
                     const uintptr_t *record)
{
    (void)registers;
    int saved_errno = errno;
    enum sonde_guard guard = sonde_guard_enter();
    void *target = NULL;
    if (runtime_is_global()) {
        target = route(gate, definition_for(gate, NULL, record[1]));
        __atomic_store_n(&gate->target, target, __ATOMIC_RELEASE);
    } else {
        target = bind_caller(gate, record[1]);
    }
    sonde_guard_set(guard);
    errno = saved_errno;
    return target;
}

static void clear_if_weak(void *context, const struct dl_phdr_info *module,
                          const struct sonde_import *import)
{
    (void)context;
    if (import->weak && gate_named(import->name) && sonde_address_is_ours((uintptr_t)*import->slot))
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
