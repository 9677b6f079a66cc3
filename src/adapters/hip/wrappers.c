/* The calls of HIP's runtime that launch, copy, allocate or wait. The compiler checks each against
 * HIP's header. Those that end in _spt serve programs with a default stream for each thread. */
#include "adapters/hip/work.h"
#include "adapters/inject/interpose.h"
#include "runtime/store.h"

#define __HIP_PLATFORM_AMD__
#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#pragma GCC visibility pop

static void copy(hipMemcpyKind kind, uint64_t bytes)
{
    static const enum sonde_work_type types[] = {[hipMemcpyHostToHost] = SONDE_WORK_ON_HOST,
                                                 [hipMemcpyHostToDevice] = SONDE_WORK_TO_DEVICE,
                                                 [hipMemcpyDeviceToHost] = SONDE_WORK_TO_HOST,
                                                 [hipMemcpyDeviceToDevice] = SONDE_WORK_ON_DEVICE};
    sonde_hip_move((unsigned)kind < SONDE_COUNT_OF(types) ? types[kind] : SONDE_WORK_COPY, bytes);
}

static void launch(const void *kernel, dim3 grid, dim3 block)
{
    sonde_hip_launch(
        kernel, (struct sonde_geometry){{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}});
}

/* Before the call, since another thread may be given the address as soon as it is free. */
static void *freed(void *address)
{
    sonde_hip_free(address);
    return address;
}

static void explain(hipError_t result)
{
    if (result != hipErrorNoDevice)
        return;
    enum sonde_guard guard = sonde_guard_enter();
    sonde_store_note("HIP found no device, so only its calls were measured");
    sonde_guard_set(guard);
}

static void name_function(hipFunction_t function, const char *name)
{
    sonde_hip_name(function, sonde_device_named(name)->name);
}

typedef void register_function(void *modules, const void *kernel, char *device_function,
                               const char *name, unsigned thread_limit, void *thread, void *block,
                               void *block_size, void *grid_size, int *warp_size);
SONDE_EXPORT register_function __hipRegisterFunction;

/* The compiler's code calls this for each kernel when a binary is loaded. */
void __hipRegisterFunction(void *modules, const void *kernel, char *device_function,
                           const char *name, unsigned thread_limit, void *thread, void *block,
                           void *block_size, void *grid_size, int *warp_size)
{
    static struct sonde_interposed self = {.region.name = "__hipRegisterFunction"};
    register_function *next = (register_function *)sonde_interposed_next(&self, SONDE_CALLER());
    if (self.measured)
        sonde_hip_name(kernel, name);
    if (next)
        next(modules, kernel, device_function, name, thread_limit, thread, block, block_size,
             grid_size, warp_size);
}

#define WRAP(name, call_class, parameters, arguments, effect, always)                              \
    SONDE_INTERPOSE(hipError_t, hipErrorNotInitialized, name, call_class, parameters, arguments,   \
                    effect, explain(result);                                                       \
                    always)
#define CALL(name, parameters, arguments, effect)                                                  \
    WRAP(name, SONDE_CLASS_OTHER, parameters, arguments, effect, )
#define WAIT(name, parameters, arguments, effect)                                                  \
    WRAP(name, SONDE_CLASS_WAIT, parameters, arguments, effect, )
#define TRACK(name, parameters, arguments, step)                                                   \
    WRAP(name, SONDE_CLASS_OTHER, parameters, arguments, , if (!result)(step))
#define WITH_SPT(wrap, name, ...) wrap(name, __VA_ARGS__) wrap(name##_spt, __VA_ARGS__)

/* NOLINTBEGIN(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)
 */
/* clang-format off */
#define STREAM hipStream_t stream
#define KIND hipMemcpyKind kind
#define BYTES void *to, const void *in, size_t bytes
#define ROWS void *to, size_t to_pitch, const void *in, size_t pitch, size_t width, size_t height
#define KERNEL const void *kernel, dim3 grid, dim3 block, void **values
#define FILL(bytes) sonde_hip_move(SONDE_WORK_FILL, bytes)

WITH_SPT(CALL, hipLaunchKernel, (KERNEL, size_t shared, STREAM),
         (kernel, grid, block, values, shared, stream), launch(kernel, grid, block))
WITH_SPT(CALL, hipLaunchCooperativeKernel, (KERNEL, unsigned shared, STREAM),
         (kernel, grid, block, values, shared, stream), launch(kernel, grid, block))
CALL(hipExtLaunchKernel, (KERNEL, size_t shared, STREAM, hipEvent_t start, hipEvent_t stop, int flags),
     (kernel, grid, block, values, shared, stream, start, stop, flags), launch(kernel, grid, block))
CALL(hipModuleLaunchKernel,
     (hipFunction_t kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
      unsigned bz, unsigned shared, STREAM, void **values, void **extra),
     (kernel, gx, gy, gz, bx, by, bz, shared, stream, values, extra),
     launch(kernel, (dim3){gx, gy, gz}, (dim3){bx, by, bz}))
WITH_SPT(CALL, hipGraphLaunch, (hipGraphExec_t graph, STREAM), (graph, stream), )
TRACK(hipModuleGetFunction, (hipFunction_t *kernel, hipModule_t module, const char *text),
      (kernel, module, text), name_function(*kernel, text))
WITH_SPT(TRACK, hipStreamBeginCapture, (STREAM, hipStreamCaptureMode mode), (stream, mode),
         sonde_hip_set_capturing(true))
WITH_SPT(WRAP, hipStreamEndCapture, SONDE_CLASS_OTHER, (STREAM, hipGraph_t *graph),
         (stream, graph), , sonde_hip_set_capturing(false))

