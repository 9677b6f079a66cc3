#include "runtime/call.h"

#include "runtime/store.h"

#include <errno.h>

enum {
    POLLS_ALL_TIMED = 1000,
    MIN_POLLS_SKIPPED = 64, /* and up to twice that, so as not to fall in step with a loop */
    RARE_POLL_MICROS = 5    /* polls further apart than this are cheap enough to time */
};

struct sonde_path *sonde_path_of_node(struct sonde_thread *thread, uint32_t node,
                                      const struct sonde_region *region)
{
    struct sonde_path *path = (struct sonde_path *)sonde_map_get(&thread->paths, node, 0);
    if (path)
        return path;
    void *calls = sonde_tally(thread, SONDE_REC_CALLS, node, 0, sizeof(struct sonde_rec_calls));
    if (calls == thread->lost_tally)
        return NULL;
    path = sonde_arena_alloc(&thread->arena, sizeof *path);
    if (!path || !sonde_map_put(&thread->paths, node, 0, (uintptr_t)path))
        return NULL;
    *path = (struct sonde_path){.calls = calls,
                                .node = node,
                                .holds_work = sonde_class_holds_work(region->call_class),
                                .kind = region->kind,
                                .detail = calls,
                                .peer = calls};
    return path;
}

void sonde_paths_reset(struct sonde_thread *thread)
{
    sonde_tallies_clear(thread);
    for (size_t i = 0; i < thread->paths.capacity; i++) {
        struct sonde_path *path = (struct sonde_path *)thread->paths.slots[i].value;
        if (path)
            path->last_sort = 0;
    }
}

static struct sonde_path *walk(struct sonde_thread *thread, const struct sonde_region *region,
                               struct sonde_frame from)
{
    const struct sonde_scope *outer = thread->scope;
    sonde_unwind_call(thread->unwinder, from, outer->frame.sp, &thread->stack);
    uint32_t caller = sonde_tree_stack(outer->node, &thread->stack);
    uint32_t node = caller || !thread->stack.depth ? sonde_tree_call(caller, region) : 0;
    sonde_clock_refresh(sonde_store_header());
    return node ? sonde_path_of_node(thread, node, region) : NULL;
}

struct sonde_path *sonde_path_find(struct sonde_thread *thread, const struct sonde_region *region,
                                   struct sonde_frame from)
{
    sonde_thread_drop_left_scopes(thread, from.sp);
    if (thread->paused)
        return NULL;
    if (thread->scope == &thread->scopes[SONDE_MAX_SCOPES - 1]) {
        sonde_store_count_loss();
        return NULL;
    }
    struct sonde_path_key key = sonde_call_key(thread->scope, region, from);
    struct sonde_path *path = sonde_path_cache_find(&thread->cache, key);
    if (path)
        return path;

    int saved_errno = errno;
    path = walk(thread, region, from);
    if (path)
        sonde_path_cache_add(&thread->cache, key, &thread->stack, path);
    else
        sonde_store_count_loss();
    errno = saved_errno;
    return path;
}

struct sonde_path *sonde_path_find_guarded(const struct sonde_region *region,
                                           struct sonde_frame from)
{
    enum sonde_guard guard = sonde_guard_enter();
    struct sonde_thread *thread = guard == SONDE_GUARD_BUSY ? NULL : sonde_thread_attend();
    struct sonde_path *path = thread ? sonde_path_find(thread, region, from) : NULL;
    if (!path)
        sonde_guard_set(guard);
    return path;
}

static uint16_t choose_polls_to_skip(struct sonde_thread *thread, const struct sonde_path *path,
                                     uint64_t elapsed)
{
    uint64_t rare = RARE_POLL_MICROS * sonde_clock.ticks_per_micros;
    /* A trace needs the start of the poll that succeeds, and any may be that one. */
    if (path->calls->calls + 1 < POLLS_ALL_TIMED || (thread->observers & SONDE_OBSERVER_TRACE) ||
        elapsed > rare * (path->polls_skipped + 1))
        return 0;
    thread->random = sonde_hash_spread(thread->random + 1);
    return MIN_POLLS_SKIPPED + (uint32_t)(thread->random >> 32) % MIN_POLLS_SKIPPED;
}

uint64_t sonde_poll_weigh(struct sonde_thread *thread, struct sonde_path *path, uint64_t ticks,
                          uint64_t end)
{
    uint64_t elapsed = end - path->last_poll_end;
    uint64_t estimate = ticks * (path->polls_skipped + 1);
    /* A slow poll stands for the slow ones that went untimed, whenever they were. Only the time
     * that has passed and is not yet accounted for bounds it. */
    path->unclaimed_ticks += path->polls_skipped ? elapsed : ticks;
    if (estimate > path->unclaimed_ticks)
        estimate = path->unclaimed_ticks;
    path->unclaimed_ticks -= estimate;

    path->polls_skipped = path->polls_to_skip = choose_polls_to_skip(thread, path, elapsed);
    path->last_poll_end = end;
    return estimate;
}
