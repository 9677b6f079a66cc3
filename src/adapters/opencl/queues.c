#include "adapters/opencl/module.h"
#include "base/arena.h"
#include "base/lock.h"

#include <string.h>

enum {
    MAX_PROPERTIES = 32 /* words in a list; a queue with more is left as it is */
};

/* What the program asked for, where sonde has added profiling. */
struct disguise {
    bool is_worn;
    size_t property_count; /* with the closing 0; none if there was no list */
    cl_queue_properties properties[MAX_PROPERTIES];
};

/* One for each handle: a queue takes over from one that had its address before. */
struct queue {
    uint32_t stream;
    struct disguise disguise;
    struct sonde_opencl_backlog backlog;
};

static struct queues {
    struct sonde_lock lock;
    struct sonde_map by_handle;
    struct sonde_arena arena;
} queues;

static struct queue *find(cl_command_queue handle)
{
    sonde_lock(&queues.lock);
    struct queue *queue = (void *)sonde_map_get(&queues.by_handle, (uintptr_t)handle, 0);
    sonde_unlock(&queues.lock);
    return queue;
}

static struct queue *adopt(cl_command_queue handle, const struct disguise *disguise)
{
    cl_device_id device = NULL;
    cl_command_queue_properties flags = 0;
    sonde_opencl_driver.queue_info(handle, CL_QUEUE_DEVICE, sizeof(void *), (void *)&device, NULL);
    sonde_opencl_driver.queue_info(handle, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL);
    uint32_t number = 0;
    uint32_t owner = sonde_opencl_device(device, &number);
    uint32_t stream = sonde_device_stream(owner, number);

    sonde_lock(&queues.lock);
    struct queue *queue = (void *)sonde_map_get(&queues.by_handle, (uintptr_t)handle, 0);
    if (!queue && (queue = sonde_arena_alloc(&queues.arena, sizeof *queue)))
        sonde_map_put(&queues.by_handle, (uintptr_t)handle, 0, (uintptr_t)queue);
    if (queue) {
        queue->stream = stream;
        queue->disguise = *disguise;
        queue->backlog.out_of_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    }
    sonde_unlock(&queues.lock);
    sonde_opencl_forget_handles();
    return queue;
}

struct sonde_opencl_queue sonde_opencl_queue_of(cl_command_queue queue)
{
    struct queue *known = find(queue);
    if (!known) /* an extension has made it */
        known = adopt(queue, &(struct disguise){0});
    return known ? (struct sonde_opencl_queue){known->stream, &known->backlog}
                 : (struct sonde_opencl_queue){0};
}

/* Tries `properties` in place of the program's. If the driver refuses, the program gets the answer
 * to its own request. */
static uintptr_t create(struct sonde_opencl_call *call, uintptr_t properties,
                        struct disguise *disguise)
{
    uintptr_t asked = call->arguments[2];
    if (disguise->is_worn)
        call->arguments[2] = properties;
    uintptr_t queue = sonde_opencl_pass(call);
    if (!queue && disguise->is_worn) {
        call->arguments[2] = asked;
        disguise->is_worn = false;
        queue = sonde_opencl_repeat(call);
    }
    if (queue)
        adopt((cl_command_queue)queue, disguise);
    return queue;
}

static bool wants_profiling(cl_command_queue_properties flags)
{
    return !(flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
}

uintptr_t sonde_opencl_create_queue(struct sonde_opencl_call *call)
{
    struct disguise disguise = {.is_worn = wants_profiling(call->arguments[2])};
    return create(call, call->arguments[2] | CL_QUEUE_PROFILING_ENABLE, &disguise);
}

uintptr_t sonde_opencl_create_queue_with_properties(struct sonde_opencl_call *call)
{
    const cl_queue_properties *asked = (const cl_queue_properties *)call->arguments[2];
    struct disguise disguise = {0};
    size_t count = 0;
    while (asked && count < MAX_PROPERTIES && asked[count])
        count += 2;
    if (count >= MAX_PROPERTIES)
        return create(call, 0, &disguise);

    cl_queue_properties list[MAX_PROPERTIES + 2] = {0};
    for (size_t i = 0; i < count; i++)
        list[i] = disguise.properties[i] = asked[i];
    size_t at = 0;
    while (at < count && list[at] != CL_QUEUE_PROPERTIES)
        at += 2;
    disguise.is_worn = wants_profiling(list[at + 1]);
    disguise.property_count = asked ? count + 1 : 0;
    list[at] = CL_QUEUE_PROPERTIES;
    list[at + 1] |= CL_QUEUE_PROFILING_ENABLE;
    return create(call, (uintptr_t)list, &disguise);
}

static const struct disguise *disguise_of(cl_command_queue handle)
{
    const struct queue *queue = find(handle);
    return queue && queue->disguise.is_worn ? &queue->disguise : NULL;
}

/* The driver is still asked, for nothing, so that its errors reach the program. */
static uintptr_t get_property_list(struct sonde_opencl_call *call, const struct disguise *disguise)
{
    size_t room = call->arguments[2];
    void *answer = (void *)call->arguments[3];
    size_t *answer_size = (size_t *)call->arguments[4];
    size_t size = 0;
    call->arguments[2] = call->arguments[3] = 0;
    call->arguments[4] = (uintptr_t)&size;
    uintptr_t result = sonde_opencl_pass(call);
    if ((cl_int)result != CL_SUCCESS)
        return result;
    size = disguise->property_count * sizeof *disguise->properties;
    if (answer && room < size)
        return (uintptr_t)CL_INVALID_VALUE;
    if (answer)
        memcpy(answer, disguise->properties, size);
    if (answer_size)
        *answer_size = size;
    return result;
}

uintptr_t sonde_opencl_get_queue_info(struct sonde_opencl_call *call)
{
    const struct disguise *disguise = disguise_of((cl_command_queue)call->arguments[0]);
    cl_uint question = (cl_uint)call->arguments[1];
    if (question == CL_QUEUE_REFERENCE_COUNT)
        sonde_opencl_collect();
    if (disguise && question == CL_QUEUE_PROPERTIES_ARRAY)
        return get_property_list(call, disguise);
    cl_command_queue_properties *flags = (cl_command_queue_properties *)call->arguments[3];
    uintptr_t result = sonde_opencl_pass(call);
    if (disguise && question == CL_QUEUE_PROPERTIES && (cl_int)result == CL_SUCCESS && flags)
        *flags &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    return result;
}

uintptr_t sonde_opencl_get_profiling_info(struct sonde_opencl_call *call)
{
    cl_command_queue queue = NULL;
    sonde_opencl_driver.event_info((cl_event)call->arguments[0], CL_EVENT_COMMAND_QUEUE,
                                   sizeof(void *), (void *)&queue, NULL);
    if (!disguise_of(queue))
        return sonde_opencl_pass(call);
    size_t size = 0;
    call->arguments[2] = call->arguments[3] = 0;
    call->arguments[4] = (uintptr_t)&size;
    sonde_opencl_pass(call);
    return (uintptr_t)CL_PROFILING_INFO_NOT_AVAILABLE;
}
