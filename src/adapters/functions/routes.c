/* Finds the node that a call of an instrumented function belongs to. */
#include "adapters/functions/calls.h"

#include "runtime/below.h"
#include "runtime/store.h"

enum {
    /* In a thread. Functions that call one another make ever new paths, and must leave some. */
    MAX_PATHS_TO_ONE = 4000,
    MAX_PATHS = 50000,
    MAX_SEARCHED_WORDS = 8192
};

static bool holds(const uintptr_t *word, uintptr_t return_address)
{
    return sonde_arch_strip(*word) == sonde_arch_strip(return_address);
}

uintptr_t sonde_frame_top(struct sonde_thread *thread, struct sonde_hook hook)
{
    const uintptr_t *word = (const uintptr_t *)hook.from.sp;
    if (!hook.function)
        return (uintptr_t)(word + 1);
    /* One step outwards reads the return address last. */
    const struct sonde_stack *stack = &thread->stack;
    sonde_unwind_call(thread->unwinder, hook.from, (uintptr_t)(word + 1), &thread->stack);
    for (size_t i = stack->witness_count; i-- > 0;) {
        if (stack->witnesses[i].address >= word &&
            holds(&stack->witnesses[i].value, hook.return_address))
            return (uintptr_t)(stack->witnesses[i].address + 1);
    }
    /* Without unwind tables it is still somewhere above, so the search stays on the stack. */
    for (size_t i = 0; i < MAX_SEARCHED_WORDS && !holds(word, hook.return_address); i++)
        word++;
    return (uintptr_t)(word + 1);
}

/* The innermost call if nothing else has begun within it and it is one of `function`. */
static const struct sonde_route *recursion(const struct sonde_thread *thread,
                                           const struct sonde_instrumented *function)
{
    const struct sonde_function_thread *self = thread->parts[SONDE_PART_FUNCTIONS];
    const struct sonde_function_call *top = self->top;
    return top->scope == thread->scope && top->route->off == &function->off ? top->route : NULL;
}

struct sonde_trial *sonde_trial_of(struct sonde_thread *thread, struct sonde_instrumented *function)
{
    struct sonde_function_thread *self = thread->parts[SONDE_PART_FUNCTIONS];
    struct sonde_trial *trial = (void *)sonde_map_get(&self->trials, (uintptr_t)function, 0);
    if (trial || !(trial = sonde_arena_alloc(&thread->arena, sizeof *trial)))
        return trial;
    *trial = (struct sonde_trial){function, SONDE_TRIAL_CALLS, .began = sonde_clock_ticks()};
    return sonde_map_put(&self->trials, (uintptr_t)function, 0, (uintptr_t)trial) ? trial : NULL;
}

/* Routes outlast the path cache, since open calls point to them. */
static struct sonde_route *route_to(struct sonde_thread *thread,
                                    struct sonde_instrumented *function, uint32_t node,
                                    uintptr_t site, uintptr_t frame_size)
{
    struct sonde_function_thread *self = thread->parts[SONDE_PART_FUNCTIONS];
    uint32_t parent = thread->scope->node;
    uint64_t nodes = (uint64_t)parent << 32 | node;
    struct sonde_route *route = (void *)sonde_map_get(&self->routes, nodes, frame_size);
    if (route)
        return route;
    struct sonde_path *path = sonde_path_of_node(thread, node, &function->region);
    struct sonde_trial *trial = sonde_trial_of(thread, function);
    if (!path || !trial || !(route = sonde_arena_alloc(&thread->arena, sizeof *route)))
        return NULL;
    trial->routes++;
    *route = (struct sonde_route){.calls = path->calls,
                                  .trial = trial,
                                  .off = &function->off,
                                  .path = path,
                                  .time_mask = node == parent ? 0 : UINT64_MAX,
                                  .frame_size = frame_size,
                                  .site = site,
                                  .node = node,
                                  .parent = parent};
    return sonde_map_put(&self->routes, nodes, frame_size, (uintptr_t)route) ? route : NULL;
}

/* The walk began in the function, whose frame belongs below its node and not above. */
static uint32_t node_of_walk(struct sonde_thread *thread, const struct sonde_instrumented *function)
{
    struct sonde_stack *stack = &thread->stack;
    stack->depth -= stack->depth > 0;
    for (size_t i = 0; i < stack->depth; i++)
        stack->frames[i] = stack->frames[i + 1];
    uint32_t caller = sonde_tree_stack(thread->scope->node, stack);
    return caller || !stack->depth ? sonde_tree_call(caller, &function->region) : 0;
}

static bool may_add_path(struct sonde_thread *thread, struct sonde_instrumented *function)
{
    const struct sonde_trial *trial = sonde_trial_of(thread, function);
    return trial && trial->routes < MAX_PATHS_TO_ONE && thread->paths.count < MAX_PATHS;
}

const struct sonde_route *sonde_route_find(struct sonde_thread *thread,
                                           struct sonde_instrumented *function,
                                           struct sonde_hook hook, uintptr_t frame_top)
{
    const struct sonde_scope *outer = thread->scope;
    if (outer >= &thread->scopes[SONDE_MAX_FUNCTION_DEPTH])
        return NULL;
    struct sonde_path_key key = sonde_route_key(outer, hook);
    struct sonde_route *route = sonde_path_cache_find(&thread->cache, key);
    const struct sonde_route *caller = recursion(thread, function);
    if (route || (!caller && !may_add_path(thread, function)))
        return route;
    sonde_unwind_call(thread->unwinder, hook.from, outer->frame.sp, &thread->stack);
    uint32_t node = caller ? caller->node : node_of_walk(thread, function);
    route = node ? route_to(thread, function, node, hook.from.record[1], frame_top - hook.from.sp)
                 : NULL;
    if (!route)
        return NULL;
    route->is_direct =
        caller || (thread->stack.end == SONDE_STACK_ANCHOR && thread->stack.depth <= 1);
    sonde_path_cache_add(&thread->cache, key, &thread->stack, route);
    sonde_clock_refresh(sonde_store_header());
    return route;
}

void sonde_count_without_route(struct sonde_thread *thread, struct sonde_instrumented *function)
{
    const struct sonde_route *caller = recursion(thread, function);
    struct sonde_path *path =
        caller ? caller->path : sonde_path_below(thread, thread->scope->node, &function->region);
    if (!path) {
        sonde_store_count_loss();
        return;
    }
    path->calls->calls++;
    if (caller)
        return;
    path->calls->untimed++;
    static atomic_bool warned;
    if (!warned && !atomic_exchange(&warned, true))
        sonde_store_note("Some calls of instrumented functions were counted but not timed, since "
                         "they were more than %d deep, on too many paths, or on a signal "
                         "stack. Their time stays with their callers.",
                         SONDE_MAX_FUNCTION_DEPTH);
}
