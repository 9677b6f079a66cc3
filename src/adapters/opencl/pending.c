/* Events are looked at, never waited for: after the program has waited, when a queue's backlog is
 * long, and at exit. Callbacks would cost more, and may still be running when the program ends. */
#include "adapters/opencl/module.h"
#include "base/arena.h"
#include "base/lock.h"
#include "runtime/process.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    MAX_COMMANDS = 1 << 16,
    LONG_BACKLOG = 16,
    LOOK_AHEAD = 64 /* unfinished commands to pass over in a queue that is out of order */
};

struct sonde_opencl_command {
    struct sonde_opencl_command *next;
    cl_event event;
    bool is_shared;
    struct sonde_launch launch;
    struct sonde_work work;
};

static struct pending {
    struct sonde_lock lock;
    _Atomic(struct sonde_opencl_backlog *) backlogs; /* only ever added to */
    struct sonde_opencl_command *spare;
    size_t commands; /* made so far */
    struct sonde_arena arena;
    struct sonde_map shared; /* the program's events that sonde has retained */
} pending;

static bool read_time(cl_event event, cl_profiling_info which, uint64_t *ns)
{
    return sonde_opencl_driver.profiling_info(event, which, sizeof *ns, ns, NULL) == CL_SUCCESS;
}

/* False if the command has not ended. One that failed did no work. */
static bool hand_in(struct sonde_opencl_command *command)
{
    cl_event event = command->event;
    struct sonde_work *work = &command->work;
    cl_int status = CL_INVALID_EVENT;
    sonde_opencl_driver.event_info(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                                   NULL);
    if (status != CL_COMPLETE)
        return status < 0;
    if (!read_time(event, CL_PROFILING_COMMAND_START, &work->start_ns) ||
        !read_time(event, CL_PROFILING_COMMAND_END, &work->end_ns))
        work->start_ns = work->end_ns = 0;
    if (sonde_process_options()->trace)
        read_time(event, CL_PROFILING_COMMAND_QUEUED, &work->queued_ns);
    sonde_device_work(&command->launch, work);
    return true;
}

static void discard(struct sonde_opencl_command *command)
{
    cl_event event = command->event;
    sonde_lock(&pending.lock);
    if (command->is_shared)
        sonde_map_remove(&pending.shared, (uintptr_t)event, 0);
    command->next = pending.spare;
    pending.spare = command;
    sonde_unlock(&pending.lock);
    sonde_opencl_driver.release_event(event);
}

/* Takes the commands out while it works, so that other threads can go on adding theirs. */
static void collect_from(struct sonde_opencl_backlog *backlog)
{
    sonde_lock(&pending.lock);
    struct sonde_opencl_backlog taken = *backlog;
    backlog->first = backlog->last = NULL;
    backlog->count = 0;
    sonde_unlock(&pending.lock);

    struct sonde_opencl_command *kept = NULL;
    struct sonde_opencl_command **link = &taken.first;
    for (int patience = taken.out_of_order ? LOOK_AHEAD : 1; patience && *link;) {
        struct sonde_opencl_command *command = *link;
        if (hand_in(command)) {
            *link = command->next;
            taken.count--;
            discard(command);
        } else {
            kept = command;
            link = &command->next;
            patience--;
        }
    }
    struct sonde_opencl_command *last = *link ? taken.last : kept;
    if (!last)
        return;
    sonde_lock(&pending.lock);
    last->next = backlog->first;
    backlog->first = taken.first;
    backlog->last = backlog->last ? backlog->last : last;
    backlog->count += taken.count;
    sonde_unlock(&pending.lock);
}

void sonde_opencl_collect(void)
{
    for (struct sonde_opencl_backlog *at = pending.backlogs; at; at = at->next) {
        if (__atomic_load_n(&at->count, __ATOMIC_RELAXED))
            collect_from(at);
    }
}

static void collect_at_exit(void)
{
    if (sonde_local.guard == SONDE_GUARD_BUSY)
        return;
    enum sonde_guard guard = sonde_guard_enter();
    sonde_opencl_collect();
    for (struct sonde_opencl_backlog *at = pending.backlogs; at; at = at->next)
        sonde_device_drop(SONDE_MODEL_OPENCL, __atomic_load_n(&at->count, __ATOMIC_RELAXED));
    sonde_guard_set(guard);
}

static void forget(void)
{
    pending = (struct pending){0};
}

/* As late as this, so that the handler runs before those with which the driver shuts down. */
static void watch_process(void)
{
    static atomic_bool is_watched;
    if (!is_watched && !atomic_exchange(&is_watched, true) &&
        pthread_atfork(NULL, NULL, forget) == 0)
        (void)atexit(collect_at_exit);
}

static struct sonde_opencl_command *new_command(void)
{
    struct sonde_opencl_command *command = pending.spare;
    if (command)
        pending.spare = command->next;
    else if (pending.commands++ < MAX_COMMANDS)
        command = sonde_arena_alloc(&pending.arena, sizeof *command);
    return command;
}

/* Returns the backlog's new length, or 0 if there is no room. */
static size_t append(struct sonde_opencl_backlog *backlog, const struct sonde_opencl_command *given)
{
    sonde_lock(&pending.lock);
    struct sonde_opencl_command *command = new_command();
    if (command) {
        *command = *given;
        *(backlog->last ? &backlog->last->next : &backlog->first) = command;
        backlog->last = command;
        if (command->is_shared)
            sonde_map_put(&pending.shared, (uintptr_t)command->event, 0, 1);
    }
    if (!backlog->is_listed) {
        backlog->is_listed = true;
        backlog->next = pending.backlogs;
        pending.backlogs = backlog;
    }
    size_t count = command ? ++backlog->count : 0;
    sonde_unlock(&pending.lock);
    return count;
}

void sonde_opencl_await(struct sonde_opencl_backlog *backlog, cl_event event, bool is_shared,
                        struct sonde_launch launch, const struct sonde_work *work)
{
    watch_process();
    if (is_shared)
        sonde_opencl_driver.retain_event(event);
    struct sonde_opencl_command command = {NULL, event, is_shared, launch, *work};
    size_t count = backlog ? append(backlog, &command) : 0;
    if (!count) {
        sonde_device_work(&launch, work);
        sonde_opencl_driver.release_event(event);
        sonde_opencl_collect();
    } else if (count % LONG_BACKLOG == 0) {
        collect_from(backlog);
    }
}

static bool is_retained(cl_event event)
{
    sonde_lock(&pending.lock);
    bool retained = sonde_map_get(&pending.shared, (uintptr_t)event, 0);
    sonde_unlock(&pending.lock);
    return retained;
}

uintptr_t sonde_opencl_get_event_info(struct sonde_opencl_call *call)
{
    cl_event event = (cl_event)call->arguments[0];
    cl_uint question = (cl_uint)call->arguments[1];
    cl_int *answer = (cl_int *)call->arguments[3];
    uintptr_t result = sonde_opencl_pass(call);
    if ((cl_int)result != CL_SUCCESS || !answer)
        return result;
    if (question == CL_EVENT_REFERENCE_COUNT && *answer > 1)
        *answer -= is_retained(event);
    /* A program that polls may never wait. */
    if (question == CL_EVENT_COMMAND_EXECUTION_STATUS && *answer == CL_COMPLETE)
        sonde_opencl_collect();
    return result;
}
