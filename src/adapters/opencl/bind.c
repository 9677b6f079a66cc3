/* Decides, at the first call of each function, where its gate leads. */
#include "adapters/inject/inject.h"
#include "adapters/opencl/gates.h"
#include "base/options.h"
#include "runtime/adapter.h"
#include "runtime/load.h"
#include "runtime/store.h"
#include "runtime/visit.h"

#include <stdlib.h>
#include <string.h>

enum {
    GATE_CODE_SIZE = 16
};

extern char sonde_opencl_gate_code[] __attribute__((visibility("hidden")));

static _Atomic(const struct sonde_opencl_module *) module;

static int compare_name(const void *name, const void *signature)
{
    return strcmp(name, ((const struct sonde_opencl_signature *)signature)->name);
}

void *sonde_opencl_gate_named(const char *name)
{
    const struct sonde_opencl_signature *found =
        name[0] == 'c' ? bsearch(name, sonde_opencl_signatures, sonde_opencl_gate_count,
                                 sizeof *found, compare_name)
                       : NULL;
    return found ? sonde_opencl_gate_code + GATE_CODE_SIZE * (found - sonde_opencl_signatures)
                 : NULL;
}

/* Only a weak reference gets here without a library. */
static intptr_t fail_with_status(void)
{
    return SONDE_OPENCL_NO_PLATFORM;
}

static intptr_t fail_with_null(void)
{
    return 0;
}

static bool load_module(void)
{
    if (module)
        return true;
    if (!sonde_inject_is_wanted())
        return false;
    struct sonde_error error;
    module = sonde_load_part("opencl", "sonde_opencl_module", &error);
    if (!module)
        sonde_store_note("OpenCL was not measured: %s", error.text);
    return module;
}

/* MPI libraries and launchers have hwloc list the devices, which is no use of OpenCL. */
static bool is_probe(uintptr_t caller)
{
    static const char *const probers[] = {"hwloc_opencl*", "libhwloc*", NULL};
    struct dl_phdr_info calling;
    return sonde_module_at(caller, &calling) && sonde_module_matches(&calling, probers);
}

static void *choose_target(struct sonde_opencl_gate *gate, uintptr_t caller)
{
    gate->signature = &sonde_opencl_signatures[gate - sonde_opencl_gates];
    gate->real = sonde_find_definition(gate->signature->name, caller);
    if (!gate->real)
        return gate->signature->returns_status ? (void *)fail_with_status : (void *)fail_with_null;
    if (is_probe(caller))
        return gate->real;
    gate->function = load_module() ? module->prepare(gate->signature, caller) : NULL;
    void *target = gate->function ? (void *)sonde_opencl_target_measured : gate->real;
    __atomic_store_n(&gate->target, target, __ATOMIC_RELEASE);
    return target;
}

void *sonde_opencl_bind(struct sonde_opencl_gate *gate, const uintptr_t *registers,
                        const uintptr_t *record)
{
    (void)registers;
    struct sonde_visit visit = sonde_visit_begin();
    void *target = choose_target(gate, record[1]);
    sonde_visit_end(visit);
    return target;
}

uintptr_t sonde_opencl_forward(const struct sonde_opencl_gate *gate, const uintptr_t *registers,
                               const uintptr_t *record)
{
    return module->call(gate, registers, record);
}

const struct sonde_adapter sonde_opencl_adapter = {.feature = SONDE_FEATURE_GPU};
