/* The library that CUDA's driver loads when it starts, as if CUDA_INJECTION64_PATH named it. */
#include "adapters/cuda/activity.h"
#include "adapters/cuda/calls.h"
#include "adapters/cuda/library.h"
#include "adapters/inject/inject.h"
#include "adapters/mpi/buffers.h"
#include "runtime/load.h"
#include "runtime/store.h"
#include "runtime/visit.h"

#include <errno.h>
#include <unistd.h>

SONDE_EXPORT int InitializeInjection(void);

static __typeof__(&cuPointerGetAttributes) get_attributes;

/* Unlike the runtime's, this query accepts any address and leaves no error for the program. */
static bool is_on_device(const void *buffer)
{
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    void *value = &type;
    int saved_errno = errno;
    bool known = buffer && get_attributes(1, &attribute, &value, (uintptr_t)buffer) == CUDA_SUCCESS;
    errno = saved_errno;
    return known && type == CU_MEMORYTYPE_DEVICE;
}

static void watch_buffers(uintptr_t driver)
{
    get_attributes =
        (__typeof__(get_attributes))sonde_find_definition("cuPointerGetAttributes", driver);
    if (get_attributes)
        sonde_mpi_watch_buffers(is_on_device);
}

static void flush_outside_calls(void)
{
    if (!sonde_cuda_is_in_call())
        sonde_cuda_flush();
}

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
    sonde_inject_flush_with(flush_outside_calls);
    CUptiResult result = sonde_cupti.enable_domain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
    if (result == CUPTI_SUCCESS)
        result = sonde_cupti.enable_domain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    if (!sonde_cupti_check(result, "report calls", error))
        sonde_store_note("CUDA was measured only in part: %s", error->text);
    return true;
}

/* Without a device, CUPTI gives only CUPTI_ERROR_UNKNOWN. /dev/nvidiactl proves nothing, since the
 * driver's library creates it for root. /dev/dxg is that of WSL. */
static void explain(const struct sonde_error *error)
{
    bool lacks_device = access("/proc/driver/nvidia", F_OK) != 0 && access("/dev/dxg", F_OK) != 0;
    sonde_store_note("CUDA was not measured: %s%s", error->text,
                     lacks_device ? "; there is no device, or its kernel module is not loaded"
                                  : "");
}

/* Always succeeds, so that the driver carries on whatever has happened. */
int InitializeInjection(void)
{
    static atomic_bool started;
    struct sonde_visit visit = sonde_visit_begin();
    struct sonde_error error;
    if (!atomic_exchange(&started, true) && sonde_inject_is_wanted()) {
        sonde_inject_saw_cuda();
        if (!attach(&error))
            explain(&error);
        watch_buffers((uintptr_t)__builtin_return_address(0));
    }
    sonde_visit_end(visit);
    return 1;
}
