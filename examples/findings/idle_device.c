/* The device clears a buffer in an instant, and then waits while the host prepares the next. */
#define CL_TARGET_OPENCL_VERSION 200
#include "clock.h"

#include <CL/cl.h>
#include <stdio.h>

enum {
    BYTES = 1 << 20
};

static void prepare_input(void)
{
    COMPUTE(0.2); /* the fault */
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
        fputs("There is no OpenCL device.\n", stderr);
        return 1;
    }
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, NULL, NULL);
    for (int step = 0; step < 3; step++) {
        prepare_input();
        clEnqueueFillBuffer(queue, buffer, &step, sizeof step, 0, BYTES, 0, NULL, NULL);
        clFinish(queue);
    }
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
