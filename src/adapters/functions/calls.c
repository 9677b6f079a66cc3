#include "adapters/functions/calls.h"

#include "base/pages.h"
#include "base/signals.h"
#include "runtime/adapter.h"
#include "runtime/process.h"
#include "runtime/store.h"
#include "runtime/stretch.h"
#include "runtime/visit.h"

#include <string.h>

/* A function is switched off if its trial's calls came within the first and took on average less
 * than the second. */
enum {
    FREQUENT_MICROS = 1000000,
    TINY_MICROS = 1
};

static struct sonde_function_thread *state_of(const struct sonde_thread *thread)
{
    return thread->parts[SONDE_PART_FUNCTIONS];
}

static bool make_state(struct sonde_thread *thread)
{
    static const struct sonde_route none;
    struct sonde_function_thread *self = sonde_pages_alloc(sizeof *self);
    if (!self)
        return false;
    self->top = self->calls;
    *self->top =
        (struct sonde_function_call){.route = &none, .scope = thread->scopes, .sp = UINTPTR_MAX};
    thread->parts[SONDE_PART_FUNCTIONS] = self;
    return true;
}

/* When the call was left is not known, so its time is an estimate and stays out of the extremes. */
static void estimate_time(struct sonde_thread *thread, const struct sonde_function_call *call,
                          uint64_t end)
{
    const struct sonde_rec_header *header = sonde_store_header();
    uint64_t reset = header->start_ticks + header->reset_at;
    uint64_t start = call->active_start > reset ? call->active_start : reset;
    const struct sonde_route *route = call->route;
    if (end > start + thread->paused_ticks)
        route->calls->ticks += (end - start - thread->paused_ticks) & route->time_mask;
    route->calls->untimed += route->time_mask != 0;
    route->trial->calls_left--;
    if (thread->observers & SONDE_OBSERVER_ADAPTERS)
        sonde_adapters_call(thread, route->path, false);
}

void sonde_functions_settle(struct sonde_thread *thread, uint64_t end)
{
    struct sonde_function_thread *self = state_of(thread);
    while (self && self->top > self->calls && !sonde_function_has_scope(thread, self->top))
        estimate_time(thread, self->top--, end);
}

bool sonde_functions_drop_left(struct sonde_thread *thread, uintptr_t sp)
{
    const struct sonde_rec_thread *live = thread->live;
    /* Whoever else has dropped a scope did so to begin a call. */
    sonde_functions_settle(thread, live->entered);
    if (sonde_frame_encloses(thread->scope->frame, thread->scope->return_address, sp))
        return true;
    if (sonde_is_on_signal_stack())
        return false;
    sonde_thread_drop_left_scopes(thread, sp);
    sonde_functions_settle(thread,
                           live->last_ticks > live->entered ? live->last_ticks : live->entered);
    return true;
}

/* Whether a function shares its frame with open calls because it is inlined into them, as only
 * -finstrument-functions shows. Otherwise they have been left, and it has taken their place. */
static bool is_inlined(struct sonde_thread *thread, struct sonde_hook hook, uintptr_t frame_top)
{
    if (!hook.function)
        return false;
    const struct sonde_function_thread *self = state_of(thread);
    const struct sonde_function_call *host = NULL;
    for (const struct sonde_function_call *call = self->top;
         call > self->calls && call->scope->frame.sp <= frame_top; call--) {
        if (call->scope->frame.sp == frame_top)
            host = call;
    }
    if (!host)
        return false;
    uintptr_t site = hook.from.record[1];
    return sonde_code_start(site) != hook.function ||
           (host->key == hook.function && host->route->site != site);
}

static void start_call(struct sonde_thread *thread, const struct sonde_route *route,
                       struct sonde_hook hook)
{
    struct sonde_function_call *call = sonde_function_push(thread, state_of(thread), route, hook);
    sonde_observe_enter(thread, route->path, SONDE_TIME_ALL);
    call->active_start = call->scope->start - thread->paused_ticks;
}

static void judge(struct sonde_function_thread *self, struct sonde_trial *trial, uint64_t now)
{
    uint64_t micros = sonde_clock.ticks_per_micros;
    uint64_t calls = (uint64_t)(SONDE_TRIAL_CALLS - trial->calls_left);
    if (!sonde_process_options()->exact_counts && trial->ticks < calls * TINY_MICROS * micros &&
        now - trial->began < FREQUENT_MICROS * micros)
        sonde_function_switch_off(trial->function);
    /* Shortcuts do not ask whether their function is off, be it by this thread or another. */
    if (trial->function->off)
        memset(self->shortcuts, 0, sizeof self->shortcuts);
    *trial = (struct sonde_trial){trial->function, SONDE_TRIAL_CALLS, .began = now,
                                  .routes = trial->routes};
}

static void only_count(struct sonde_thread *thread, struct sonde_instrumented *function)
{
    sonde_count_without_route(thread, function);
    struct sonde_trial *trial = sonde_trial_of(thread, function);
    if (trial && --trial->calls_left <= 0)
        judge(state_of(thread), trial, sonde_clock_ticks());
}

