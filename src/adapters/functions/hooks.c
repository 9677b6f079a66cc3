/* The hooks that compilers call, with their usual case. This is the hot path.
 *
 * A bare hook has saved no vector register when it comes here, so nothing in this file may call a
 * function that uses one, except the two that end in "slowly". */
#include "adapters/functions/calls.h"

#include "adapters/functions/hooks.h"

/* Rules out a tail call, since a walk starts from the hook's own frame record. */
SONDE_HOT void keep_frame(void)
{
    __asm__ volatile("");
}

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

SONDE_HOT void start_call(struct sonde_thread *thread, struct sonde_function_thread *self,
                          const struct sonde_route *route, struct sonde_hook hook)
{
    struct sonde_function_call *call = sonde_function_push(thread, self, route, hook);
    struct sonde_scope *scope = call->scope;
    uint64_t now = sonde_arch_ticks();
    thread->live->entered = scope->start = now;
    call->active_start = now - thread->paused_ticks;
}

SONDE_HOT struct sonde_shortcut *shortcut_of(struct sonde_function_thread *self,
                                             struct sonde_hook hook)
{
    uintptr_t mixed = hook.return_address + sonde_hook_key(hook) * 2 + hook.from.sp;
    return &self->shortcuts[sonde_hash_slot(mixed, SONDE_SHORTCUT_BITS)];
}

SONDE_HOT bool begin_by_shortcut(struct sonde_thread *thread, struct sonde_function_thread *self,
                                 struct sonde_hook hook)
{
    const struct sonde_shortcut *known = shortcut_of(self, hook);
    const struct sonde_scope *outer = thread->scope;
    if (SONDE_UNLIKELY(known->return_address != hook.return_address) ||
        SONDE_UNLIKELY(known->key != sonde_hook_key(hook)) ||
        SONDE_UNLIKELY(known->sp != hook.from.sp) || SONDE_UNLIKELY(known->outer != outer) ||
        SONDE_UNLIKELY(known->limit != outer->frame.sp) ||
        SONDE_UNLIKELY(known->parent != outer->node) || SONDE_UNLIKELY(known->top != self->top) ||
        SONDE_UNLIKELY(known->unloads != (uint32_t)thread->unloads) ||
        SONDE_UNLIKELY(outer->frame.record[1] != outer->return_address))
        return false;
    start_call(thread, self, known->route, hook);
    return true;
}

