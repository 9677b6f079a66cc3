/* What hipcc makes of a small program. With -DPROBE it only looks for a device. */
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <stdio.h>

#ifdef PROBE
int main(void)
{
    int count = 0;
    void *data = NULL;
    printf("%d\n", hipGetDeviceCount(&count));
    printf("%d\n", hipMalloc(&data, 4096));
}
#else
void __hipRegisterFunction(void *, const void *, char *, const char *, unsigned, void *, void *,
                           void *, void *, int *);
hipError_t hipStreamBeginCapture_spt(hipStream_t stream, hipStreamCaptureMode mode);
hipError_t hipStreamEndCapture_spt(hipStream_t stream, hipGraph_t *graph);
int roctxRangePushA(const char *message);
int roctxRangePop(void);
uint64_t roctxRangeStartA(const char *message);
void roctxRangeStop(uint64_t id);

static const char kernel;

static void launch(void)
{
    hipLaunchKernel(&kernel, (dim3){4, 2, 1}, (dim3){64, 1, 1}, NULL, 48, (hipStream_t)16);
}

int main(void)
{
    void *data = NULL;
    __hipRegisterFunction(NULL, &kernel, NULL, "_Z4axpyPf", 0, NULL, NULL, NULL, NULL, NULL);
    uint64_t whole = roctxRangeStartA("whole");
    for (int step = 0; step < 2; step++) {
        roctxRangePushA("step");
        hipMalloc(&data, 4096);
        hipMemset(data, 0, 512);
        hipMemcpy(data, NULL, 4096, hipMemcpyHostToDevice);
        launch();
        hipMemcpy2DAsync(NULL, 100, data, 100, 30, 10, hipMemcpyDeviceToHost, NULL);
        hipDeviceSynchronize();
        hipFree(data);
        roctxRangePop();
    }
    printf("%d\n", hipMemcpy(data, NULL, 2000000, hipMemcpyHostToDevice));
    hipStreamBeginCapture(NULL, hipStreamCaptureModeGlobal);
    launch();
    hipStreamEndCapture(NULL, NULL);
    hipStreamBeginCapture_spt(NULL, hipStreamCaptureModeGlobal);
    launch();
    hipStreamEndCapture_spt(NULL, NULL);
    roctxRangeStop(whole);
}
#endif
