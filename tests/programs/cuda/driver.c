/* Stands in for libcuda.so.1 and the runtime above it. No kernel runs: each is said to take 20 us,
 * and each copy or fill 5 us. Device memory cannot be read, so that a tool which tries crashes. */
#include "stand_in.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    KERNEL_NS = 20000,
    COPY_NS = 5000,
    HEAP_SIZE = 1 << 26,
    DEFAULT_STREAM = 7,
    MAX = 16
};

struct stand_in_hooks stand_in_hooks;

struct launch {
    const void *function;
    dim3 grid, block;
};

static struct {
    const void *function;
    const char *name;
} kernels[MAX];
static size_t kernel_count;
static struct launch configured, captured[MAX];
static size_t captured_count;
static bool capturing;
static char *heap, managed[4096];
static size_t heap_used;
static uint32_t correlation;
static uint64_t device_free_at;

CUresult cuInit(unsigned flags)
{
    (void)flags;
    if (heap)
        return CUDA_SUCCESS;
    heap = mmap(NULL, HEAP_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *tool = path ? dlopen(path, RTLD_NOW) : NULL;
    if (tool)
        ((int (*)(void))dlsym(tool, "InitializeInjection"))();
    return CUDA_SUCCESS;
}

static void tell(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name,
                 CUpti_ApiCallbackSite site)
{
    cuInit(0);
    correlation += site == CUPTI_API_ENTER;
    CUpti_CallbackData data = {
        .callbackSite = site, .functionName = name, .correlationId = correlation};
    if (stand_in_hooks.call)
        stand_in_hooks.call(domain, id, &data);
}

#define RUNTIME(name, version, site)                                                               \
    tell(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_##name##_##version, #name,          \
         CUPTI_API_##site)
#define DRIVER(name, site)                                                                         \
    tell(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name, #name, CUPTI_API_##site)

static void emit(const void *record, size_t size)
{
    if (stand_in_hooks.record)
        stand_in_hooks.record(record, size);
}

/* The device does one thing at a time. Returns the start. */
static uint64_t occupy(uint64_t ns)
{
    uint64_t now = stand_in_hooks.clock ? stand_in_hooks.clock() : 0;
    device_free_at = (now > device_free_at ? now : device_free_at) + ns;
    return device_free_at - ns;
}

static void run(struct launch launch)
{
    uint64_t start = occupy(KERNEL_NS);
    CUpti_ActivityKernel9 record = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                    .start = start,
                                    .end = start + KERNEL_NS,
                                    .streamId = DEFAULT_STREAM,
                                    .correlationId = correlation,
                                    .gridX = launch.grid.x,
                                    .gridY = launch.grid.y,
                                    .gridZ = launch.grid.z,
                                    .blockX = launch.block.x,
                                    .blockY = launch.block.y,
                                    .blockZ = launch.block.z,
                                    .name = "unregistered"};
    for (size_t i = 0; i < kernel_count; i++) {
        if (kernels[i].function == launch.function)
            record.name = kernels[i].name;
    }
    emit(&record, sizeof record);
}

CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr)
{
    DRIVER(cuPointerGetAttributes, ENTER);
    bool ours = ptr - (uintptr_t)heap < HEAP_SIZE || ptr - (uintptr_t)managed < sizeof managed;
    if (numAttributes == 1 && *attributes == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        *(unsigned *)*data = ours ? CU_MEMORYTYPE_DEVICE : 0;
    DRIVER(cuPointerGetAttributes, EXIT);
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    DRIVER(cuCtxSynchronize, ENTER);
    if (stand_in_hooks.wait) {
        stand_in_hooks.is_locked = true;
        stand_in_hooks.wait();
        stand_in_hooks.is_locked = false;
    }
    DRIVER(cuCtxSynchronize, EXIT);
    return CUDA_SUCCESS;
}

cudaError_t cudaDeviceSynchronize(void)
{
    RUNTIME(cudaDeviceSynchronize, v3020, ENTER);
    cuCtxSynchronize();
    RUNTIME(cudaDeviceSynchronize, v3020, EXIT);
    return cudaSuccess;
}

static void emit_memory(CUpti_ActivityMemoryOperationType operation, void *address, size_t bytes)
{
    CUpti_ActivityMemory3 record = {.kind = CUPTI_ACTIVITY_KIND_MEMORY2,
                                    .memoryOperationType = operation,
                                    .timestamp = stand_in_hooks.clock ? stand_in_hooks.clock() : 0,
                                    .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                    .correlationId = correlation,
                                    .address = (uintptr_t)address,
                                    .bytes = bytes};
    emit(&record, sizeof record);
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    RUNTIME(cudaMalloc, v3020, ENTER);
    *devPtr = heap + heap_used;
    heap_used += size;
    emit_memory(CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION, *devPtr, size);
    RUNTIME(cudaMalloc, v3020, EXIT);
    return cudaSuccess;
}

cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags)
{
    (void)size, (void)flags;
    *devPtr = managed;
    return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr)
{
    RUNTIME(cudaFree, v3020, ENTER);
    emit_memory(CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE, devPtr, 0);
    RUNTIME(cudaFree, v3020, EXIT);
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    (void)dst, (void)src;
    RUNTIME(cudaMemcpy, v3020, ENTER);
    DRIVER(cuMemcpy_v2, ENTER);
    uint64_t start = occupy(COPY_NS);
    CUpti_ActivityMemcpy5 record = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                    .copyKind = kind == cudaMemcpyHostToDevice
                                                    ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD
                                                    : CUPTI_ACTIVITY_MEMCPY_KIND_DTOH,
                                    .bytes = count,
                                    .start = start,
                                    .end = start + COPY_NS,
                                    .streamId = DEFAULT_STREAM,
                                    .correlationId = correlation};
    emit(&record, sizeof record);
    DRIVER(cuMemcpy_v2, EXIT);
    RUNTIME(cudaMemcpy, v3020, EXIT);
    return cudaSuccess;
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count)
{
    (void)devPtr, (void)value;
    RUNTIME(cudaMemset, v3020, ENTER);
    uint64_t start = occupy(COPY_NS);
    CUpti_ActivityMemset4 record = {.kind = CUPTI_ACTIVITY_KIND_MEMSET,
                                    .bytes = count,
                                    .start = start,
                                    .end = start + COPY_NS,
                                    .streamId = DEFAULT_STREAM,
                                    .correlationId = correlation};
    emit(&record, sizeof record);
    RUNTIME(cudaMemset, v3020, EXIT);
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream)
{
    (void)args, (void)sharedMem, (void)stream;
    RUNTIME(cudaLaunchKernel, v7000, ENTER);
    DRIVER(cuLaunchKernel, ENTER);
    if (capturing)
        captured[captured_count++] = (struct launch){func, gridDim, blockDim};
    else
        run((struct launch){func, gridDim, blockDim});
    DRIVER(cuLaunchKernel, EXIT);
    RUNTIME(cudaLaunchKernel, v7000, EXIT);
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    (void)graphExec, (void)stream;
    RUNTIME(cudaGraphLaunch, v10000, ENTER);
    for (size_t i = 0; i < captured_count; i++)
        run(captured[i]);
    RUNTIME(cudaGraphLaunch, v10000, EXIT);
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    (void)stream, (void)mode;
    capturing = true;
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
    (void)stream, (void)pGraph;
    capturing = false;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                 unsigned long long flags)
{
    (void)pGraphExec, (void)graph, (void)flags;
    return cudaSuccess;
}