SONDE_HOT bool begin_by_cache(struct sonde_thread *thread, struct sonde_function_thread *self,
                              struct sonde_hook hook)
{
    struct sonde_scope *outer = thread->scope;
    uintptr_t sp = hook.from.sp + (hook.function ? 0 : sizeof sp);
    if (!sonde_clock.uses_counter || !sonde_function_has_scope(thread, self->top) ||
        outer >= &thread->scopes[SONDE_MAX_FUNCTION_DEPTH] ||
        !sonde_frame_encloses(outer->frame, outer->return_address, sp) ||
        (thread->observers && !can_trace(thread)))
        return false;
    const struct sonde_route *route =
        sonde_path_cache_peek(&thread->cache, sonde_route_key(outer, hook));
    if (!route || atomic_load_explicit(route->off, memory_order_relaxed))
        return false;
    if (route->is_direct && !thread->observers)
        *shortcut_of(self, hook) = (struct sonde_shortcut){hook.return_address,
                                                           sonde_hook_key(hook),
                                                           hook.from.sp,
                                                           outer,
                                                           outer->frame.sp,
                                                           self->top,
                                                           outer->node,
                                                           (uint32_t)thread->unloads,
                                                           route};
    start_call(thread, self, route, hook);
    if (thread->observers)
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

SONDE_HOT bool end_call(struct sonde_thread *thread, struct sonde_function_thread *self,
                        struct sonde_hook hook, bool traced)
{
    struct sonde_function_call *call = self->top;
    const struct sonde_route *route = call->route;
    struct sonde_scope *scope = call->scope;
    if (SONDE_UNLIKELY(!is_exit_of(call, hook)) || SONDE_UNLIKELY(thread->scope != scope) ||
        SONDE_UNLIKELY(scope->node != route->node) ||
        SONDE_UNLIKELY(scope[-1].node != route->parent) ||
        SONDE_UNLIKELY(route->trial->calls_left <= 1) || SONDE_UNLIKELY(!sonde_clock.uses_counter))
        return false;
    self->top = call - 1;
    uint64_t now = sonde_arch_ticks();
    thread->live->last_ticks = now;
    sonde_function_time(route, scope->start, now);
    if (traced)
        trace_leave(thread);
    sonde_function_close_scope(thread, scope);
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

/* A hook tries these in turn, and then the slow way. */
enum way {
    SHORTEST, /* a direct call on a thread without observers; calls no function */
    QUICK
};

SONDE_HOT bool take_way(struct sonde_thread *thread, struct sonde_hook hook, bool entering,
                        enum way way)
{
    struct sonde_function_thread *self = thread->parts[SONDE_PART_FUNCTIONS];
    if (needs_attention(thread) || SONDE_UNLIKELY(!self))
        return false;
    if (way == QUICK)
        return entering ? begin_by_cache(thread, self, hook)
                        : can_trace(thread) && end_call(thread, self, hook, true);
    return SONDE_LIKELY(!thread->observers) &&
           (entering ? begin_by_shortcut(thread, self, hook) : end_call(thread, self, hook, false));
}

SONDE_HOT bool try_way(struct sonde_hook hook, bool entering, enum way way)
{
    if (SONDE_UNLIKELY(sonde_local.guard != SONDE_GUARD_OPEN))
        return false;
    sonde_guard_set(SONDE_GUARD_BUSY);
    bool served = take_way(sonde_local.thread, hook, entering, way);
    sonde_guard_set(SONDE_GUARD_OPEN);
    return served;
}

SONDE_HOT bool try_quick_way(struct sonde_hook hook, bool entering)
{
    return try_way(hook, entering, QUICK) || is_idle(sonde_local.thread, hook, entering);
}

/* To be asked first of all: an ifunc's resolver may run before there is thread-local storage. */
SONDE_HOT bool is_recording(void)
{
    bool recording = sonde_hooks.recording;
    atomic_signal_fence(memory_order_seq_cst);
    return SONDE_LIKELY(recording);
}

#if defined(__x86_64__)

SONDE_HOT struct sonde_hook bare_hook(const uintptr_t *record)
{
    return (struct sonde_hook){{record, (uintptr_t)(record + 2)}, 0, record[2]};
}

void sonde_bare_enter(void)
{
    const uintptr_t *record = __builtin_frame_address(0);
    if (is_recording() && SONDE_UNLIKELY(!try_way(bare_hook(record), true, SHORTEST)))
        sonde_bare_enter_saving();
    keep_frame();
}

void sonde_bare_leave(void)
{
    const uintptr_t *record = __builtin_frame_address(0);
    if (is_recording() && SONDE_UNLIKELY(!try_way(bare_hook(record), false, SHORTEST)))
        sonde_bare_leave_saving();
    keep_frame();
}

bool sonde_bare_enter_quickly(const uintptr_t *record)
{
    return try_quick_way(bare_hook(record), true);
}

bool sonde_bare_leave_quickly(const uintptr_t *record)
{
    return try_quick_way(bare_hook(record), false);
}

void sonde_bare_enter_slowly(const uintptr_t *record)
{
    sonde_function_enter(bare_hook(record));
}

void sonde_bare_leave_slowly(const uintptr_t *record)
{
    sonde_function_leave(bare_hook(record));
}

#endif

__attribute__((noinline)) static void serve_otherwise(struct sonde_frame from, uintptr_t function,
                                                      uintptr_t return_address, bool entering)
{
    struct sonde_hook hook = {from, function, return_address};
    if (function && !try_quick_way(hook, entering))
        (entering ? sonde_function_enter : sonde_function_leave)(hook);
}

SONDE_HOT void serve(struct sonde_hook hook, bool entering)
{
    if (!is_recording() || SONDE_UNLIKELY(!hook.function) ||
        (SONDE_UNLIKELY(sonde_hooks.skips) && is_idle(sonde_local.thread, hook, entering)))
        return;
    if (SONDE_UNLIKELY(!try_way(hook, entering, SHORTEST)))
        serve_otherwise(hook.from, hook.function, hook.return_address, entering);
    keep_frame();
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
