/* Enqueues a small OpenCL kernel and waits for it. With an argument, it waits once in a round. */
#define CL_TARGET_OPENCL_VERSION 300

#include "rounds.h"

#include <CL/cl.h>
#include <stdbool.h>

static cl_command_queue queue;
static cl_kernel kernel;
static bool in_batches;

static void check(cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", status);
        exit(1);
    }
}

static int run_round(void)
{
    int launches = in_batches ? 1000 : 200;
    size_t items = 64;
    for (int i = 0; i < launches; i++) {
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
        if (!in_batches || i == launches - 1)
            check(clFinish(queue));
    }
    return launches;
}

int main(int argc, char **argv)
{
    (void)argv;
    in_batches = argc > 1;
    const char *source = "kernel void add(global int *a) { a[get_global_id(0)] += 1; }";
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    kernel = clCreateKernel(program, "add", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);
    check(clSetKernelArg(kernel, 0, sizeof(void *), (void *)&buffer));
    serve_rounds(run_round);
    return 0;
}
