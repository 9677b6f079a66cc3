#include "adapters/opencl/module.h"
#include "runtime/store.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct sonde_opencl_function {
    struct sonde_region region;
    const struct sonde_opencl_meaning *meaning;
};

static uintptr_t wait_for_device(struct sonde_opencl_call *call)
{
    uintptr_t result = sonde_opencl_pass(call);
    sonde_opencl_collect();
    return result;
}

/* An event that sonde holds keeps its queue and context alive, and shows in their counts. */
static uintptr_t let_go_first(struct sonde_opencl_call *call)
{
    sonde_opencl_collect();
    return sonde_opencl_pass(call);
}

static uintptr_t get_info(struct sonde_opencl_call *call)
{
    cl_uint question = (cl_uint)call->arguments[1];
    bool counts = question == CL_CONTEXT_REFERENCE_COUNT || question == CL_MEM_REFERENCE_COUNT ||
                  question == CL_KERNEL_REFERENCE_COUNT;
    return counts ? let_go_first(call) : sonde_opencl_pass(call);
}

static uintptr_t get_platforms(struct sonde_opencl_call *call)
{
    uintptr_t result = sonde_opencl_pass(call);
    if ((cl_int)result == SONDE_OPENCL_NO_PLATFORM)
        sonde_store_note("no OpenCL device was measured: the program found no OpenCL driver");
    return result;
}

static const struct sonde_region native = {"native kernel", SONDE_KIND_DEVICE, SONDE_CLASS_OTHER};
static const struct sonde_region map = {"map", SONDE_KIND_DEVICE, SONDE_CLASS_OTHER};
static const struct sonde_region unmap = {"unmap", SONDE_KIND_DEVICE, SONDE_CLASS_OTHER};
static const struct sonde_region migrate = {"migrate", SONDE_KIND_DEVICE, SONDE_CLASS_OTHER};

/* A row with `work` is handled by sonde_opencl_enqueue. What migrating moves is the driver's
 * secret, so it has no bytes. */
static const struct sonde_opencl_meaning meanings[] = {
    {"clEnqueueNDRangeKernel", .work = SONDE_WORK_KERNEL},
    {"clEnqueueTask", .work = SONDE_WORK_KERNEL},
    {"clEnqueueNativeKernel", .work = SONDE_WORK_KERNEL, .region = &native},
    {"clEnqueueReadBuffer", .work = SONDE_WORK_TO_HOST, .blocking = 2, .size = 4},
    {"clEnqueueReadBufferRect", .work = SONDE_WORK_TO_HOST, .blocking = 2, .extent = 5},
    {"clEnqueueReadImage", .work = SONDE_WORK_TO_HOST, .blocking = 2, .extent = 4, .image = 1},
    {"clEnqueueWriteBuffer", .work = SONDE_WORK_TO_DEVICE, .blocking = 2, .size = 4},
    {"clEnqueueWriteBufferRect", .work = SONDE_WORK_TO_DEVICE, .blocking = 2, .extent = 5},
    {"clEnqueueWriteImage", .work = SONDE_WORK_TO_DEVICE, .blocking = 2, .extent = 4, .image = 1},
    {"clEnqueueCopyBuffer", .work = SONDE_WORK_ON_DEVICE, .size = 5},
    {"clEnqueueCopyBufferRect", .work = SONDE_WORK_ON_DEVICE, .extent = 5},
    {"clEnqueueCopyImage", .work = SONDE_WORK_ON_DEVICE, .extent = 5, .image = 1},
    {"clEnqueueCopyImageToBuffer", .work = SONDE_WORK_ON_DEVICE, .extent = 4, .image = 1},
    {"clEnqueueCopyBufferToImage", .work = SONDE_WORK_ON_DEVICE, .extent = 5, .image = 2},
    {"clEnqueueSVMMemcpy", .work = SONDE_WORK_COPY, .blocking = 1, .size = 4},
    {"clEnqueueFillBuffer", .work = SONDE_WORK_FILL, .size = 5},
    {"clEnqueueFillImage", .work = SONDE_WORK_FILL, .extent = 4, .image = 1},
    {"clEnqueueSVMMemFill", .work = SONDE_WORK_FILL, .size = 4},
    {"clEnqueueMapBuffer", .work = SONDE_WORK_TO_HOST, .blocking = 2, .size = 5, .map_flags = 3,
     .region = &map},
    {"clEnqueueMapImage", .work = SONDE_WORK_TO_HOST, .blocking = 2, .extent = 5, .image = 1,
     .map_flags = 3, .region = &map},
    {"clEnqueueSVMMap", .work = SONDE_WORK_TO_HOST, .blocking = 1, .size = 4, .map_flags = 2,
     .view = 3, .region = &map},
    {"clEnqueueUnmapMemObject", .work = SONDE_WORK_TO_DEVICE, .view = 2, .region = &unmap},
    {"clEnqueueSVMUnmap", .work = SONDE_WORK_TO_DEVICE, .view = 1, .region = &unmap},
    {"clEnqueueMigrateMemObjects", .work = SONDE_WORK_COPY, .region = &migrate},
    {"clEnqueueSVMMigrateMem", .work = SONDE_WORK_COPY, .region = &migrate},

    {"clFinish", wait_for_device, .waits = true},
    {"clWaitForEvents", wait_for_device, .waits = true},

    {"clGetPlatformIDs", .handle = get_platforms},
    {"clCreateCommandQueue", .handle = sonde_opencl_create_queue},
    {"clCreateCommandQueueWithProperties", .handle = sonde_opencl_create_queue_with_properties},
    {"clCreateKernel", .handle = sonde_opencl_create_kernel},
    {"clCreateKernelsInProgram", .handle = sonde_opencl_create_kernel},
    {"clCloneKernel", .handle = sonde_opencl_create_kernel},
    {"clGetCommandQueueInfo", .handle = sonde_opencl_get_queue_info},
    {"clGetEventInfo", .handle = sonde_opencl_get_event_info},
    {"clGetEventProfilingInfo", .handle = sonde_opencl_get_profiling_info},
    {"clGetContextInfo", .handle = get_info},
    {"clGetKernelInfo", .handle = get_info},
    {"clGetMemObjectInfo", .handle = get_info},
    {"clReleaseCommandQueue", .handle = let_go_first},
    {"clReleaseContext", .handle = let_go_first},
    {"clReleaseMemObject", .handle = let_go_first},

    {"clCreateBuffer", .handle = sonde_opencl_create_memory},
    {"clCreateBufferWithProperties", .handle = sonde_opencl_create_memory},
    {"clCreateImage", .handle = sonde_opencl_create_memory},
    {"clCreateImage2D", .handle = sonde_opencl_create_memory},
    {"clCreateImage3D", .handle = sonde_opencl_create_memory},
    {"clCreateImageWithProperties", .handle = sonde_opencl_create_memory},
    {"clSVMAlloc", .handle = sonde_opencl_svm_alloc},
    {"clSVMFree", .handle = sonde_opencl_svm_free},
    {"clEnqueueSVMFree", .handle = sonde_opencl_enqueue_svm_free},
};

