/* The hooks that compilers call, with their usual case. This is the hot path.
 *
 * A bare hook has saved no vector register when it comes here, so nothing in this file may call a
 * function that uses one, except the two that end in "slowly". */
#include "adapters/functions/calls.h"

#include "adapters/functions/hooks.h"

SONDE_HOT bool needs_attention(const struct sonde_thread *thread)
{
    return SONDE_UNLIKELY(atomic_load_explicit(&thread->attention, memory_order_relaxed));
}

SONDE_HOT bool is_skipped(const struct sonde_thread *thread, uintptr_t key)
{
    size_t slot = sonde_hash_slot(key, SONDE_SKIP_BITS);
    return (__atomic_load_n(&sonde_hooks.skipped[slot], __ATOMIC_RELAXED) == key ||
            __atomic_load_n(&sonde_hooks.skipped[slot ^ 1], __ATOMIC_RELAXED) == key) &&
           thread->unloads == __atomic_load_n(&sonde_hooks.unloads, __ATOMIC_ACQUIRE);
}

/* A paused thread asks for attention all the time. */
SONDE_HOT bool is_still_paused(const struct sonde_thread *thread)
{
    return thread->paused && __atomic_load_n(sonde_hooks.paused_since, __ATOMIC_RELAXED);
}

/* The thread's state where the quick way is open, else NULL. The guard is busy. */
SONDE_HOT struct sonde_function_thread *quick_state(const struct sonde_thread *thread)
{
    return needs_attention(thread) || SONDE_UNLIKELY(!sonde_clock.uses_counter)
               ? NULL
               : thread->parts[SONDE_PART_FUNCTIONS];
}

SONDE_HOT bool can_trace(const struct sonde_thread *thread)
{
    return thread->observers == SONDE_OBSERVER_TRACE &&
           sonde_trace_is_ready(thread->trace, thread->scope);
}

__attribute__((noinline)) static void trace_enter(struct sonde_thread *thread)
{
    sonde_trace_enter_inline(thread, thread->scope, false);
}

__attribute__((noinline)) static void trace_leave(struct sonde_thread *thread)
{
    sonde_trace_leave_inline(thread, thread->scope, thread->live->last_ticks);
}

SONDE_HOT bool begin_call(struct sonde_thread *thread, struct sonde_hook hook)
{
    struct sonde_function_thread *self = quick_state(thread);
    const struct sonde_scope *outer = thread->scope;
    uintptr_t sp = hook.from.sp + (hook.function ? 0 : sizeof sp);
    if (SONDE_UNLIKELY(!self) || !sonde_function_has_scope(thread, self->top) ||
        SONDE_UNLIKELY(outer >= &thread->scopes[SONDE_MAX_FUNCTION_DEPTH]) ||
        SONDE_UNLIKELY(!sonde_frame_encloses(outer->frame, outer->return_address, sp)))
        return false;
    const struct sonde_route *route =
        sonde_path_cache_peek(&thread->cache, sonde_route_key(outer, hook));
    if (SONDE_UNLIKELY(!route) ||
        SONDE_UNLIKELY(atomic_load_explicit(route->off, memory_order_relaxed)) ||
        (SONDE_UNLIKELY(thread->observers) && !can_trace(thread)))
        return false;
    struct sonde_function_call *call = sonde_function_push(thread, self, route, hook);
    uint64_t now = sonde_arch_ticks();
    thread->live->entered = call->scope->start = now;
    call->active_start = now - thread->paused_ticks;
    if (SONDE_UNLIKELY(thread->observers))
        trace_enter(thread);
    return true;
}

SONDE_HOT bool is_exit_of(const struct sonde_function_call *call, struct sonde_hook hook)
{
    if (!hook.function)
        return call->sp == hook.from.sp && call->scope->return_address == hook.return_address;
    bool jumped = hook.from.record[1] == hook.return_address;
    return call->key == hook.function &&
           hook.from.sp == call->sp + (jumped ? call->route->frame_size : 0);
}