static void enter(struct sonde_thread *thread, struct sonde_hook hook)
{
    struct sonde_instrumented *function = sonde_function_of(thread, sonde_hook_key(hook));
    if (!function) {
        sonde_store_count_loss();
    } else if (function->off) {
        sonde_hook_silence(thread, hook);
    } else if (!thread->paused) {
        uintptr_t frame_top = sonde_frame_top(thread, hook);
        const struct sonde_route *route =
            sonde_functions_drop_left(thread, frame_top - is_inlined(thread, hook, frame_top))
                ? sonde_route_find(thread, function, hook, frame_top)
                : NULL;
        if (route)
            start_call(thread, route, hook);
        else
            only_count(thread, function);
    }
}

/* A region that began in the function may outlast it. It then borrows the frame further out, and
 * the function's scope stays below it as one that has been left. */
static void hand_over_inner_scopes(struct sonde_thread *thread, struct sonde_scope *scope)
{
    const struct sonde_scope *outer = scope - 1;
    while (!outer->frame.sp)
        outer--;
    for (struct sonde_scope *inner = scope + 1; inner <= thread->scope; inner++) {
        if (inner->frame.sp) {
            inner->frame = outer->frame;
            inner->return_address = outer->return_address;
        }
    }
    scope->frame.sp = 0;
}

static void end_call(struct sonde_thread *thread, uint64_t now)
{
    const struct sonde_function_call *call = state_of(thread)->top--;
    const struct sonde_route *route = call->route;
    struct sonde_scope *scope = call->scope;
    thread->live->last_ticks = now;
    sonde_function_time(route, scope->start, now);
    if (route->trial->calls_left <= 0)
        judge(state_of(thread), route->trial, now);
    sonde_stretch_values_end(thread, scope);
    /* Regions that have ended within a call leave their scopes until they are asked to tidy up. */
    sonde_stretches_end_within(thread, thread->scope);
    if (thread->scope > scope) {
        hand_over_inner_scopes(thread, scope);
        if (thread->observers & SONDE_OBSERVER_ADAPTERS)
            sonde_adapters_call(thread, route->path, false);
        return;
    }
    sonde_observe_leave(thread, route->path, scope, true);
    sonde_function_close_scope(thread, scope);
    sonde_stretches_end_within(thread, thread->scope);
}

/* Inlined functions that a longjmp has left share the frame of the one that now returns. */
static bool uncover_call(struct sonde_thread *thread, struct sonde_hook hook, uintptr_t frame_top)
{
    const struct sonde_function_thread *self = state_of(thread);
    const struct sonde_function_call *call = self->top;
    for (; call > self->calls && call->scope->frame.sp == frame_top; call--) {
        if (hook.function && call->key != hook.function)
            continue;
        if (call < self->top) {
            thread->scope = call[1].scope - 1;
            sonde_functions_settle(thread, thread->live->last_ticks);
        }
        return true;
    }
    return false;
}

static uintptr_t frame_top_at_exit(struct sonde_thread *thread, struct sonde_hook hook)
{
    if (hook.function && hook.from.record[1] == hook.return_address)
        return (uintptr_t)(hook.from.record + 2); /* the function jumped to the hook */
    const struct sonde_function_call *top = state_of(thread)->top;
    if (top->key == hook.function && top->sp == hook.from.sp)
        return top->sp + top->route->frame_size;
    return sonde_frame_top(thread, hook);
}

static void leave(struct sonde_thread *thread, struct sonde_hook hook)
{
    uint64_t now = sonde_clock_ticks();
    uintptr_t frame_top = frame_top_at_exit(thread, hook);
    if (sonde_functions_drop_left(thread, frame_top - 1) && uncover_call(thread, hook, frame_top)) {
        end_call(thread, now);
        return;
    }
    /* Only now, so that a function's exits stay for as long as its entry may be measured. */
    const struct sonde_instrumented *function = sonde_function_of(thread, sonde_hook_key(hook));
    if (function && function->off)
        sonde_hook_silence(thread, hook);
}

static void serve(void (*action)(struct sonde_thread *, struct sonde_hook), struct sonde_hook hook)
{
    struct sonde_visit visit = sonde_visit_begin();
    struct sonde_thread *thread = sonde_thread_attend();
    if (thread && (state_of(thread) || make_state(thread))) {
        sonde_functions_mark_missed(thread);
        action(thread, hook);
    }
    sonde_visit_end(visit);
}

void sonde_function_enter(struct sonde_hook hook)
{
    if (sonde_local.guard == SONDE_GUARD_BUSY)
        sonde_functions_miss(sonde_hook_key(hook));
    else
        serve(enter, hook);
}

void sonde_function_leave(struct sonde_hook hook)
{
    if (sonde_local.guard != SONDE_GUARD_BUSY)
        serve(leave, hook);
}

void sonde_functions_end_all(struct sonde_thread *thread)
{
    struct sonde_function_thread *self = state_of(thread);
    if (!self)
        return;
    sonde_functions_settle(thread, thread->live->entered);
    while (self->top > self->calls) {
        sonde_stretches_end_within(thread, self->top->scope);
        thread->scope = self->top->scope;
        end_call(thread, sonde_clock_ticks());
        sonde_functions_settle(thread, thread->live->last_ticks);
    }
}
