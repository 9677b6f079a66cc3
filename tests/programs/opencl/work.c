/* Known kernels, transfers and allocations. It prints all that a program can ask about its queues
 * and events, and on standard error the time of its profiled kernels. */
#include "common.h"

#define STEP __attribute__((noinline, noclone)) static void

static int data[2048];

STEP transfer(cl_command_queue queue)
{
    size_t origin[3] = {0};
    size_t extent[3] = {16, 4, 2};
    int zero = 0;
    cl_mem other = CL(CreateBuffer)(context, CL_MEM_COPY_HOST_PTR, 8192, data, NULL);
    CHECK(CL(EnqueueWriteBuffer)(queue, buffer, CL_FALSE, 0, 4096, data, 0, NULL, NULL));
    CHECK(CL(EnqueueWriteBufferRect)(queue, other, CL_TRUE, origin, origin, extent, 0, 0, 0, 0,
                                     data, 0, NULL, NULL));
    CHECK(CL(EnqueueFillBuffer)(queue, other, &zero, sizeof zero, 0, 2048, 0, NULL, NULL));
    CHECK(CL(EnqueueCopyBuffer)(queue, buffer, other, 0, 0, 512, 0, NULL, NULL));
    void *view = CL(EnqueueMapBuffer)(queue, other, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, 0);
    CHECK(CL(EnqueueUnmapMemObject)(queue, other, view, 0, NULL, NULL));
    view = CL(EnqueueMapBuffer)(queue, other, CL_TRUE, CL_MAP_WRITE, 0, 32, 0, NULL, NULL, 0);
    CHECK(CL(EnqueueUnmapMemObject)(queue, other, view, 0, NULL, NULL));
    view = CL(EnqueueMapBuffer)(queue, other, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, 16, 0,
                                NULL, NULL, 0);
    CHECK(CL(EnqueueUnmapMemObject)(queue, other, view, 0, NULL, NULL));
    printf("beyond the end: %d\n",
           CL(EnqueueReadBuffer)(queue, buffer, CL_TRUE, 4000, 4096, data, 0, NULL, NULL));
    CHECK(CL(Finish)(queue));
    CHECK(CL(ReleaseMemObject)(other));
}

STEP picture(cl_command_queue queue)
{
    cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    size_t origin[3] = {0};
    size_t extent[3] = {5, 3, 1};
    cl_mem image = CL(CreateImage)(context, CL_MEM_READ_WRITE, &format, &shape, NULL, NULL);
    CHECK(CL(EnqueueWriteImage)(queue, image, CL_TRUE, origin, extent, 0, 0, data, 0, NULL, NULL));
    CHECK(CL(ReleaseMemObject)(image));
    for (int i = 0; i < 3; i++)
        CL(SVMFree)(context, CL(SVMAlloc)(context, CL_MEM_READ_WRITE, 1000, 0));
}

STEP solve(cl_command_queue queue)
{
    for (int i = 0; i < 100; i++)
        launch(queue, add, NULL, NULL);
    CHECK(CL(EnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, 256, data, 0, NULL, NULL));
    printf("sum %d\n", data[ITEMS - 1]);
}

STEP show_queue(cl_command_queue queue)
{
    cl_queue_properties list[8] = {0};
    cl_command_queue_properties flags;
    size_t size;
    CHECK(CL(GetCommandQueueInfo)(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    CHECK(CL(GetCommandQueueInfo)(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size));
    printf("queue %lu, list of %zu: %lu %lu\n", flags, size, list[0], list[1]);
}

/* The kernel cannot start until the program lets it, so a wait of sonde's would never end. */
STEP hold_back(cl_command_queue queue)
{
    cl_event gate = CL(CreateUserEvent)(context, NULL);
    cl_event event;
    cl_uint references;
    cl_ulong start = 7;
    launch(queue, add, gate, &event);
    for (int i = 0; i < 39; i++)
        launch(queue, add, event, NULL);
    CHECK(CL(GetEventInfo)(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL));
    CHECK(CL(SetUserEventStatus)(gate, CL_COMPLETE));
    CHECK(CL(Finish)(queue));
    cl_int status =
        CL(GetEventProfilingInfo)(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    printf("%u references, profiling %d, %lu\n", references, status, start);
    CHECK(CL(ReleaseEvent)(event));
    CHECK(CL(ReleaseEvent)(gate));
}

STEP profile(cl_command_queue queue)
{
    cl_event events[5];
    cl_ulong total = 0;
    for (int i = 0; i < 5; i++)
        launch(queue, churn, NULL, &events[i]);
    CHECK(CL(WaitForEvents)(5, events));
    for (int i = 0; i < 5; i++) {
        cl_ulong start;
        cl_ulong end;
        CHECK(CL(GetEventProfilingInfo)(events[i], CL_PROFILING_COMMAND_START, 8, &start, NULL));
        CHECK(CL(GetEventProfilingInfo)(events[i], CL_PROFILING_COMMAND_END, 8, &end, NULL));
        CHECK(CL(ReleaseEvent)(events[i]));
        total += end - start;
    }
    fprintf(stderr, "churn_ns %lu\n", total);
}

int main(void)
{
    set_up();
    cl_queue_properties unordered[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                       0};
    cl_command_queue queues[] = {
        CL(CreateCommandQueueWithProperties)(context, device, NULL, NULL),
        CL(CreateCommandQueueWithProperties)(context, device, unordered, NULL),
        CL(CreateCommandQueue)(context, device, CL_QUEUE_PROFILING_ENABLE, NULL),
        CL(CreateCommandQueue)(context, device, 0, NULL)};
    for (int i = 0; i < 4; i++)
        show_queue(queues[i]);
    cl_int status;
    CL(CreateCommandQueue)(context, device, 1 << 20, &status);
    printf("a queue with unknown properties: %d\n", status);
    transfer(queues[0]);
    picture(queues[3]);
    solve(queues[0]);
    hold_back(queues[1]);
    profile(queues[2]);
    for (int i = 0; i < 4; i++)
        CHECK(CL(ReleaseCommandQueue)(queues[i]));
    return 0;
}