const char *cudaGetErrorName(cudaError_t error)
{
    return error ? "an error" : "cudaSuccess";
}

/* The rest is what nvcc's own code calls. */

void __cudaRegisterFunction(void *binary, const void *function, char *device_function,
                            const char *name)
{
    (void)binary, (void)device_function;
    kernels[kernel_count].function = function;
    kernels[kernel_count++].name = name;
}

int __cudaPushCallConfiguration(dim3 grid, dim3 block)
{
    configured = (struct launch){NULL, grid, block};
    return 0;
}

int __cudaPopCallConfiguration(dim3 *grid, dim3 *block)
{
    *grid = configured.grid;
    *block = configured.block;
    return 0;
}

int __cudaGetKernel(const void **kernel, const void *function)
{
    *kernel = function;
    return 0;
}

static void *nothing(void)
{
    return NULL;
}

__typeof__(cudaLaunchKernel) __cudaLaunchKernel __attribute__((alias("cudaLaunchKernel")));
void *__cudaRegisterFatBinary(void) __attribute__((alias("nothing")));
void *__cudaRegisterFatBinaryEnd(void) __attribute__((alias("nothing")));
void *__cudaUnregisterFatBinary(void) __attribute__((alias("nothing")));
void *__cudaInitModule(void) __attribute__((alias("nothing")));
