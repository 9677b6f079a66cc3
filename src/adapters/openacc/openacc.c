/* A tool for OpenACC's profiling interface. Its events tell when work is queued on a device and not
 * when it runs, so only constructs that fall back to the host have times of their own. */
#include "adapters/device/device.h"
#include "adapters/inject/inject.h"
#include "runtime/call.h"
#include "runtime/stretch.h"

#include <stddef.h>

#pragma GCC visibility push(default)
#include <acc_prof.h>
#pragma GCC visibility pop

SONDE_EXPORT void sonde_openacc_event(acc_prof_info *profile, acc_event_info *event,
                                      acc_api_info *api);

/* By the event that starts each; the next one ends it. */
static const struct sonde_region regions[acc_ev_last] = {
    [acc_ev_device_init_start] = {"acc init", SONDE_KIND_DEVICE_API, SONDE_CLASS_OTHER},
    [acc_ev_device_shutdown_start] = {"acc shutdown", SONDE_KIND_DEVICE_API, SONDE_CLASS_OTHER},
    [acc_ev_enter_data_start] = {"acc enter data", SONDE_KIND_DEVICE_API, SONDE_CLASS_OTHER},
    [acc_ev_exit_data_start] = {"acc exit data", SONDE_KIND_DEVICE_API, SONDE_CLASS_OTHER},
    [acc_ev_update_start] = {"acc update", SONDE_KIND_DEVICE_API, SONDE_CLASS_OTHER},
    [acc_ev_compute_construct_start] = {"acc compute", SONDE_KIND_DEVICE_API, SONDE_CLASS_WORK},
    [acc_ev_wait_start] = {"acc wait", SONDE_KIND_DEVICE_API, SONDE_CLASS_WAIT},
};

static _Thread_local struct {
    struct sonde_launch launch;
    uint64_t start_ns;
} construct;

static void end_construct(const acc_prof_info *profile)
{
    static const struct sonde_region fallback = {"acc compute on the host", SONDE_KIND_DEVICE,
                                                 SONDE_CLASS_OTHER};
    if (profile->device_type == acc_device_host)
        sonde_device_work(&construct.launch,
                          &(struct sonde_work){.type = SONDE_WORK_KERNEL,
                                               .region = &fallback,
                                               .start_ns = construct.start_ns,
                                               .end_ns = sonde_clock_monotonic_ns()});
}

static uint32_t device_of(const acc_prof_info *profile)
{
    return sonde_device(SONDE_MODEL_OPENACC, profile->device_number, "OpenACC device", NULL);
}

static uint32_t space_of(const acc_prof_info *profile)
{
    return sonde_device_space(SONDE_MODEL_OPENACC, device_of(profile), "device");
}

static void queue(const acc_prof_info *profile, struct sonde_work work)
{
    /* Queues count from 0, and the synchronous one is negative. */
    uint32_t number = profile->async_queue < 0 ? 0 : (uint32_t)profile->async_queue + 1;
    work.stream = sonde_device_stream(device_of(profile), number);
    struct sonde_launch launch = sonde_device_launch(work.stream);
    sonde_device_work(&launch, &work);
}

static struct sonde_work kernel_of(const acc_launch_event_info *launch)
{
    return (struct sonde_work){
        .type = SONDE_WORK_KERNEL,
        .region = sonde_device_named(launch->kernel_name),
        .geometry = {{launch->num_gangs, 1, 1}, {launch->vector_length, launch->num_workers, 1}}};
}

static void on_device(const acc_prof_info *profile, const acc_event_info *event)
{
    const acc_data_event_info *data = &event->data_event;
    switch (profile->event_type) {
    case acc_ev_enqueue_launch_start:
        queue(profile, kernel_of(&event->launch_event));
        break;
    case acc_ev_enqueue_upload_start:
        queue(profile, (struct sonde_work){.type = SONDE_WORK_TO_DEVICE, .bytes = data->bytes});
        break;
    case acc_ev_enqueue_download_start:
        queue(profile, (struct sonde_work){.type = SONDE_WORK_TO_HOST, .bytes = data->bytes});
        break;
    case acc_ev_alloc: {
        struct sonde_launch launch = sonde_device_launch(0);
        sonde_device_allocate(&launch, space_of(profile), (uintptr_t)data->device_ptr, data->bytes,
                              data->var_name);
        break;
    }
    case acc_ev_free:
        sonde_device_free(space_of(profile), (uintptr_t)data->device_ptr);
        break;
    default:
        break;
    }
}

void sonde_openacc_event(acc_prof_info *profile, acc_event_info *event, acc_api_info *api)
{
    (void)api;
    unsigned type = profile->event_type;
    if (!type || type >= acc_ev_last)
        return;
    if (type == acc_ev_compute_construct_end)
        end_construct(profile);

    if (regions[type].name)
        sonde_stretch_begin(&regions[type], SONDE_CALLER());
    else if (regions[type - 1].name)
        sonde_stretch_end(&regions[type - 1]);
    else if (!sonde_inject_driver_reports_work)
        on_device(profile, event);

    if (type == acc_ev_compute_construct_start) {
        construct.launch = sonde_device_launch(0);
        construct.start_ns = sonde_clock_monotonic_ns();
    }
}

void acc_register_library(acc_prof_reg add, acc_prof_reg remove, acc_prof_lookup_func lookup)
{
    (void)remove, (void)lookup;
    for (acc_event_t event = acc_ev_device_init_start; event < acc_ev_last; event++)
        add(event, sonde_openacc_event, acc_reg);
}
