/* Stands in for HIP's runtime and ROCTx. It prints what a launch gets, and refuses huge copies. */
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <stdio.h>

static uintptr_t next = 4096;
void (*while_freeing)(void); /* the program's */

hipError_t hipMalloc(void **ptr, size_t size)
{
    *ptr = (void *)next;
    next += size;
    return hipSuccess;
}

hipError_t hipFree(void *ptr)
{
    next = (uintptr_t)ptr;
    if (while_freeing)
        while_freeing();
    return hipSuccess;
}

hipError_t hipMemcpy(void *dst, const void *src, size_t sizeBytes, hipMemcpyKind kind)
{
    return sizeBytes > 1000000 ? hipErrorInvalidValue : hipSuccess;
}

hipError_t hipLaunchKernel(const void *function_address, dim3 numBlocks, dim3 dimBlocks,
                           void **args, size_t sharedMemBytes, hipStream_t stream)
{
    printf("%u %u %zu %p\n", numBlocks.y, dimBlocks.x, sharedMemBytes, (void *)stream);
    return hipSuccess;
}

static int succeed(void)
{
    return 0;
}

#define SUCCEEDS(name) __typeof__(name) name __attribute__((alias("succeed")))
SUCCEEDS(hipMemset);
SUCCEEDS(hipMemcpy2DAsync);
SUCCEEDS(hipDeviceSynchronize);
SUCCEEDS(hipStreamBeginCapture);
SUCCEEDS(hipStreamEndCapture);
SUCCEEDS(hipGetDeviceCount);
int hipStreamBeginCapture_spt(void) __attribute__((alias("succeed")));
int hipStreamEndCapture_spt(void) __attribute__((alias("succeed")));
int __hipRegisterFunction(void) __attribute__((alias("succeed")));
int roctxRangePushA(void) __attribute__((alias("succeed")));
int roctxRangePop(void) __attribute__((alias("succeed")));
int roctxRangeStartA(void) __attribute__((alias("succeed")));
int roctxRangeStop(void) __attribute__((alias("succeed")));
