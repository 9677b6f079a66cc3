/* A thread's calls of instrumented functions.
 *
 * Each call is a scope whose frame is the function's. The calls have a stack of their own as well,
 * since anyone may drop the scope of a function that an exception or a longjmp has left. */
#ifndef SONDE_ADAPTERS_FUNCTIONS_CALLS_H
#define SONDE_ADAPTERS_FUNCTIONS_CALLS_H

#include "adapters/functions/functions.h"
#include "runtime/call.h"

enum {
    /* Scopes are left for the regions and the MPI calls within the deepest function. */
    SONDE_MAX_FUNCTION_DEPTH = SONDE_MAX_SCOPES * 5 / 8,
    SONDE_SHORTCUT_BITS = 9,
    SONDE_TRIAL_CALLS = 10000 /* after this many a function is judged anew */
};

/* What one thread has seen of one function since it was last judged. */
struct sonde_trial {
    struct sonde_instrumented *function;
    int64_t calls_left;
    uint64_t ticks;
    uint64_t began;
    size_t routes; /* that lead to the function; kept from one trial to the next */
};

/* Where the calls from one stack are counted. The thread's path cache holds these. */
struct sonde_route {
    struct sonde_rec_calls *calls;
    struct sonde_trial *trial;
    const atomic_bool *off;
    struct sonde_path *path;
    /* 0 where a function calls itself: that shares its caller's node, which has the time already.
     * Else all ones. */
    uint64_t time_mask;
    uintptr_t frame_size; /* from the hook's stack pointer to just above the return address */
    uintptr_t site;       /* of the first hook that took it */
    uint32_t node;
    uint32_t parent; /* the node of the scope around the call */
    bool is_direct;  /* the caller is the function that this scope lies in */
};

struct sonde_function_call {
    const struct sonde_route *route;
    struct sonde_scope *scope;
    uintptr_t key; /* of the hook that began it */
    uintptr_t sp;  /* at that hook */
    uint64_t active_start;
};

/* A direct route needs no walk's witnesses: it holds whenever all of these are as they were. */
struct sonde_shortcut {
    uintptr_t return_address, key, sp;
    struct sonde_scope *outer;
    uintptr_t limit; /* the outer scope's frame */
    struct sonde_function_call *top;
    uint32_t parent, unloads;
    const struct sonde_route *route;
};

/* The thread's SONDE_PART_FUNCTIONS. */
struct sonde_function_thread {
    struct sonde_shortcut shortcuts[1 << SONDE_SHORTCUT_BITS];
    struct sonde_function_call *top;
    struct sonde_map routes, trials;
    struct sonde_function_call calls[SONDE_MAX_FUNCTION_DEPTH + 1]; /* the first is the thread */
};

SONDE_HOT struct sonde_path_key sonde_route_key(const struct sonde_scope *outer,
                                                struct sonde_hook hook)
{
    return (struct sonde_path_key){hook.return_address, hook.from.sp,
                                   (const void *)sonde_hook_key(hook), outer->frame.sp,
                                   outer->node};
}

/* Whether nobody has dropped the call's scope. */
SONDE_HOT bool sonde_function_has_scope(const struct sonde_thread *thread,
                                        const struct sonde_function_call *call)
{
    return SONDE_LIKELY(call->scope <= thread->scope) &&
           SONDE_LIKELY(call->scope->node == call->route->node);
}

/* Counts the call and opens its scope, but does not start its clock. */
SONDE_HOT struct sonde_function_call *sonde_function_push(struct sonde_thread *thread,
                                                          struct sonde_function_thread *self,
                                                          const struct sonde_route *route,
                                                          struct sonde_hook hook)
{
    struct sonde_scope *scope = ++thread->scope;
    struct sonde_function_call *call = ++self->top;
    call->key = sonde_hook_key(hook);
    call->sp = hook.from.sp;
    call->route = route;
    call->scope = scope;
    uintptr_t frame_top = hook.from.sp + (hook.function ? route->frame_size : sizeof frame_top);
    scope->frame = (struct sonde_frame){(const uintptr_t *)frame_top - 2, frame_top};
    scope->return_address = hook.function ? scope->frame.record[1] : hook.return_address;
    scope->holds_work = true;
    thread->live->inside = scope->node = route->node;
    route->calls->calls++;
    return call;
}

/* Adds the time of a call that has returned. */
SONDE_HOT void sonde_function_time(const struct sonde_route *route, uint64_t start, uint64_t end)
{
    uint64_t ticks = SONDE_LIKELY(end > start) ? end - start : 0;
    sonde_tally_extremes(&route->calls->inverted_min, &route->calls->max, ticks);
    route->calls->ticks += ticks & route->time_mask;
    route->trial->ticks += ticks;
    route->trial->calls_left--;
}

SONDE_HOT void sonde_function_close_scope(struct sonde_thread *thread, struct sonde_scope *scope)
{
    thread->scope = scope - 1;
    thread->live->inside = scope[-1].node;
    thread->live->entered = scope[-1].start;
}

/* These two serve any hook in any state, take the guard themselves, and keep errno. */
void sonde_function_enter(struct sonde_hook hook);
void sonde_function_leave(struct sonde_hook hook);

/* Forgets the calls whose scopes are gone, and takes them to have ended at `end`. */
void sonde_functions_settle(struct sonde_thread *thread, uint64_t end);

/* Ends the calls that code at `sp` is no longer inside. False, with nothing done, on a signal
 * stack, whose addresses say nothing about the calls on the thread's own. */
bool sonde_functions_drop_left(struct sonde_thread *thread, uintptr_t sp);

/* Ends all of the thread's calls, as if they returned now. */
void sonde_functions_end_all(struct sonde_thread *thread);

/* The following are in routes.c, and need the guard busy. */

/* The address just above the function's return address. */
uintptr_t sonde_frame_top(struct sonde_thread *thread, struct sonde_hook hook);

/* NULL for want of memory. */
struct sonde_trial *sonde_trial_of(struct sonde_thread *thread,
                                   struct sonde_instrumented *function);

/* NULL where calls are too deep, or paths too many, for a new one. */
const struct sonde_route *sonde_route_find(struct sonde_thread *thread,
                                           struct sonde_instrumented *function,
                                           struct sonde_hook hook, uintptr_t frame_top);

/* Counts a call that has no route, directly below the innermost scope. */
void sonde_count_without_route(struct sonde_thread *thread, struct sonde_instrumented *function);

#endif
