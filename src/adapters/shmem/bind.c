/* Gives each gate its target, at its first call. */
#include "adapters/shmem/gates.h"
#include "runtime/adapter.h"
#include "runtime/load.h"
#include "runtime/next.h"
#include "runtime/process.h"
#include "runtime/store.h"
#include "runtime/visit.h"

#include <dlfcn.h>
#include <string.h>

static const struct sonde_shmem_module *load_module(void)
{
    struct sonde_error error;
    const struct sonde_shmem_module *module =
        sonde_load_part("shmem", "sonde_shmem_module", &error);
    if (module && strcmp(module->version, SONDE_VERSION) == 0 &&
        module->function_count == sonde_shmem_gate_count)
        return module;
    sonde_store_note("OpenSHMEM calls are missing: %s",
                     module ? "shmem.so is from another build of sonde" : error.text);
    return NULL;
}

static void *choose_target(size_t index, void *definition)
{
    const struct sonde_shmem_module *module = sonde_process_start() ? load_module() : NULL;
    if (!module)
        return definition;
    struct sonde_shmem_function *function = &module->functions[index];
    function->next = definition;
    /* With the adapter off, the start and the end still tell the rank and the span. */
    bool wanted = (sonde_process_options()->features & SONDE_FEATURE_SHMEM) ||
                  function->region.call_class == SONDE_CLASS_LIFECYCLE;
    return wanted ? function->wrapper : definition;
}

/* Other libraries use names such as shmem_init too, with other parameters. */
static bool is_of_openshmem(void *definition)
{
    void *library = sonde_module_hold((uintptr_t)definition);
    return library && sonde_dlsym(library, "shmem_n_pes");
}

void *sonde_shmem_bind(void **gate, const uintptr_t *registers, const uintptr_t *record)
{
    (void)registers;
    size_t index = (size_t)(gate - sonde_shmem_gates);
    struct sonde_visit visit = sonde_visit_begin();
    void *target = sonde_need_definition(sonde_shmem_names[index], record[1]);
    if (!is_of_openshmem(target)) {
        /* One in a local scope may differ from caller to caller. */
        if (target == sonde_dlsym(RTLD_NEXT, sonde_shmem_names[index]))
            __atomic_store_n(gate, target, __ATOMIC_RELEASE);
        dlerror();
    } else if (visit.guard != SONDE_GUARD_BUSY) {
        target = choose_target(index, target);
        __atomic_store_n(gate, target, __ATOMIC_RELEASE);
    }
    sonde_visit_end(visit);
    return target;
}

const struct sonde_adapter sonde_shmem_adapter = {0};
