/* --consumers: turns the runtime's hooks into the events of sonde/consumer.h. Without that option
 * no thread gets an observer, so calls take their usual path. */
#include "runtime/adapter.h"
#include "adapters/consumers/names.h"
#include "adapters/consumers/plugins.h"
#include "record/kinds.h"
#include "runtime/call.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's name */
extern int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *in_module);

struct open_call {
    const struct sonde_scope *scope;
    const struct sonde_path *path;
    const struct sonde_rec_region *region;
    uint64_t start_ns;
    uint64_t bytes_sent, bytes_received; /* of the path, before the call */
};

/* Their scopes ascend, so there is room for all. */
struct open_calls {
    size_t count;
    struct open_call all[SONDE_MAX_SCOPES];
};

static atomic_bool listening;

static struct sonde_consumer_event event_now(uint32_t type)
{
    return (struct sonde_consumer_event){
        .type = type,
        .thread = sonde_thread_is_known() ? sonde_local.thread->live->id : 0,
        .time_ns = sonde_clock_monotonic_ns(),
        .rank = sonde_store_header()->rank};
}

static struct sonde_consumer_event event_of_call(uint32_t type, const struct open_call *call)
{
    struct sonde_consumer_event event = event_now(type);
    event.path = call->path->node;
    event.name = call->region->name;
    event.kind = sonde_kind_word(call->region->kind);
    return event;
}

static void abandon_from(struct open_calls *open, const struct sonde_scope *scope)
{
    while (open->count && open->all[open->count - 1].scope >= scope) {
        struct sonde_consumer_event event =
            event_of_call(SONDE_CONSUMER_ABANDON, &open->all[--open->count]);
        sonde_consumers_send(&event);
    }
}

static void enter(struct sonde_thread *thread, struct open_calls *open, struct sonde_path *path)
{
    abandon_from(open, thread->scope);
    const struct sonde_rec_region *region = sonde_consumers_region(thread, path->node);
    if (!region)
        return;
    struct open_call *call = &open->all[open->count++];
    *call = (struct open_call){
        thread->scope, path, region, 0, path->calls->bytes_sent, path->calls->bytes_received};
    struct sonde_consumer_event event = event_of_call(SONDE_CONSUMER_ENTER, call);
    sonde_consumers_send(&event);
    call->start_ns = sonde_clock_monotonic_ns();
}

/* A reset during the call has set the sum back to 0. */
static uint64_t growth(uint64_t before, uint64_t after)
{
    return after < before ? after : after - before;
}

static void leave(struct open_calls *open, struct sonde_path *path)
{
    path->polls_skipped = path->polls_to_skip = 0; /* consumers are to see every poll */
    size_t depth = open->count;
    while (depth && open->all[depth - 1].path != path)
        depth--;
    if (!depth)
        return;
    const struct open_call *call = &open->all[depth - 1];
    abandon_from(open, call->scope + 1);
    struct sonde_consumer_event event = event_of_call(SONDE_CONSUMER_LEAVE, call);
    event.duration_ns = event.time_ns - call->start_ns;
    event.bytes_sent = growth(call->bytes_sent, path->calls->bytes_sent);
    event.bytes_received = growth(call->bytes_received, path->calls->bytes_received);
    open->count--;
    sonde_consumers_send(&event);
}

static void on_call(struct sonde_thread *thread, struct sonde_path *path, bool entering)
{
    struct open_calls *open = thread->parts[SONDE_PART_CONSUMERS];
    if (!open || !listening)
        return;
    if (entering)
        enter(thread, open, path);
    else
        leave(open, path);
}

static void thread_start(struct sonde_thread *thread)
{
    if (!listening)
        return;
    void **part = &thread->parts[SONDE_PART_CONSUMERS];
    if (!*part && !(*part = sonde_arena_alloc(&thread->arena, sizeof(struct open_calls))))
        sonde_store_count_loss();
    __atomic_fetch_or(&thread->observers, SONDE_OBSERVER_ADAPTERS, __ATOMIC_RELAXED);
}

static void thread_end(struct sonde_thread *thread)
{
    if (listening && thread->parts[SONDE_PART_CONSUMERS])
        abandon_from(thread->parts[SONDE_PART_CONSUMERS], thread->scopes);
}

static void on_moment(enum sonde_moment moment)
{
    static const uint32_t types[] = {
        [SONDE_MOMENT_PARALLEL_STARTED] = SONDE_CONSUMER_PARALLEL_STARTED,
        [SONDE_MOMENT_PARALLEL_ENDING] = SONDE_CONSUMER_PARALLEL_ENDING,
        [SONDE_MOMENT_PAUSE] = SONDE_CONSUMER_PAUSE,
        [SONDE_MOMENT_RESUME] = SONDE_CONSUMER_RESUME,
        [SONDE_MOMENT_RESET] = SONDE_CONSUMER_RESET,
        [SONDE_MOMENT_FINISH] = SONDE_CONSUMER_FINISH};
    if (!listening || moment >= SONDE_COUNT_OF(types) || !types[moment] ||
        (moment == SONDE_MOMENT_FINISH && !atomic_exchange(&listening, false)))
        return;
    struct sonde_consumer_event event = event_now(types[moment]);
    sonde_consumers_send(&event);
}

static void finish_early(void *unused)
{
    (void)unused;
    enum sonde_guard guard = sonde_guard_enter();
    if (guard != SONDE_GUARD_BUSY)
        on_moment(SONDE_MOMENT_FINISH);
    sonde_guard_set(guard);
}

static void start(void)
{
    const char *list = sonde_process_options()->consumers;
    listening = list && sonde_consumers_load(list);
    /* The runtime finishes only after all destructors have run, the consumers' among them. Those
     * of the main thread's thread-local objects come before any of these. */
    if (listening && syscall(SYS_gettid) == getpid())
        __cxa_thread_atexit_impl(finish_early, NULL, &listening);
}

static void forget(void)
{
    listening = false;
    sonde_consumers_forget_names();
}

const struct sonde_adapter sonde_consumers_adapter = {.start = start,
                                                      .moment = on_moment,
                                                      .forget = forget,
                                                      .thread_start = thread_start,
                                                      .thread_end = thread_end,
                                                      .call = on_call};
