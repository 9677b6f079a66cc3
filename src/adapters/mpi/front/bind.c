/* Gives each gate its target, at its first call. */
#include "adapters/mpi/buffers.h"
#include "adapters/mpi/front/gates.h"
#include "adapters/mpi/front/library.h"
#include "adapters/mpi/front/linkage.h"
#include "runtime/load.h"
#include "runtime/process.h"
#include "runtime/visit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_names(const void *name, const void *symbol)
{
    return strcmp(name, ((const struct sonde_mpi_symbol *)symbol)->name);
}

const struct sonde_mpi_symbol *sonde_mpi_symbol_named(const char *name)
{
    if (name[0] != 'M' && name[0] != 'm')
        return NULL;
    return bsearch(name, sonde_mpi_symbols, sonde_mpi_symbol_count, sizeof *sonde_mpi_symbols,
                   compare_names);
}

bool sonde_mpi_function_is_on(const struct sonde_mpi_function *function)
{
    const struct sonde_options *options = sonde_process_options();
    return (options->features & SONDE_FEATURE_MPI) && (options->mpi_groups & function->any_of) &&
           (options->mpi_groups & function->all_of) == function->all_of;
}

/* As the profiling interface intends, the library is entered by the function's PMPI_ name. */
static void *profiling_entry(const char *name, void *next)
{
    char profiling_name[sizeof sonde_mpi_symbols->name + 1];
    struct dl_phdr_info library;
    if (!sonde_module_at(sonde_mpi_library_address(), &library) ||
        !sonde_module_contains(&library, (uintptr_t)next))
        return next;
    snprintf(profiling_name, sizeof profiling_name, "P%s", name);
    void *entry = sonde_mpi_library_symbol(profiling_name);
    return entry ? entry : next;
}

static const struct sonde_mpi_wrapper *wrapper_named(const struct sonde_mpi_module *module,
                                                     const char *name)
{
    for (size_t i = 0; i < module->wrapper_count; i++) {
        if (strcmp(module->wrappers[i].name, name) == 0)
            return &module->wrappers[i];
    }
    return NULL;
}

sonde_buffer_test *_Atomic sonde_mpi_is_on_device;

void sonde_mpi_watch_buffers(sonde_buffer_test *test)
{
    sonde_mpi_is_on_device = test;
    for (size_t i = 0; i < sonde_mpi_symbol_count; i++) {
        if (!sonde_mpi_symbols[i].fortran)
            __atomic_store_n(&sonde_mpi_gates[i].target, (void *)sonde_mpi_target_unbound,
                             __ATOMIC_RELEASE);
    }
}

static void *quickest_code(const struct sonde_mpi_wrapper *wrapper)
{
    const struct sonde_options *options = sonde_process_options();
    void *quick = wrapper->code[options->trace ? SONDE_OBSERVERS_TRACE_ONLY : SONDE_OBSERVERS_NONE];
    bool fits = quick && sonde_clock.uses_counter && !options->sync_time && !sonde_mpi_is_on_device;
    return fits ? quick : wrapper->code[SONDE_OBSERVERS_UNKNOWN];
}

static void *choose_target(struct sonde_mpi_gate *gate, const struct sonde_mpi_symbol *symbol,
                           const struct sonde_mpi_module *module)
{
    const struct sonde_region *region = &gate->link.function->region;
    if (strcmp(region->name, "MPI_Pcontrol") == 0)
        return (void *)sonde_mpi_target_pcontrol;
    /* With the adapter off, the start and the end still tell the rank and the span. */
    if (!(sonde_process_options()->features & SONDE_FEATURE_MPI) &&
        region->call_class != SONDE_CLASS_LIFECYCLE)
        return gate->link.next;
    if (symbol->fortran) {
        sonde_mpi_redirect_bindings();
        return (void *)sonde_mpi_target_fortran;
    }
    gate->link.next = profiling_entry(symbol->name, gate->link.next);
    const struct sonde_mpi_wrapper *wrapper = wrapper_named(module, symbol->name);
    if (!wrapper)
        return (void *)sonde_mpi_target_c;
    *wrapper->link = gate->link;
    return quickest_code(wrapper);
}

void *sonde_mpi_bind(struct sonde_mpi_gate *gate, const uintptr_t *registers,
                     const uintptr_t *record)
{
    (void)registers;
    const struct sonde_mpi_symbol *symbol = &sonde_mpi_symbols[gate - sonde_mpi_gates];
    struct sonde_visit visit = sonde_visit_begin();

    void *target = sonde_need_definition(symbol->name, record[1]);
    /* A call that the library makes while sonde is asking it something binds nothing yet. */
    if (visit.guard != SONDE_GUARD_BUSY) {
        gate->link = (struct sonde_mpi_link){target, &sonde_mpi_functions[symbol->function]};
        gate->arguments = symbol->arguments;
        sonde_process_start();
        const struct sonde_mpi_module *module = sonde_mpi_load_module(record[1]);
        if (module)
            target = choose_target(gate, symbol, module);
        __atomic_store_n(&gate->target, target, __ATOMIC_RELEASE);
    }
    sonde_visit_end(visit);
    return target;
}
