/* Launches kernels, and ends in the way that its argument names. */
#include "common.h"

#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

enum {
    THREADS = 4,
    FLOOD = 66000
};

static cl_command_queue queue;

static void launch_some(int count)
{
    for (int i = 0; i < count; i++)
        launch(queue, add, NULL, NULL);
}

static void *share_queue(void *unused)
{
    for (int i = 0; i < 50; i++) {
        launch_some(10);
        CHECK(clFinish(queue));
    }
    return unused;
}

static void run_threads(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, share_queue, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* Five kernels are launched while recording, and end in a pause. */
static void steer(void)
{
    cl_event gate = clCreateUserEvent(context, NULL);
    MPI_Init(NULL, NULL);
    launch_some(3);
    MPI_Pcontrol(1);
    launch(queue, add, gate, NULL);
    launch_some(4);
    MPI_Pcontrol(0);
    launch_some(7);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(queue));
    MPI_Finalize();
}

static void flood(void)
{
    cl_event gate = clCreateUserEvent(context, NULL);
    launch(queue, add, gate, NULL);
    launch_some(FLOOD - 1);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(queue));
}

/* The allocator soon gives a kernel the address of one with the other name. */
static void reuse_handles(void)
{
    cl_program program;
    CHECK(clGetKernelInfo(add, CL_KERNEL_PROGRAM, sizeof(void *), (void *)&program, NULL));
    for (int i = 0; i < 60; i++) {
        cl_kernel kernel = clCreateKernel(program, i % 3 ? "add" : "churn", NULL);
        CHECK(clSetKernelArg(kernel, 0, sizeof(void *), (void *)&buffer));
        launch(queue, kernel, NULL, NULL);
        CHECK(clFinish(queue));
        CHECK(clReleaseKernel(kernel));
    }
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "";
    set_up();
    queue = clCreateCommandQueue(context, device, 0, NULL);
    if (strcmp(way, "threads") == 0) {
        run_threads();
    } else if (strcmp(way, "steer") == 0) {
        steer();
    } else if (strcmp(way, "reuse") == 0) {
        reuse_handles();
    } else if (strcmp(way, "flood") == 0) {
        flood();
    } else {
        launch_some(20);
        CHECK(clFinish(queue));
        launch(queue, add, clCreateUserEvent(context, NULL), NULL);
        if (strcmp(way, "kill") == 0)
            raise(SIGKILL);
    }
    return 0;
}
