#include "adapters/openmp/target.h"

#include "adapters/device/device.h"
#include "adapters/inject/inject.h"
#include "runtime/call.h"
#include "runtime/next.h"
#include "runtime/store.h"
#include "runtime/stretch.h"

#include <dlfcn.h>
#include <string.h>

enum {
    ON_DEVICE_INITIALIZE = 12,
    ON_TARGET = 33,
    ON_DATA_OPERATION = 34,
    ON_SUBMIT = 35,
    SET_NEVER = 1,
    NOWAIT = 8,       /* added to a construct */
    ASYNCHRONOUS = 16 /* added to an operation */
};

enum operation {
    ALLOCATE = 1,
    TO_DEVICE,
    TO_HOST,
    DELETE
};

static const struct sonde_region constructs[] = {
    [1] = {"omp target", SONDE_KIND_DEVICE_API, SONDE_CLASS_OTHER},
    {"omp target enter data", SONDE_KIND_DEVICE_API, SONDE_CLASS_OTHER},
    {"omp target exit data", SONDE_KIND_DEVICE_API, SONDE_CLASS_OTHER},
    {"omp target update", SONDE_KIND_DEVICE_API, SONDE_CLASS_OTHER},
};

/* One bit for each device that is the host's own processor. Its work is over when its event ends;
 * that of others may have been only queued, and gets no time. */
static _Atomic uint64_t synchronous_devices;

static bool is_synchronous(int device)
{
    return (unsigned)device < 64 && synchronous_devices >> device & 1;
}

static bool is_ours(int device)
{
    return device >= 0 && (is_synchronous(device) || !sonde_inject_driver_reports_work);
}

static uint32_t device_id(int device)
{
    return sonde_device(SONDE_MODEL_OPENMP, device, "OpenMP device", NULL);
}

static void on_device_initialize(int device, const char *type, void *handle, ompt_lookup *lookup,
                                 const char *documentation)
{
    (void)handle, (void)lookup, (void)documentation;
    if (type && strcmp(type, "generic-64bit") == 0 && (unsigned)device < 64)
        synchronous_devices |= UINT64_C(1) << device;
    if (type && is_ours(device))
        sonde_device(SONDE_MODEL_OPENMP, device, type, NULL);
}

static void on_target(int kind, int endpoint, int device, union ompt_data *task,
                      union ompt_data *target_task, union ompt_data *target,
                      const void *return_address)
{
    (void)task, (void)target_task, (void)return_address;
    unsigned construct = kind & ~NOWAIT;
    if (!construct || construct >= SONDE_COUNT_OF(constructs))
        return;
    if (target)
        target->value = device;
    if (endpoint & OMPT_BEGIN)
        sonde_stretch_begin(&constructs[construct], SONDE_CALLER());
    if (endpoint & OMPT_END)
        sonde_stretch_end(&constructs[construct]);
}

/* `start` is the runtime's room for one word between the two ends of the event. */
static void on_work(int endpoint, int device, uint64_t *start, struct sonde_work work)
{
    bool timed = start && is_synchronous(device) && endpoint != (OMPT_BEGIN | OMPT_END);
    if (endpoint == OMPT_BEGIN && timed)
        *start = sonde_clock_monotonic_ns();
    if (endpoint == OMPT_BEGIN || !is_ours(device))
        return;
    work.start_ns = timed ? *start : 0;
    work.end_ns = timed ? sonde_clock_monotonic_ns() : 0;
    work.stream = sonde_device_stream(device_id(device), 0);
    struct sonde_launch launch = sonde_device_launch(work.stream);
    /* The ticket comes late, and the work must not seem to start before it. */
    if (launch.id && launch.node)
        launch.ticks = sonde_local.thread->scope->start;
    sonde_device_work(&launch, &work);
}

static uint32_t space_of(int device)
{
    return sonde_device_space(SONDE_MODEL_OPENMP, device_id(device), "device");
}

static void on_data_operation(int endpoint, union ompt_data *target_task, union ompt_data *target,
                              uint64_t *start, int kind, void *source, int source_device,
                              void *destination, int destination_device, size_t bytes,
                              const void *return_address)
{
    (void)target_task, (void)target, (void)return_address;
    enum operation operation = kind & ~ASYNCHRONOUS;
    if (operation == TO_DEVICE) {
        on_work(endpoint, destination_device, start,
                (struct sonde_work){.type = SONDE_WORK_TO_DEVICE, .bytes = bytes});
    } else if (operation == TO_HOST) {
        on_work(endpoint, source_device, start,
                (struct sonde_work){.type = SONDE_WORK_TO_HOST, .bytes = bytes});
    } else if (operation == ALLOCATE && endpoint & OMPT_END && is_ours(destination_device)) {
        struct sonde_launch launch = sonde_device_launch(0);
        sonde_device_allocate(&launch, space_of(destination_device), (uintptr_t)destination, bytes,
                              NULL);
    } else if (operation == DELETE && endpoint & OMPT_BEGIN && is_ours(source_device)) {
        sonde_device_free(space_of(source_device), (uintptr_t)source);
    }
}

static void on_submit(int endpoint, union ompt_data *target, uint64_t *start, unsigned teams)
{
    (void)teams;
    static const struct sonde_region kernel = {"omp target region", SONDE_KIND_DEVICE,
                                               SONDE_CLASS_OTHER};
    on_work(endpoint, target ? (int)target->value : -1, start,
            (struct sonde_work){.type = SONDE_WORK_KERNEL, .region = &kernel});
}

void sonde_omp_watch_targets(ompt_set_callback *set)
{
    enum sonde_guard guard = sonde_guard_enter();
    bool wanted = sonde_inject_is_wanted();
    if (wanted && set(ON_TARGET, (ompt_function *)on_target) > SET_NEVER) {
        set(ON_DEVICE_INITIALIZE, (ompt_function *)on_device_initialize);
        set(ON_DATA_OPERATION, (ompt_function *)on_data_operation);
        set(ON_SUBMIT, (ompt_function *)on_submit);
    } else if (wanted && sonde_dlsym(RTLD_DEFAULT, "__tgt_register_lib")) {
        sonde_store_note("OpenMP target regions were not measured: this OpenMP runtime does not "
                         "report them (LLVM's does from release 17)");
    }
    sonde_guard_set(guard);
}
