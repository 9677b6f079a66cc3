/* Finds out which runtime a module's calls are meant for; see gates.h. */
#include "adapters/openmp/gomp.h"
#include "runtime/imports.h"
#include "runtime/load.h"
#include "runtime/next.h"
#include "runtime/visit.h"

#include <dlfcn.h>
#include <string.h>

static bool is_openmp_name(const char *name)
{
    return strncmp(name, "GOMP_", 5) == 0 || strncmp(name, "omp_", 4) == 0;
}

/* The number of gates if there is no such one. */
static size_t gate_number(const char *name)
{
    size_t i = 0;
    while (i < SONDE_OMP_GATES && strcmp(sonde_omp_gates[i]->name, name) != 0)
        i++;
    return i;
}

static bool runtime_is_global(void)
{
    static atomic_int answer;
    if (!answer)
        answer = sonde_dlsym(RTLD_NEXT, "GOMP_barrier") ? 1 : -1;
    return answer > 0;
}

/* Before the program can have loaded anything. */
__attribute__((constructor(101))) static void look_for_runtime(void)
{
    runtime_is_global();
}

/* How one module is linked to OpenMP. */
struct link {
    struct dl_phdr_info module;
    size_t place;        /* how many modules to pass over, where `module` is not set */
    const void *sibling; /* a function of its runtime that the loader has given it, if any */
    bool imports[SONDE_OMP_GATES];
    bool unbound[SONDE_OMP_GATES]; /* those whose calls still come to the exported gate */
    void *targets[SONDE_OMP_GATES];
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
    if (i == SONDE_OMP_GATES)
        return;
    link->imports[i] = true;
    link->unbound[i] = address && !is_outside && address != (uintptr_t)sonde_omp_gates[i]->inner;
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
    void *definition = link->sibling ? sonde_omp_beside(link->sibling, name) : NULL;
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
        for (size_t i = 0; i < SONDE_OMP_GATES; i++) {
            void *definition =
                link.unbound[i] ? definition_for(&link, sonde_omp_gates[i]->name) : NULL;
            link.targets[i] = definition ? sonde_omp_route(sonde_omp_gates[i], definition) : NULL;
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
    struct sonde_visit visit = sonde_visit_begin();
    struct link caller =
        runtime_is_global() ? (struct link){0} : find_caller(gate, registers, record);
    void *definition = definition_for(&caller, gate->name);
    if (!definition)
        definition = sonde_need_definition(gate->name, 0);
    void *target = sonde_omp_route(gate, definition);
    if (runtime_is_global())
        __atomic_store_n(&gate->target, target, __ATOMIC_RELEASE);
    else
        bind_new_modules();
    sonde_visit_end(visit);
    return target;
}
