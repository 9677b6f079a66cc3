#include "adapters/opencl/module.h"
#include "base/lock.h"

static struct views {
    struct sonde_lock lock;
    struct sonde_map writable; /* their bytes, by address */
} views;

uint64_t sonde_opencl_exchange_view(uintptr_t view, uint64_t bytes)
{
    sonde_lock(&views.lock);
    uint64_t before = sonde_map_remove(&views.writable, view, 0);
    if (bytes)
        sonde_map_put(&views.writable, view, 0, bytes);
    sonde_unlock(&views.lock);
    return before;
}

/* Memory belongs to a context. It is put down to a device only where there is just one. */
static uint32_t space_of(cl_context context)
{
    cl_device_id device = NULL;
    bool is_alone = sonde_opencl_driver.context_info(context, CL_CONTEXT_DEVICES, sizeof(void *),
                                                     (void *)&device, NULL) == CL_SUCCESS;
    return sonde_device_space(SONDE_MODEL_OPENCL, is_alone ? sonde_opencl_device(device, NULL) : 0,
                              "buffers and images");
}

static uint32_t shared_space(void)
{
    return sonde_device_space(SONDE_MODEL_OPENCL, 0, "shared virtual memory");
}

/* It has no queue and no event, and so no time. */
static void count_first_copy(const struct sonde_launch *launch, cl_mem memory, size_t bytes)
{
    static const struct sonde_region region = {"copy at creation", SONDE_KIND_DEVICE,
                                               SONDE_CLASS_OTHER};
    cl_mem_flags flags = 0;
    sonde_opencl_driver.memory_info(memory, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    if (flags & CL_MEM_COPY_HOST_PTR)
        sonde_device_work(
            launch,
            &(struct sonde_work){.type = SONDE_WORK_TO_DEVICE, .region = &region, .bytes = bytes});
}

static void CL_CALLBACK on_destruction(cl_mem memory, void *space)
{
    sonde_device_free((uint32_t)(uintptr_t)space, (uintptr_t)memory);
}

uintptr_t sonde_opencl_create_memory(struct sonde_opencl_call *call)
{
    const struct sonde_opencl_driver *driver = &sonde_opencl_driver;
    cl_mem memory = (cl_mem)sonde_opencl_pass(call);
    if (!memory || !call->recorded)
        return (uintptr_t)memory;
    size_t bytes = 0;
    cl_mem viewed = NULL; /* an image may be a mere view of a buffer */
    driver->memory_info(memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    driver->memory_info(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(void *), (void *)&viewed, NULL);
    if (viewed)
        return (uintptr_t)memory;
    uint32_t space = space_of((cl_context)call->arguments[0]);
    struct sonde_launch launch = sonde_opencl_launch(call, 0);
    if (driver->on_destruction(memory, on_destruction, (void *)(uintptr_t)space) == CL_SUCCESS)
        sonde_device_allocate(&launch, space, (uintptr_t)memory, bytes, NULL);
    count_first_copy(&launch, memory, bytes);
    return (uintptr_t)memory;
}

uintptr_t sonde_opencl_svm_alloc(struct sonde_opencl_call *call)
{
    uintptr_t address = sonde_opencl_pass(call);
    if (address) {
        struct sonde_launch launch = sonde_opencl_launch(call, 0);
        sonde_device_allocate(&launch, shared_space(), address, call->arguments[2], NULL);
    }
    return address;
}

uintptr_t sonde_opencl_svm_free(struct sonde_opencl_call *call)
{
    sonde_device_free(shared_space(), call->arguments[1]);
    return sonde_opencl_pass(call);
}

uintptr_t sonde_opencl_enqueue_svm_free(struct sonde_opencl_call *call)
{
    void *const *addresses = (void *const *)call->arguments[2];
    bool is_left_to_program = call->arguments[3]; /* whose callback calls clSVMFree */
    for (cl_uint i = 0; addresses && !is_left_to_program && i < (cl_uint)call->arguments[1]; i++)
        sonde_device_free(shared_space(), (uintptr_t)addresses[i]);
    return sonde_opencl_pass(call);
}
