/* What the parts of lib/sonde/opencl.so share.
 *
 *     calls.c      measures any call, and gives each function its meaning
 *     commands.c   what an enqueued command does
 *     pending.c    the events of commands that may not have ended
 *     queues.c     queues, and the profiling that is turned on behind the program's back
 *     memory.c     allocations and mapped views
 *     driver.c     the functions that sonde itself calls, and devices
 *
 * The guard is busy, except within sonde_opencl_pass. No lock is held while the driver is called,
 * since it may call back into the program. */
#ifndef SONDE_ADAPTERS_OPENCL_MODULE_H
#define SONDE_ADAPTERS_OPENCL_MODULE_H

#define CL_TARGET_OPENCL_VERSION 300

#include "adapters/device/device.h"
#include "adapters/opencl/gates.h"
#include "runtime/call.h"

#include <CL/cl.h>

enum {
    SONDE_OPENCL_ARGUMENTS = 14 /* the most that a function has */
};

/* One call of the program's. Only the low half of a 32-bit argument has a meaning. */
struct sonde_opencl_call {
    const struct sonde_opencl_gate *gate;
    const struct sonde_opencl_meaning *meaning;
    uintptr_t arguments[SONDE_OPENCL_ARGUMENTS];
    struct sonde_frame from;
    int saved_errno; /* from here on, set by sonde_opencl_pass */
    bool recorded;
    struct sonde_call measured;
};

typedef uintptr_t sonde_opencl_handler(struct sonde_opencl_call *call);

/* Numbers are places among the arguments; 0 stands for none. */
struct sonde_opencl_meaning {
    const char *name;
    sonde_opencl_handler *handle;
    enum sonde_work_type work;
    uint8_t blocking;
    uint8_t size;   /* in bytes */
    uint8_t extent; /* three sizes, in bytes or in the pixels of `image` */
    uint8_t image;
    uint8_t map_flags;
    uint8_t view; /* the address that is mapped or unmapped, unless it is the result */
    bool waits;
    const struct sonde_region *region; /* of the work, unless its type or its kernel names it */
};

/* Calls the real function with the arguments as they now are, and times it. At most once. */
uintptr_t sonde_opencl_pass(struct sonde_opencl_call *call);

/* The same, unmeasured. */
uintptr_t sonde_opencl_repeat(const struct sonde_opencl_call *call);

/* A ticket for the call, after sonde_opencl_pass. */
struct sonde_launch sonde_opencl_launch(const struct sonde_opencl_call *call, uint32_t stream);

sonde_opencl_handler sonde_opencl_enqueue, sonde_opencl_create_queue,
    sonde_opencl_create_queue_with_properties, sonde_opencl_get_queue_info,
    sonde_opencl_get_profiling_info, sonde_opencl_get_event_info, sonde_opencl_create_memory,
    sonde_opencl_svm_alloc, sonde_opencl_svm_free, sonde_opencl_enqueue_svm_free,
    sonde_opencl_create_kernel;

extern struct sonde_opencl_driver {
    __typeof__(&clGetDeviceInfo) device_info;
    __typeof__(&clGetContextInfo) context_info;
    __typeof__(&clGetCommandQueueInfo) queue_info;
    __typeof__(&clGetKernelInfo) kernel_info;
    __typeof__(&clGetMemObjectInfo) memory_info;
    __typeof__(&clGetImageInfo) image_info;
    __typeof__(&clGetEventInfo) event_info;
    __typeof__(&clGetEventProfilingInfo) profiling_info;
    __typeof__(&clRetainEvent) retain_event;
    __typeof__(&clReleaseEvent) release_event;
    __typeof__(&clSetMemObjectDestructorCallback) on_destruction;
} sonde_opencl_driver;

/* Keeps the bytes that unmapping `view` will send back, and returns those that were kept before. */
uint64_t sonde_opencl_exchange_view(uintptr_t view, uint64_t bytes);

/* Makes every thread look up its queues and kernels anew, since a handle may have been reused. */
void sonde_opencl_forget_handles(void);

/* False, with a note for the report, if one of them is missing. */
bool sonde_opencl_find_driver(uintptr_t caller);

/* The model's id for a device. `number`, if given, receives that of the device's next queue. */
uint32_t sonde_opencl_device(cl_device_id device, uint32_t *number);

/* The commands of one queue, oldest first. It must stay put. Zeroed, it is empty. */
struct sonde_opencl_backlog {
    struct sonde_opencl_command *first, *last;
    size_t count;
    bool out_of_order;
    bool is_listed;
    struct sonde_opencl_backlog *next;
};

struct sonde_opencl_queue {
    uint32_t stream;
    struct sonde_opencl_backlog *backlog; /* NULL for want of memory */
};

/* `queue` is known to be valid. */
struct sonde_opencl_queue sonde_opencl_queue_of(cl_command_queue queue);

/* Keeps the command until its event has times. If the event `is_shared` with the program it is
 * retained; otherwise it is taken over. */
void sonde_opencl_await(struct sonde_opencl_backlog *backlog, cl_event event, bool is_shared,
                        struct sonde_launch launch, const struct sonde_work *work);

/* Hands in the commands that have ended, and lets go of their events. It never waits. */
void sonde_opencl_collect(void);

#endif