WITH_SPT(WAIT, hipMemcpy, (BYTES, KIND), (to, in, bytes, kind), copy(kind, bytes))
WITH_SPT(CALL, hipMemcpyAsync, (BYTES, KIND, STREAM), (to, in, bytes, kind, stream),
         copy(kind, bytes))
WAIT(hipMemcpyWithStream, (BYTES, KIND, STREAM), (to, in, bytes, kind, stream), copy(kind, bytes))
WITH_SPT(WAIT, hipMemcpy2D, (ROWS, KIND), (to, to_pitch, in, pitch, width, height, kind),
         copy(kind, width * height))
WITH_SPT(CALL, hipMemcpy2DAsync, (ROWS, KIND, STREAM), (to, to_pitch, in, pitch, width, height, kind, stream),
     copy(kind, width * height))
WAIT(hipMemcpyHtoD, (void *to, void *in, size_t bytes), (to, in, bytes),
     copy(hipMemcpyHostToDevice, bytes))
WAIT(hipMemcpyDtoH, (void *to, void *in, size_t bytes), (to, in, bytes),
     copy(hipMemcpyDeviceToHost, bytes))
WAIT(hipMemcpyDtoD, (void *to, void *in, size_t bytes), (to, in, bytes),
     copy(hipMemcpyDeviceToDevice, bytes))
CALL(hipMemcpyHtoDAsync, (void *to, void *in, size_t bytes, STREAM), (to, in, bytes, stream),
     copy(hipMemcpyHostToDevice, bytes))
CALL(hipMemcpyDtoHAsync, (void *to, void *in, size_t bytes, STREAM), (to, in, bytes, stream),
     copy(hipMemcpyDeviceToHost, bytes))
CALL(hipMemcpyDtoDAsync, (void *to, void *in, size_t bytes, STREAM), (to, in, bytes, stream),
     copy(hipMemcpyDeviceToDevice, bytes))
WAIT(hipMemcpyPeer, (void *to, int to_device, const void *in, int device, size_t bytes),
     (to, to_device, in, device, bytes), sonde_hip_move(SONDE_WORK_TO_PEER, bytes))
CALL(hipMemcpyPeerAsync, (void *to, int to_device, const void *in, int device, size_t bytes, STREAM),
     (to, to_device, in, device, bytes, stream), sonde_hip_move(SONDE_WORK_TO_PEER, bytes))
WITH_SPT(WAIT, hipMemcpyToSymbol, (const void *to, const void *in, size_t bytes, size_t offset, KIND),
         (to, in, bytes, offset, kind), copy(kind, bytes))
WITH_SPT(CALL, hipMemcpyToSymbolAsync,
     (const void *to, const void *in, size_t bytes, size_t offset, KIND, STREAM),
     (to, in, bytes, offset, kind, stream), copy(kind, bytes))
WITH_SPT(WAIT, hipMemcpyFromSymbol, (BYTES, size_t offset, KIND), (to, in, bytes, offset, kind),
         copy(kind, bytes))
WITH_SPT(CALL, hipMemcpyFromSymbolAsync, (BYTES, size_t offset, KIND, STREAM),
     (to, in, bytes, offset, kind, stream), copy(kind, bytes))
WITH_SPT(CALL, hipMemset, (void *to, int value, size_t bytes), (to, value, bytes), FILL(bytes))
WITH_SPT(CALL, hipMemsetAsync, (void *to, int value, size_t bytes, STREAM), (to, value, bytes, stream),
     FILL(bytes))

CALL(hipMalloc, (void **address, size_t bytes), (address, bytes),
     sonde_hip_allocate("device", *address, bytes))
CALL(hipMallocAsync, (void **address, size_t bytes, STREAM), (address, bytes, stream),
     sonde_hip_allocate("device", *address, bytes))
CALL(hipMallocPitch, (void **address, size_t *pitch, size_t width, size_t height),
     (address, pitch, width, height), sonde_hip_allocate("device", *address, *pitch * height))
CALL(hipMallocManaged, (void **address, size_t bytes, unsigned flags), (address, bytes, flags),
     sonde_hip_allocate("managed", *address, bytes))
CALL(hipHostMalloc, (void **address, size_t bytes, unsigned flags), (address, bytes, flags),
     sonde_hip_allocate("pinned", *address, bytes))
CALL(hipFree, (void *address), (freed(address)), )
CALL(hipFreeAsync, (void *address, STREAM), (freed(address), stream), )
CALL(hipHostFree, (void *address), (freed(address)), )

WAIT(hipDeviceSynchronize, (void), (), )
WITH_SPT(WAIT, hipStreamSynchronize, (STREAM), (stream), )
WAIT(hipEventSynchronize, (hipEvent_t event), (event), )
WITH_SPT(CALL, hipStreamWaitEvent, (STREAM, hipEvent_t event, unsigned flags),
         (stream, event, flags), )
WITH_SPT(CALL, hipEventRecord, (hipEvent_t event, STREAM), (event, stream), )
CALL(hipInit, (unsigned flags), (flags), )
CALL(hipGetDeviceCount, (int *count), (count), )
CALL(hipSetDevice, (int device), (device), )
CALL(hipDeviceReset, (void), (), )
CALL(hipStreamCreate, (hipStream_t *stream), (stream), )
CALL(hipStreamCreateWithFlags, (hipStream_t *stream, unsigned flags), (stream, flags), )
CALL(hipStreamDestroy, (STREAM), (stream), )
/* clang-format on */
/* NOLINTEND(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)
 */
