#include "adapters/ucx/library.h"

#include "adapters/ucx/versions.h"
#include "record/format_ucx.h"
#include "runtime/load.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <stdio.h>
#include <ucp/api/ucp.h>

/* Filled once each and without a lock. A definition stays valid, since its module is held. */
static struct binding {
    const char *name;
    uintptr_t caller;
    _Atomic(void *) definition;
} bindings[128];
static atomic_size_t binding_count;

static atomic_bool version_is_stored;

static void *recall(const char *name, uintptr_t caller)
{
    size_t count = binding_count;
    for (size_t i = 0; i < count && i < SONDE_COUNT_OF(bindings); i++) {
        void *definition = bindings[i].definition;
        if (definition && bindings[i].caller == caller && bindings[i].name == name)
            return definition;
    }
    return NULL;
}

static void remember(const char *name, uintptr_t caller, void *definition)
{
    size_t place = binding_count++;
    if (place >= SONDE_COUNT_OF(bindings))
        return;
    bindings[place].name = name;
    bindings[place].caller = caller;
    bindings[place].definition = definition;
}

void *sonde_ucx_definition(const char *name, uintptr_t caller)
{
    void *definition = recall(name, caller);
    if (definition)
        return definition;
    struct sonde_visit visit = sonde_visit_begin();
    definition = sonde_find_definition(name, caller);
    if (definition)
        remember(name, caller, definition);
    sonde_visit_end(visit);
    return definition;
}

static bool version_is_known(uintptr_t caller)
{
    __typeof__(&ucp_get_version) get_version = SONDE_UCX_REAL(ucp_get_version, caller);
    unsigned major = 0;
    unsigned minor = 0;
    unsigned release = 0;
    char version[48] = "without libucp";
    if (get_version) {
        get_version(&major, &minor, &release);
        snprintf(version, sizeof version, "%u.%u.%u", major, minor, release);
    }
    if (!atomic_exchange(&version_is_stored, true))
        sonde_store_property(SONDE_UCX_VERSION_PROPERTY, version);
    if (SONDE_UCX_IS_KNOWN(major, minor))
        return true;
    sonde_store_note("UCX was not measured: the program uses UCX %s, and sonde knows the layout of "
                     "1.%d to 1.%d only",
                     version, SONDE_UCX_OLDEST_MINOR, SONDE_UCX_NEWEST_MINOR);
    return false;
}

bool sonde_ucx_enter(struct sonde_visit *visit, uintptr_t caller)
{
    *visit = sonde_visit_begin();
    if (sonde_process_options()->features & SONDE_FEATURE_UCX && sonde_process_start() &&
        version_is_known(caller))
        return true;
    sonde_visit_end(*visit);
    return false;
}

bool sonde_ucx_within_limit(uint64_t place)
{
    uint64_t limit = sonde_process_options()->ucx_limit;
    return !limit || place < limit;
}

void sonde_ucx_library_forget(void)
{
    version_is_stored = false;
}
