/* The library that CUDA's driver loads when it starts, as if CUDA_INJECTION64_PATH named it. */
#include "adapters/cuda/activity.h"
#include "adapters/cuda/calls.h"
#include "adapters/cuda/library.h"
#include "adapters/inject/inject.h"
#include "runtime/store.h"

#include <errno.h>

SONDE_EXPORT int InitializeInjection(void);

static bool attach(struct sonde_error *error)
{
    /* Subscribing comes first, since it is how CUPTI's clients find out about one another. */
    CUpti_SubscriberHandle subscriber = NULL;
    if (!sonde_cupti_open(error) ||
        !sonde_cupti_check(sonde_cupti.subscribe(&subscriber, sonde_cuda_on_call, NULL), "start",
                           error))
        return false;
    if (!sonde_cuda_activity_start(error)) {
        sonde_cupti.unsubscribe(subscriber);
        return false;
    }
    sonde_inject_driver_reports_work = true;
    sonde_inject_flush_with(sonde_cuda_flush);
    CUptiResult result = sonde_cupti.enable_domain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
    if (result == CUPTI_SUCCESS)
        result = sonde_cupti.enable_domain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    if (!sonde_cupti_check(result, "report calls", error))
        sonde_store_note("CUDA was measured only in part: %s", error->text);
    return true;
}

/* Always succeeds, so that the driver carries on whatever has happened. */
int InitializeInjection(void)
{
    static atomic_bool started;
    int saved_errno = errno;
    enum sonde_guard guard = sonde_guard_enter();
    struct sonde_error error;
    if (!atomic_exchange(&started, true) && !attach(&error))
        sonde_store_note("CUDA was not measured: %s", error.text);
    sonde_guard_set(guard);
    errno = saved_errno;
    return 1;
}
