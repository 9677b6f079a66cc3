#include "adapters/opencl/module.h"
#include "runtime/control.h"

enum {
    NDRANGE_ARGUMENTS = 9,
    NAME_ROOM = 4096
};

static uint64_t bytes_of(const struct sonde_opencl_call *call)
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

/* Asked anew each time, since handles are reused. */
static const struct sonde_region *kernel_region(cl_kernel kernel)
{
    char name[NAME_ROOM];
    cl_int status =
        sonde_opencl_driver.kernel_info(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return status == CL_SUCCESS ? sonde_device_region(name, SONDE_KIND_DEVICE, SONDE_CLASS_OTHER)
                                : NULL;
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

static void follow(const struct sonde_opencl_call *call, cl_event event, bool is_shared)
{
    struct sonde_opencl_queue queue = sonde_opencl_queue_of((cl_command_queue)call->arguments[0]);
    struct sonde_work work = {.type = call->meaning->work,
                              .stream = queue.stream,
                              .region = call->meaning->region,
                              .bytes = bytes_of(call)};
    if (work.type == SONDE_WORK_KERNEL && !work.region) {
        work.region = kernel_region((cl_kernel)call->arguments[1]);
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
    if (succeeded && event && call->recorded)
        follow(call, event, programs);
    else if (succeeded && own)
        sonde_opencl_driver.release_event(own);
    if (call->meaning->blocking && (cl_bool)call->arguments[call->meaning->blocking]) {
        if (call->recorded)
            sonde_device_count_wait(&call->measured);
        sonde_opencl_collect();
    }
    return result;
}