SONDE_HOT bool end_call(struct sonde_thread *thread, struct sonde_hook hook)
{
    struct sonde_function_thread *self = quick_state(thread);
    if (SONDE_UNLIKELY(!self))
        return false;
    const struct sonde_function_call *call = self->top;
    const struct sonde_route *route = call->route;
    struct sonde_scope *scope = thread->scope;
    if (SONDE_UNLIKELY(!is_exit_of(call, hook)) || SONDE_UNLIKELY(call->scope != scope) ||
        SONDE_UNLIKELY(scope->node != route->node) ||
        SONDE_UNLIKELY(scope[-1].node != route->parent) ||
        SONDE_UNLIKELY(route->trial->calls_left <= 1) ||
        (SONDE_UNLIKELY(thread->observers) && !can_trace(thread)))
        return false;
    uint64_t now = sonde_arch_ticks();
    thread->live->last_ticks = now;
    sonde_function_time(route, scope->start, now);
    self->top--;
    if (SONDE_UNLIKELY(thread->observers))
        trace_leave(thread);
    sonde_function_close_scope(thread, thread->scope);
    return true;
}

/* Whether the hook belongs to a function within the innermost open call. */
SONDE_HOT bool is_within_top(const struct sonde_thread *thread, struct sonde_hook hook)
{
    const struct sonde_function_thread *self = thread->parts[SONDE_PART_FUNCTIONS];
    return self &&
           (hook.from.sp < self->top->sp ||
            (hook.from.sp == self->top->sp && hook.function && hook.function != self->top->key));
}

/* Whether a hook has nothing to do. The exit of a call that began before it came to that has. */
SONDE_HOT bool is_idle(const struct sonde_thread *thread, struct sonde_hook hook, bool entering)
{
    return (needs_attention(thread) ? is_still_paused(thread)
                                    : is_skipped(thread, sonde_hook_key(hook))) &&
           (entering || is_within_top(thread, hook));
}

/* False if the slow way is needed. */
SONDE_HOT bool serve_quickly(struct sonde_hook hook, bool entering)
{
    /* First of all, since an ifunc's resolver may run before there is thread-local storage. */
    if (SONDE_UNLIKELY(!sonde_hooks.recording))
        return true;
    atomic_signal_fence(memory_order_seq_cst);
    if (SONDE_UNLIKELY(sonde_local.guard != SONDE_GUARD_OPEN))
        return false;
    struct sonde_thread *thread = sonde_local.thread;
    sonde_guard_set(SONDE_GUARD_BUSY);
    bool served = entering ? begin_call(thread, hook) : end_call(thread, hook);
    sonde_guard_set(SONDE_GUARD_OPEN);
    return served;
}

SONDE_HOT struct sonde_hook bare_hook(const uintptr_t *record)
{
    return (struct sonde_hook){{record, (uintptr_t)(record + 2)}, 0, record[2]};
}

/* Bare hooks that are off have mostly been removed, so they are the last thing to look for. */

bool sonde_bare_enter_quickly(const uintptr_t *record)
{
    return SONDE_LIKELY(serve_quickly(bare_hook(record), true)) ||
           is_idle(sonde_local.thread, bare_hook(record), true);
}

bool sonde_bare_leave_quickly(const uintptr_t *record)
{
    return SONDE_LIKELY(serve_quickly(bare_hook(record), false)) ||
           is_idle(sonde_local.thread, bare_hook(record), false);
}

void sonde_bare_enter_slowly(const uintptr_t *record)
{
    sonde_function_enter(bare_hook(record));
}

void sonde_bare_leave_slowly(const uintptr_t *record)
{
    sonde_function_leave(bare_hook(record));
}

SONDE_HOT void serve(struct sonde_hook hook, bool entering)
{
    if (!hook.function)
        __builtin_unreachable(); /* which drops the code for bare hooks */
    if (!sonde_hooks.recording || is_idle(sonde_local.thread, hook, entering) ||
        SONDE_LIKELY(serve_quickly(hook, entering)))
        return;
    (entering ? sonde_function_enter : sonde_function_leave)(hook);
    __asm__ volatile(""); /* no tail call: the walk starts from this frame's record */
}

void __cyg_profile_func_enter(void *function, void *return_address)
{
    serve((struct sonde_hook){SONDE_CALLER(), (uintptr_t)function, (uintptr_t)return_address},
          true);
}

void __cyg_profile_func_exit(void *function, void *return_address)
{
    serve((struct sonde_hook){SONDE_CALLER(), (uintptr_t)function, (uintptr_t)return_address},
          false);
}
