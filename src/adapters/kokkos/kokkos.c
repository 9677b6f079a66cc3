/* A tool for Kokkos, which finds these functions by their names. */
#include "adapters/device/device.h"
#include "adapters/inject/inject.h"
#include "adapters/inject/ranges.h"
#include "runtime/call.h"
#include "runtime/store.h"
#include "runtime/stretch.h"

#include <impl/Kokkos_Profiling_C_Interface.h>
#include <stdio.h>
#include <string.h>

enum {
    FIRST_VERSION_WITHOUT_FENCES = 20210225,
    MAX_SECTIONS = 4096
};

typedef struct Kokkos_Profiling_SpaceHandle space_handle;

/* Exports `function` under a name of Kokkos's, and checks it against Kokkos's type. */
#define HOOK(name, type, function)                                                                 \
    _Static_assert(__builtin_types_compatible_p(type, __typeof__(&(function))), #name);            \
    SONDE_EXPORT __typeof__(function) kokkosp_##name __attribute__((alias(#function)))

static _Thread_local struct {
    const struct sonde_region *region;
    struct sonde_launch launch;
    struct sonde_work work;
} copy;

static const struct sonde_region *sections[MAX_SECTIONS];
static atomic_uint section_count;

static void initialize(int place, uint64_t version, uint32_t device_count,
                       struct Kokkos_Profiling_KokkosPDeviceInfo *devices)
{
    (void)place, (void)device_count, (void)devices;
    enum sonde_guard guard = sonde_guard_enter();
    if (version < FIRST_VERSION_WITHOUT_FENCES)
        sonde_store_note("This Kokkos is older than 3.4, and waits for the device around each "
                         "kernel when it is measured");
    sonde_guard_set(guard);
}

/* Or Kokkos would wait for the device before and after each kernel. */
static void request_settings(uint32_t count, struct Kokkos_Tools_ToolSettings *settings)
{
    (void)count;
    settings->requires_global_fencing = false;
}

/* A kernel's id is its region. */
static uint64_t begin_kernel(const char *pattern, const char *label, struct sonde_frame from)
{
    char name[SONDE_MAX_STRETCH_NAME];
    char *rest = stpcpy(name, pattern);
    size_t length = strnlen(label, name + sizeof name - rest);
    memcpy(rest, label, length);
    const struct sonde_region *region =
        sonde_stretch_named_by(name, rest + length - name, SONDE_KIND_KOKKOS);
    sonde_stretch_begin(region, from);
    return (uintptr_t)region;
}

static void begin_for(const char *label, uint32_t device, uint64_t *id)
{
    (void)device;
    *id = begin_kernel("parallel_for ", label, SONDE_CALLER());
}

static void begin_reduce(const char *label, uint32_t device, uint64_t *id)
{
    (void)device;
    *id = begin_kernel("parallel_reduce ", label, SONDE_CALLER());
}

static void begin_scan(const char *label, uint32_t device, uint64_t *id)
{
    (void)device;
    *id = begin_kernel("parallel_scan ", label, SONDE_CALLER());
}

static void begin_fence(const char *label, uint32_t device, uint64_t *id)
{
    (void)device;
    char name[SONDE_MAX_STRETCH_NAME];
    snprintf(name, sizeof name, "fence %s", label);
    const struct sonde_region *region =
        sonde_device_region(name, SONDE_KIND_DEVICE_API, SONDE_CLASS_WAIT);
    sonde_stretch_begin(region, SONDE_CALLER());
    *id = (uintptr_t)region;
}

static void end(uint64_t id)
{
    sonde_stretch_end((const struct sonde_region *)id);
}

static void push_region(const char *label)
{
    sonde_stretch_begin(sonde_stretch_named(label, SONDE_KIND_KOKKOS), SONDE_CALLER());
}

static void pop_region(void)
{
    sonde_stretch_pop(SONDE_KIND_KOKKOS);
}

static void create_section(const char *label, uint32_t *id)
{
    *id = section_count++;
    if (*id < MAX_SECTIONS) {
        sections[*id] = sonde_stretch_named(label, SONDE_KIND_KOKKOS);
        return;
    }
    enum sonde_guard guard = sonde_guard_enter();
    sonde_store_note("Kokkos's profiling sections after the first %d are not counted",
                     MAX_SECTIONS);
    sonde_guard_set(guard);
}

static void start_section(uint32_t id)
{
    sonde_range_start(sections, id, id < MAX_SECTIONS ? sections[id] : NULL, SONDE_CALLER());
}

static void stop_section(uint32_t id)
{
    sonde_range_end(sections, id);
}

static uint32_t space_of(space_handle *space)
{
    space->name[sizeof space->name - 1] = '\0';
    return sonde_device_space(SONDE_MODEL_KOKKOS, 0, space->name);
}

static void allocate(space_handle space, const char *label, const void *address, uint64_t bytes)
{
    static const struct sonde_region region = {"allocate", SONDE_KIND_KOKKOS, SONDE_CLASS_WORK};
    sonde_stretch_begin(&region, SONDE_CALLER());
    struct sonde_launch launch = sonde_device_launch(0);
    sonde_device_allocate(&launch, space_of(&space), (uintptr_t)address, bytes, label);
    sonde_stretch_end(&region);
}

static void deallocate(space_handle space, const char *label, const void *address, uint64_t bytes)
{
    (void)label, (void)bytes;
    sonde_device_free(space_of(&space), (uintptr_t)address);
}

/* Such as Host, CudaHostPinned and SYCLHostUSM. */
static bool is_host(const space_handle *space)
{
    return memmem(space->name, strnlen(space->name, sizeof space->name), "Host", strlen("Host"));
}

static enum sonde_work_type direction(const space_handle *to, const space_handle *from)
{
    if (is_host(to))
        return is_host(from) ? SONDE_WORK_ON_HOST : SONDE_WORK_TO_HOST;
    return is_host(from) ? SONDE_WORK_TO_DEVICE : SONDE_WORK_ON_DEVICE;
}

static void begin_copy(space_handle to, const char *to_label, const void *to_address,
                       space_handle from, const char *from_label, const void *from_address,
                       uint64_t bytes)
{
    (void)to_address, (void)from_address;
    char name[SONDE_MAX_STRETCH_NAME];
    snprintf(name, sizeof name, "deep_copy %s <- %s", to_label, from_label);
    copy.region = sonde_stretch_named(name, SONDE_KIND_KOKKOS);
    sonde_stretch_begin(copy.region, SONDE_CALLER());
    bool is_fill = strcmp(from_label, "Scalar") == 0;
    copy.work = (struct sonde_work){.type = is_fill ? SONDE_WORK_FILL : direction(&to, &from),
                                    .bytes = bytes};
    /* A copy that involves a device may be only queued when Kokkos reports its end. */
    bool on_host = is_host(&to) && is_host(&from);
    bool is_ours = on_host || !sonde_inject_driver_reports_work;
    copy.launch = is_ours ? sonde_device_launch(0) : (struct sonde_launch){0};
    copy.work.start_ns = on_host ? sonde_clock_monotonic_ns() : 0;
}

static void end_copy(void)
{
    copy.work.end_ns = copy.work.start_ns ? sonde_clock_monotonic_ns() : 0;
    sonde_device_work(&copy.launch, &copy.work);
    sonde_stretch_end(copy.region);
    copy.region = NULL;
    copy.launch = (struct sonde_launch){0};
}

HOOK(init_library, Kokkos_Profiling_initFunction, initialize);
HOOK(request_tool_settings, Kokkos_Tools_requestToolSettingsFunction, request_settings);
HOOK(begin_parallel_for, Kokkos_Profiling_beginFunction, begin_for);
HOOK(begin_parallel_reduce, Kokkos_Profiling_beginFunction, begin_reduce);
HOOK(begin_parallel_scan, Kokkos_Profiling_beginFunction, begin_scan);
HOOK(begin_fence, Kokkos_Profiling_beginFenceFunction, begin_fence);
HOOK(end_parallel_for, Kokkos_Profiling_endFunction, end);
HOOK(end_parallel_reduce, Kokkos_Profiling_endFunction, end);
HOOK(end_parallel_scan, Kokkos_Profiling_endFunction, end);
HOOK(end_fence, Kokkos_Profiling_endFenceFunction, end);
HOOK(push_profile_region, Kokkos_Profiling_pushFunction, push_region);
HOOK(pop_profile_region, Kokkos_Profiling_popFunction, pop_region);
HOOK(create_profile_section, Kokkos_Profiling_createProfileSectionFunction, create_section);
HOOK(start_profile_section, Kokkos_Profiling_startProfileSectionFunction, start_section);
HOOK(stop_profile_section, Kokkos_Profiling_stopProfileSectionFunction, stop_section);
HOOK(allocate_data, Kokkos_Profiling_allocateDataFunction, allocate);
HOOK(deallocate_data, Kokkos_Profiling_deallocateDataFunction, deallocate);
HOOK(begin_deep_copy, Kokkos_Profiling_beginDeepCopyFunction, begin_copy);
HOOK(end_deep_copy, Kokkos_Profiling_endDeepCopyFunction, end_copy);
