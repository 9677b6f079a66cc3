#include "adapters/hip/work.h"

#include "adapters/inject/inject.h"
#include "base/lock.h"
#include "base/map.h"
#include "runtime/adapter.h"
#include "runtime/visit.h"

static struct sonde_lock lock;
static struct sonde_map names;  /* by kernel */
static struct sonde_map spaces; /* by address */
static _Thread_local bool is_capturing;

/* A `value` of 0 removes the entry. Returns what it held before. */
static uint64_t exchange(struct sonde_map *map, const void *key, uint64_t value)
{
    struct sonde_visit visit = sonde_visit_lock(&lock);
    uint64_t before = sonde_map_remove(map, (uintptr_t)key, 0);
    if (value)
        sonde_map_put(map, (uintptr_t)key, 0, value);
    sonde_visit_unlock(&lock, visit);
    return before;
}

static void queue(const struct sonde_work *work)
{
    if (is_capturing)
        return;
    struct sonde_launch launch = sonde_device_launch(0);
    sonde_device_work(&launch, work);
}

void sonde_hip_launch(const void *kernel, struct sonde_geometry geometry)
{
    sonde_lock(&lock);
    const char *name = (const char *)sonde_map_get(&names, (uintptr_t)kernel, 0);
    sonde_unlock(&lock);
    queue(&(struct sonde_work){
        .type = SONDE_WORK_KERNEL, .region = sonde_device_named(name), .geometry = geometry});
}

void sonde_hip_move(enum sonde_work_type type, uint64_t bytes)
{
    queue(&(struct sonde_work){.type = type, .bytes = bytes});
}

void sonde_hip_allocate(const char *space, const void *address, uint64_t bytes)
{
    /* Here, since a program may link HIP and yet run on another kind of device. */
    sonde_inject_driver_reports_work = true;
    if (!address || is_capturing)
        return;
    uint32_t id = sonde_device_space(SONDE_MODEL_HIP, 0, space);
    struct sonde_launch launch = sonde_device_launch(0);
    sonde_device_allocate(&launch, id, (uintptr_t)address, bytes, NULL);
    exchange(&spaces, address, id);
}

void sonde_hip_name(const void *kernel, const char *name)
{
    exchange(&names, kernel, (uintptr_t)name);
}

void sonde_hip_free(const void *address)
{
    sonde_device_free(exchange(&spaces, address, 0), (uintptr_t)address);
}

void sonde_hip_set_capturing(bool capturing)
{
    is_capturing = capturing;
}

/* Another thread of the parent may have been changing them. */
static void forget(void)
{
    names = spaces = (struct sonde_map){0};
    sonde_unlock(&lock);
}

const struct sonde_adapter sonde_hip_adapter = {.forget = forget};
