#include "adapters/device/uuid.h"
#include "adapters/opencl/module.h"
#include "base/lock.h"
#include "runtime/load.h"
#include "runtime/store.h"

#include <stdio.h>

/* Of the extensions cl_khr_device_uuid and cl_khr_pci_bus_info, which older headers lack. */
enum {
    DEVICE_UUID = 0x106A,
    DEVICE_PCI_BUS_INFO = 0x410F,
    ID_ROOM = SONDE_UUID_TEXT_SIZE
};

struct sonde_opencl_driver sonde_opencl_driver;

static struct devices {
    struct sonde_lock lock;
    struct sonde_map numbers; /* by handle, from 1 */
    struct sonde_map ids;     /* likewise */
    struct sonde_map queues;  /* how many so far, likewise */
} devices;

bool sonde_opencl_find_driver(uintptr_t caller)
{
    struct sonde_opencl_driver *driver = &sonde_opencl_driver;
    const struct {
        const char *name;
        void *place;
    } wanted[] = {{"clGetDeviceInfo", (void *)&driver->device_info},
                  {"clGetContextInfo", (void *)&driver->context_info},
                  {"clGetCommandQueueInfo", (void *)&driver->queue_info},
                  {"clGetKernelInfo", (void *)&driver->kernel_info},
                  {"clGetMemObjectInfo", (void *)&driver->memory_info},
                  {"clGetImageInfo", (void *)&driver->image_info},
                  {"clGetEventInfo", (void *)&driver->event_info},
                  {"clGetEventProfilingInfo", (void *)&driver->profiling_info},
                  {"clRetainEvent", (void *)&driver->retain_event},
                  {"clReleaseEvent", (void *)&driver->release_event},
                  {"clSetMemObjectDestructorCallback", (void *)&driver->on_destruction}};
    for (size_t i = 0; i < SONDE_COUNT_OF(wanted); i++) {
        void **place = wanted[i].place;
        if (!*place)
            *place = sonde_find_definition(wanted[i].name, caller);
        if (!*place) {
            sonde_store_note("OpenCL was not measured: its library lacks %s", wanted[i].name);
            return false;
        }
    }
    return true;
}

static void find_unique_id(cl_device_id device, char id[ID_ROOM])
{
    unsigned char uuid[SONDE_UUID_BYTES];
    cl_uint pci[4];
    if (sonde_opencl_driver.device_info(device, DEVICE_UUID, sizeof uuid, uuid, NULL) ==
        CL_SUCCESS) {
        sonde_uuid_format(id, uuid);
    } else if (sonde_opencl_driver.device_info(device, DEVICE_PCI_BUS_INFO, sizeof pci, pci,
                                               NULL) == CL_SUCCESS) {
        (void)snprintf(id, ID_ROOM, "%04x:%02x:%02x.%x", pci[0], pci[1], pci[2], pci[3]);
    }
}

static uint32_t define_device(cl_device_id device, uint32_t number)
{
    char name[1024] = "";
    char unique_id[ID_ROOM] = "";
    sonde_opencl_driver.device_info(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    find_unique_id(device, unique_id);
    uint32_t id = sonde_device(SONDE_MODEL_OPENCL, number, name, unique_id);
    sonde_lock(&devices.lock);
    if (id)
        sonde_map_put(&devices.ids, (uintptr_t)device, 0, id);
    sonde_unlock(&devices.lock);
    return id;
}

uint32_t sonde_opencl_device(cl_device_id device, uint32_t *number)
{
    uintptr_t key = (uintptr_t)device;
    sonde_lock(&devices.lock);
    uint64_t place = sonde_map_get(&devices.numbers, key, 0);
    if (!place) {
        place = devices.numbers.count + 1;
        sonde_map_put(&devices.numbers, key, 0, place);
    }
    if (number) {
        *number = (uint32_t)sonde_map_get(&devices.queues, key, 0);
        sonde_map_put(&devices.queues, key, 0, *number + UINT64_C(1));
    }
    uint32_t id = (uint32_t)sonde_map_get(&devices.ids, key, 0);
    sonde_unlock(&devices.lock);
    return id ? id : define_device(device, (uint32_t)place - 1);
}
