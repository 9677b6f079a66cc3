/* Sets up the first device and two kernels. With LATE, libOpenCL is opened by dlopen. */
#ifndef COMMON_H
#define COMMON_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef LATE
static inline void *find(const char *name)
{
    return dlsym(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL), name);
}
#define CL(name) ((__typeof__(&cl##name))find("cl" #name))
#else
#define CL(name) cl##name
#endif

#define CHECK(status) check(status, __LINE__)

enum {
    ITEMS = 64
};

static cl_device_id device;
static cl_context context;
static cl_kernel add, churn;
static cl_mem buffer; /* of 1024 ints */

static inline void check(cl_int status, int line)
{
    if (status != CL_SUCCESS) {
        printf("error %d in line %d\n", status, line);
        exit(3);
    }
}

static inline void set_up(void)
{
    static const char *source =
        "kernel void add(global int *a) { a[get_global_id(0)] += 1; }\n"
        "kernel void churn(global volatile int *a) { for (int i = 0; i < 20000; i++) a[1000]; }\n";
    cl_platform_id platform;
    cl_int status = CL(GetPlatformIDs)(1, &platform, NULL);
    if (status != CL_SUCCESS) {
        printf("no platform: %d\n", status);
        exit(0);
    }
    CHECK(CL(GetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = CL(CreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = CL(CreateProgramWithSource)(context, 1, &source, NULL, NULL);
    CHECK(CL(BuildProgram)(program, 0, NULL, NULL, NULL, NULL));
    add = CL(CreateKernel)(program, "add", NULL);
    churn = CL(CreateKernel)(program, "churn", NULL);
    buffer = CL(CreateBuffer)(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);
    CHECK(CL(SetKernelArg)(add, 0, sizeof(void *), (void *)&buffer));
    CHECK(CL(SetKernelArg)(churn, 0, sizeof(void *), (void *)&buffer));
}

/* `after` and `event` may be NULL. */
static inline void launch(cl_command_queue queue, cl_kernel kernel, cl_event after, cl_event *event)
{
    size_t global = ITEMS;
    size_t local = 8;
    CHECK(CL(EnqueueNDRangeKernel)(queue, kernel, 1, NULL, &global, &local, after != NULL,
                                   after ? &after : NULL, event));
}

#endif
