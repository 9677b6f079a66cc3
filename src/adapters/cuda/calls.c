#include "adapters/cuda/calls.h"

#include "adapters/cuda/activity.h"
#include "adapters/device/device.h"
#include "runtime/call.h"
#include "runtime/stretch.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum trait {
    QUEUES = 1 << 0, /* activity records may name it */
    WAITS = 1 << 1,
    ENDS_CONTEXT = 1 << 2,
    TRAITS = 7,
    CACHED_IDS = 2048
};

_Static_assert(_Alignof(struct sonde_region) > TRAITS, "traits are kept in a region's address");

/* By name, so that the functions of later releases are covered. The first match counts. */
static const struct {
    const char *pattern;
    unsigned traits;
} meanings[] = {
    {"cu*Memcpy*Node*", 0},         {"cu*Memset*Node*", 0},
    {"cu*Memcpy*Async", QUEUES},    {"cu*Memcpy*", QUEUES | WAITS},
    {"cu*Memset*", QUEUES},         {"cu*Launch*", QUEUES},
    {"cu*[Aa]lloc*", QUEUES},       {"cuMemCreate", QUEUES},
    {"cu*Array*Create", QUEUES},    {"cu*HostRegister", QUEUES},
    {"cu*Synchronize", WAITS},      {"cudaDeviceReset", ENDS_CONTEXT},
    {"cuCtxDestroy", ENDS_CONTEXT}, {"cuDevicePrimaryCtxReset", ENDS_CONTEXT},
};

/* The program's own call. Those that the runtime makes of the driver are part of it. */
static _Thread_local struct {
    const struct sonde_region *region; /* NULL outside a call */
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
    bool has_ticket;
    struct sonde_launch ticket;
} outermost;

/* The function's region plus its traits. Suffixes such as _v2 and _ptsz are left out. */
static uintptr_t describe(const char *symbol)
{
    char name[128];
    size_t underscores = strspn(symbol, "_");
    snprintf(name, sizeof name, "%.*s", (int)(underscores + strcspn(symbol + underscores, "_")),
             symbol);
    unsigned traits = 0;
    for (size_t i = SONDE_COUNT_OF(meanings); i-- > 0;) {
        if (fnmatch(meanings[i].pattern, name + strspn(name, "_"), 0) == 0)
            traits = meanings[i].traits;
    }
    enum sonde_class call_class = traits & WAITS ? SONDE_CLASS_WAIT : SONDE_CLASS_OTHER;
    return (uintptr_t)sonde_device_region(name, SONDE_KIND_DEVICE_API, call_class) | traits;
}

static uintptr_t function_of(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *symbol)
{
    static _Atomic uintptr_t known[2][CACHED_IDS];
    if (id >= CACHED_IDS)
        return describe(symbol);
    _Atomic uintptr_t *function = &known[domain == CUPTI_CB_DOMAIN_DRIVER_API][id];
    if (!*function)
        *function = describe(symbol);
    return *function;
}

bool sonde_cuda_is_in_call(void)
{
    return outermost.region;
}

/* Buffers come in any order, and a device is named for good by the first work on it. So the records
 * that describe devices are collected before there is any. */
static bool is_first_to_queue(uintptr_t function)
{
    static atomic_bool has_queued;
    return function & QUEUES && !has_queued && !atomic_exchange(&has_queued, true);
}

static void enter(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData *call,
                  struct sonde_frame from)
{
    uintptr_t function = function_of(domain, id, call->functionName ? call->functionName : "cuda");
    if (!outermost.region) {
        outermost.region = (const struct sonde_region *)(function & ~(uintptr_t)TRAITS);
        outermost.domain = domain;
        outermost.id = id;
        outermost.has_ticket = false;
        sonde_stretch_begin(outermost.region, from);
        if (function & ENDS_CONTEXT || is_first_to_queue(function))
            sonde_cuda_flush();
    }
    if (!(function & QUEUES))
        return;
    if (!outermost.has_ticket)
        outermost.ticket = sonde_device_launch(0);
    outermost.has_ticket = true;
    /* A record has the id of either the runtime's call or the driver's. */
    sonde_device_remember(SONDE_MODEL_CUDA, call->correlationId, outermost.ticket);
}

void sonde_cuda_on_call(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *details)
{
    (void)context;
    if (sonde_local.guard == SONDE_GUARD_BUSY ||
        (domain != CUPTI_CB_DOMAIN_RUNTIME_API && domain != CUPTI_CB_DOMAIN_DRIVER_API))
        return;
    const CUpti_CallbackData *call = details;
    if (call->callbackSite == CUPTI_API_ENTER) {
        enter(domain, id, call, SONDE_CALLER());
    } else if (outermost.region && outermost.domain == domain && outermost.id == id) {
        sonde_stretch_end(outermost.region);
        outermost.region = NULL;
    }
}