static const struct sonde_opencl_meaning *meaning_of(const char *name)
{
    static const struct sonde_opencl_meaning plain = {.handle = sonde_opencl_pass};
    for (size_t i = 0; i < SONDE_COUNT_OF(meanings); i++) {
        if (strcmp(meanings[i].name, name) == 0)
            return &meanings[i];
    }
    return &plain;
}

static const struct sonde_opencl_function *prepare(const struct sonde_opencl_signature *signature,
                                                   uintptr_t caller)
{
    struct sonde_opencl_function *function =
        signature->arguments <= SONDE_OPENCL_ARGUMENTS && sonde_opencl_find_driver(caller)
            ? malloc(sizeof *function)
            : NULL;
    if (!function)
        return NULL;
    const struct sonde_opencl_meaning *meaning = meaning_of(signature->name);
    enum sonde_class call_class = meaning->waits ? SONDE_CLASS_WAIT : SONDE_CLASS_OTHER;
    *function = (struct sonde_opencl_function){{signature->name, SONDE_KIND_DEVICE_API, call_class},
                                               meaning};
    return function;
}

uintptr_t sonde_opencl_repeat(const struct sonde_opencl_call *call)
{
    typedef uintptr_t word;
    const word *a = call->arguments;
    /* A function ignores the words beyond its last argument. */
    return ((word(*)(word, word, word, word, word, word, word, word, word, word, word, word, word,
                     word))call->gate->real)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8],
                                             a[9], a[10], a[11], a[12], a[13]);
}

uintptr_t sonde_opencl_pass(struct sonde_opencl_call *call)
{
    sonde_guard_set(SONDE_GUARD_OPEN);
    call->recorded = sonde_call_begin(&call->measured, &call->gate->function->region, call->from,
                                      SONDE_TIME_ALL);
    uintptr_t result = sonde_opencl_repeat(call);
    call->saved_errno = errno;
    if (call->recorded)
        sonde_call_stop(&call->measured);
    sonde_guard_set(SONDE_GUARD_BUSY);
    return result;
}

struct sonde_launch sonde_opencl_launch(const struct sonde_opencl_call *call, uint32_t stream)
{
    return call->recorded ? sonde_device_launch(stream) : (struct sonde_launch){0};
}

static void copy_arguments(uintptr_t *arguments, size_t count, const uintptr_t *registers,
                           const uintptr_t *record)
{
    uintptr_t *stacked = arguments + SONDE_GATE_REGISTERS;
    memcpy(arguments, registers, SONDE_GATE_REGISTERS * sizeof *arguments);
    memset(stacked, 0, (SONDE_OPENCL_ARGUMENTS - SONDE_GATE_REGISTERS) * sizeof *arguments);
    for (size_t i = 0; i + SONDE_GATE_REGISTERS < count; i++)
        stacked[i] = record[2 + i];
}

static uintptr_t handle(const struct sonde_opencl_gate *gate, const uintptr_t *registers,
                        const uintptr_t *record)
{
    size_t count = gate->signature->arguments;
    if (sonde_local.guard == SONDE_GUARD_BUSY)
        return sonde_gate_call(gate->real, count, registers, record);
    /* Field by field, which is several times quicker than clearing the whole. */
    struct sonde_opencl_call call;
    call.gate = gate;
    call.meaning = gate->function->meaning;
    call.from = sonde_gate_caller(record);
    copy_arguments(call.arguments, count, registers, record);
    call.saved_errno = errno;
    call.recorded = false;
    enum sonde_guard guard = sonde_guard_enter();
    uintptr_t result = (call.meaning->work ? sonde_opencl_enqueue : call.meaning->handle)(&call);
    if (call.recorded)
        sonde_call_end(&call.measured);
    sonde_guard_set(guard);
    errno = call.saved_errno;
    return result;
}

SONDE_EXPORT const struct sonde_opencl_module sonde_opencl_module = {prepare, handle};
