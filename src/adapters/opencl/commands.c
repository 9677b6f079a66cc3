#include "adapters/opencl/module.h"
#include "runtime/control.h"

enum {
    NDRANGE_ARGUMENTS = 9,
    NAME_ROOM = 4096,
    RECENT_KERNELS = 7 /* a prime, since handles are aligned */
};

static _Atomic uint64_t handle_epoch = 1;

/* What this thread has lately looked up. Static TLS is scarce, and is left to the program. */
static _Thread_local struct recent {
    uint64_t epoch;
    cl_command_queue queue_handle;
    struct sonde_opencl_queue queue;
    struct recent_kernel {
        cl_kernel handle;
        const struct sonde_region *region;
    } kernels[RECENT_KERNELS];
} lately __attribute__((tls_model("local-dynamic")));

void sonde_opencl_forget_handles(void)
{
    handle_epoch++;
}

uintptr_t sonde_opencl_create_kernel(struct sonde_opencl_call *call)
{
    uintptr_t result = sonde_opencl_pass(call);
    sonde_opencl_forget_handles();
    return result;
}

static uint64_t size_of(const struct sonde_opencl_call *call)
{
    const struct sonde_opencl_meaning *meaning = call->meaning;
    if (!meaning->extent)
        return meaning->size ? call->arguments[meaning->size] : 0;
    const size_t *extent = (const size_t *)call->arguments[meaning->extent];
    size_t element = !meaning->image;
    if (meaning->image)
        sonde_opencl_driver.image_info((cl_mem)call->arguments[meaning->image],
                                       CL_IMAGE_ELEMENT_SIZE, sizeof element, &element, NULL);
    return extent ? element * extent[0] * extent[1] * extent[2] : 0;
}

/* Mapping fetches the bytes unless it discards them, and unmapping sends them back if they could be
 * written. Views are followed in a pause too. */
static uint64_t bytes_of(const struct sonde_opencl_call *call, uintptr_t result)
{
    const struct sonde_opencl_meaning *meaning = call->meaning;
    if (!meaning->map_flags && !meaning->view)
        return size_of(call);
    uintptr_t view = meaning->view ? call->arguments[meaning->view] : result;
    if (!meaning->map_flags)
        return sonde_opencl_exchange_view(view, 0);
    cl_map_flags flags = call->arguments[meaning->map_flags];
    uint64_t size = size_of(call);
    sonde_opencl_exchange_view(view, flags == CL_MAP_READ ? 0 : size);
    return flags & CL_MAP_WRITE_INVALIDATE_REGION ? 0 : size;
}

static const struct sonde_region *kernel_region(cl_kernel kernel)
{
    char name[NAME_ROOM];
    cl_int status =
        sonde_opencl_driver.kernel_info(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return status == CL_SUCCESS ? sonde_device_named(name) : NULL;
}

static void copy_sizes(uint32_t to[3], const size_t *sizes, cl_uint dimensions)
{
    for (cl_uint i = 0; sizes && i < 3; i++) {
        size_t size = i < dimensions ? sizes[i] : 1;
        to[i] = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
    }
}

static struct sonde_geometry geometry_of(const struct sonde_opencl_call *call)
{
    if (call->gate->signature->arguments != NDRANGE_ARGUMENTS)
        return (struct sonde_geometry){{1, 1, 1}, {1, 1, 1}};
    struct sonde_geometry geometry = {0};
    cl_uint dimensions = (cl_uint)call->arguments[2];
    copy_sizes(geometry.grid, (const size_t *)call->arguments[4], dimensions);
    copy_sizes(geometry.block, (const size_t *)call->arguments[5], dimensions);
    return geometry;
}

static const struct sonde_region *recent_kernel_region(struct recent *recent, cl_kernel handle)
{
    struct recent_kernel *kernel = &recent->kernels[(uintptr_t)handle % RECENT_KERNELS];
    if (kernel->handle != handle)
        *kernel = (struct recent_kernel){handle, kernel_region(handle)};
    return kernel->region;
}

static struct recent *recent_with_queue(cl_command_queue handle)
{
    struct recent *recent = &lately;
    uint64_t epoch = handle_epoch;
    if (recent->epoch != epoch)
        *recent = (struct recent){.epoch = epoch};
    if (recent->queue_handle != handle) {
        recent->queue_handle = handle;
        recent->queue = sonde_opencl_queue_of(handle);
    }
    return recent;
}

static void follow(const struct sonde_opencl_call *call, cl_event event, bool is_shared,
                   uint64_t bytes)
{
    struct recent *recent = recent_with_queue((cl_command_queue)call->arguments[0]);
    struct sonde_opencl_queue queue = recent->queue;
    struct sonde_work work = {.type = call->meaning->work,
                              .stream = queue.stream,
                              .region = call->meaning->region,
                              .bytes = bytes};
    if (work.type == SONDE_WORK_KERNEL && !work.region) {
        work.region = recent_kernel_region(recent, (cl_kernel)call->arguments[1]);
        work.geometry = geometry_of(call);
    }
    sonde_opencl_await(queue.backlog, event, is_shared, sonde_opencl_launch(call, queue.stream),
                       &work);
}

uintptr_t sonde_opencl_enqueue(struct sonde_opencl_call *call)
{
    const struct sonde_opencl_signature *signature = call->gate->signature;
    cl_event own = NULL;
    cl_event *programs = (cl_event *)call->arguments[signature->event];
    if (!programs && !sonde_control_is_paused())
        call->arguments[signature->event] = (uintptr_t)&own;
    uintptr_t result = sonde_opencl_pass(call);

    bool succeeded = signature->returns_status ? (cl_int)result == CL_SUCCESS : result != 0;
    cl_event event = programs && succeeded ? *programs : own;
    uint64_t bytes = succeeded ? bytes_of(call, result) : 0;
    if (succeeded && event && call->recorded)
        follow(call, event, programs, bytes);
    else if (succeeded && own)
        sonde_opencl_driver.release_event(own);
    if (call->meaning->blocking && (cl_bool)call->arguments[call->meaning->blocking]) {
        if (call->recorded)
            sonde_device_count_wait(&call->measured);
        sonde_opencl_collect();
    }
    return result;
}
