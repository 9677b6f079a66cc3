#include "adapters/opencl/module.h"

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

static void count(const struct sonde_opencl_call *call, uint32_t space, uintptr_t address,
                  size_t bytes)
{
    struct sonde_launch launch = sonde_opencl_launch(call, 0);
    sonde_device_allocate(&launch, space, address, bytes, NULL);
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
    uint32_t space = space_of((cl_context)call->arguments[0]);
    if (!viewed &&
        driver->on_destruction(memory, on_destruction, (void *)(uintptr_t)space) == CL_SUCCESS)
        count(call, space, (uintptr_t)memory, bytes);
    return (uintptr_t)memory;
}

uintptr_t sonde_opencl_svm_alloc(struct sonde_opencl_call *call)
{
    uintptr_t address = sonde_opencl_pass(call);
    if (address)
        count(call, shared_space(), address, call->arguments[2]);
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
