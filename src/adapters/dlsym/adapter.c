/* Programs that take MPI's or OpenCL's functions by dlsym, as Julia and ctypes do, get the gates;
 * and a program that asks whether a function exists is not misled by sonde's exporting it. */
#include "runtime/adapter.h"
#include "adapters/mpi/front/gates.h"
#include "adapters/opencl/gates.h"
#include "runtime/load.h"
#include "runtime/next.h"

#include <dlfcn.h>
#include <string.h>

/* gate.S has the target, which jumps to whatever sonde_dlsym_route returns. */
void sonde_dlsym_target(void);
void *sonde_dlsym_route(void *gate, const uintptr_t *registers, const uintptr_t *record);

void *sonde_dlsym_gate = (void *)sonde_dlsym_target;

static void *dlsym_unseen(void *handle, const char *name)
{
    (void)handle;
    void *(*real_dlsym)(void *, const char *) =
        (void *(*)(void *, const char *))sonde_dlsym_address();
    void *volatile symbol = real_dlsym(RTLD_NEXT, name); /* no tail call: "next" is after sonde */
    return symbol;
}

static void *gate_named(const char *name)
{
    const struct sonde_mpi_symbol *symbol = sonde_mpi_symbol_named(name);
    return symbol ? sonde_mpi_symbol_code(symbol) : sonde_opencl_gate_named(name);
}

static void *dlsym_gate(void *handle, const char *name)
{
    (void)handle;
    return gate_named(name);
}

static void *route(void *handle, const char *name, uintptr_t caller)
{
    void *found = sonde_dlsym(handle, name);
    void *behind = found ? sonde_find_definition(name, caller) : NULL;
    if (found && !behind && sonde_address_is_ours((uintptr_t)found))
        return (void *)dlsym_unseen;
    /* A layer that the gate leads to, asking for the library beneath it, must get that library. */
    bool has_gate = found && found == behind && gate_named(name);
    return has_gate ? (void *)dlsym_gate : sonde_dlsym_address();
}

/* Whether sonde may export `name` on behalf of a library that the process need not have. */
static bool is_of_optional_library(const char *name)
{
    static const char *const prefixes[] = {"shmem", "shmalloc", "shrealloc", "shfree", "start_pes",
                                           "GOMP_", "omp_set_", "uct_",      "ucp_",   "ucs_",
                                           "hip",   "__hip",    "nccl",      "roctx"};
    for (size_t i = 0; i < SONDE_COUNT_OF(prefixes); i++) {
        if (name[0] == prefixes[i][0] && strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return gate_named(name);
}

void *sonde_dlsym_route(void *gate, const uintptr_t *registers, const uintptr_t *record)
{
    (void)gate;
    void *handle = (void *)registers[0];
    const char *name = (const char *)registers[1];
    /* Allocators and sanitizers come here with RTLD_NEXT before anything else works. */
    if (handle == RTLD_NEXT || !name || sonde_local.guard == SONDE_GUARD_BUSY ||
        !is_of_optional_library(name))
        return sonde_dlsym_address();
    enum sonde_guard guard = sonde_guard_enter();
    void *answerer = route(handle, name, record[1]);
    sonde_guard_set(guard);
    return answerer;
}

const struct sonde_adapter sonde_dlsym_adapter = {0};
