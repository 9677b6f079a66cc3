#include "adapters/mpi/abi/awaited.h"

#include "runtime/store.h"

#include <time.h>

enum {
    LASTING_MICROS = 50 * 1000,
    POLL_REVIEW_MICROS = 100 * 1000,
    IDLE_POLL_NS = 50 * 1000 /* more CPU time than this for each poll is the program's work */
};

/* The operations so far. The entry gets their count last, since it may be read at any time. */
struct listing {
    struct sonde_rec_stall *stall;
    uint32_t count, flags;
};

static struct sonde_rec_stall *stall_of(const struct sonde_thread *thread)
{
    return (struct sonde_rec_stall *)sonde_rec_awaited(thread->live)->stall;
}

static bool begin_listing(struct listing *listing, struct sonde_thread *thread)
{
    struct sonde_rec_stall *stall = stall_of(thread);
    if (!stall) {
        stall = sonde_store_begin((enum sonde_rec_type)SONDE_REC_STALL, sizeof *stall, NULL);
        if (!stall)
            return false;
        stall->thread = thread->live->id;
        sonde_store_commit();
        sonde_rec_awaited(thread->live)->stall = (uintptr_t)stall;
    }
    *listing = (struct listing){stall, 0, sonde_mpi.concurrent ? SONDE_STALL_CONCURRENT : 0};
    return true;
}

static bool add(struct listing *listing, struct sonde_rec_operation operation)
{
    if (listing->count == SONDE_STALL_ROOM) {
        listing->flags |= SONDE_STALL_PARTIAL;
        return false;
    }
    listing->stall->operations[listing->count++] = operation;
    return true;
}

static struct sonde_rec_operation receive_of(const struct sonde_operation *operation, bool awaited)
{
    return (struct sonde_rec_operation){.comm = operation->comm,
                                        .rank = operation->envelope.source,
                                        .tag = operation->envelope.source_tag,
                                        .action = SONDE_ACTION_RECEIVE,
                                        .awaited = awaited};
}

static void add_awaited(struct listing *listing, enum sonde_action action, uint32_t comm, int rank,
                        int tag)
{
    add(listing, (struct sonde_rec_operation){
                     .comm = comm, .rank = rank, .tag = tag, .action = action, .awaited = true});
}

static void add_pending(struct listing *listing, const struct sonde_pending *pending)
{
    const struct sonde_operation *operation = &pending->operation;
    const struct sonde_envelope *envelope = &operation->envelope;
    if (pending->call_class == SONDE_CLASS_COLLECTIVE && !pending->persistent) {
        add_awaited(listing, SONDE_ACTION_COLLECTIVE, operation->comm, 0, 0);
        return;
    }
    if (pending->call_class != SONDE_CLASS_P2P) {
        add_awaited(listing, SONDE_ACTION_UNKNOWN, 0, 0, 0);
        return;
    }
    if (envelope->event == SONDE_EVENT_SEND)
        add_awaited(listing, SONDE_ACTION_SEND, operation->comm, envelope->rank, envelope->tag);
    if (envelope->receives)
        add(listing, receive_of(operation, true));
}

static void add_plain_send(struct listing *listing, uintptr_t handle)
{
    for (unsigned age = 1; age <= SONDE_COUNT_OF(sonde_sends.recent); age++) {
        const struct sonde_send *send = &sonde_sends.recent[(uint8_t)(sonde_sends.next - age)];
        if (send->handle != (uint32_t)handle)
            continue;
        if (send->dest >= 0)
            add_awaited(listing, SONDE_ACTION_SEND, send->comm, send->dest, send->tag);
        return;
    }
    add_awaited(listing, SONDE_ACTION_UNKNOWN, 0, 0, 0);
}

/* Whether this is the one handle that the library gives to all that was complete at once. */
static bool was_complete_at_once(MPI_Request request)
{
#ifdef SONDE_MPI_MPICH
    return (unsigned)request >> 30 == 1; /* the kind of built-in objects */
#else
    return request == sonde_mpi.request_empty;
#endif
}

static void add_requests(struct listing *listing, const struct sonde_watch *watch)
{
    for (int i = 0; i < watch->count && !(listing->flags & SONDE_STALL_PARTIAL); i++) {
        MPI_Request request = sonde_watch_before(watch)[i];
        if (request == sonde_mpi.request_null || was_complete_at_once(request))
            continue;
        struct sonde_pending *pending =
            sonde_pending_find((uintptr_t)request, watch->stamp, SONDE_TAKE_NEVER);
        if (!pending) {
            add_plain_send(listing, (uintptr_t)request);
            continue;
        }
        if (pending->active)
            add_pending(listing, pending);
        sonde_pending_close(pending);
    }
}

static bool is_listed(const struct listing *listing, struct sonde_rec_operation receive)
{
    for (uint32_t i = 0; i < listing->count; i++) {
        const struct sonde_rec_operation *other = &listing->stall->operations[i];
        if (other->action == receive.action && other->comm == receive.comm &&
            other->rank == receive.rank && other->tag == receive.tag)
            return true;
    }
    return false;
}

static bool add_if_posted(void *listing, const struct sonde_pending *pending)
{
    if (!pending->active || pending->call_class != SONDE_CLASS_P2P ||
        !pending->operation.envelope.receives)
        return true;
    struct sonde_rec_operation receive = receive_of(&pending->operation, false);
    return is_listed(listing, receive) || add(listing, receive);
}

static void end_listing(struct listing *listing, uint32_t node, uint64_t since, uint64_t now)
{
    struct sonde_rec_stall *stall = listing->stall;
    sonde_pending_each(add_if_posted, listing);
    stall->count = listing->count;
    stall->flags = listing->flags;
    stall->node = node;
    stall->seen = now;
    __atomic_store_n(&stall->since, since, __ATOMIC_RELEASE);
}

static bool has_passed(uint64_t micros, uint64_t from, uint64_t to)
{
    return to > from && to - from >= micros * sonde_clock.ticks_per_micros;
}

void sonde_stall_notice(struct sonde_thread *thread)
{
    const struct sonde_rec_thread *live = thread->live;
    const struct sonde_rec_awaited *awaited = sonde_rec_awaited(live);
    uint32_t node = thread->scope->node;
    if (!node || (node != awaited->node && node != awaited->watch_node) ||
        !has_passed(LASTING_MICROS, live->entered, live->last_ticks))
        return;
    const struct sonde_rec_stall *stall = stall_of(thread);
    struct listing listing;
    if ((stall && stall->since == live->entered) || !begin_listing(&listing, thread))
        return;
    const struct sonde_watch *watch = (const struct sonde_watch *)awaited->watch;
    if (node == awaited->watch_node && sonde_watch_is_intact(watch))
        add_requests(&listing, watch);
    end_listing(&listing, node, live->entered, live->last_ticks);
}

struct totals {
    uint64_t transfers, calls, cpu_ns;
};

static struct totals totals_of(const struct sonde_thread *thread)
{
    struct timespec cpu = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    struct totals totals = {.cpu_ns = (uint64_t)cpu.tv_sec * 1000000000 + (uint64_t)cpu.tv_nsec};
    for (size_t i = 0; i < thread->tallies.capacity; i++) {
        const struct sonde_rec_tally *tally = (const void *)thread->tallies.slots[i].value;
        unsigned type = tally ? tally->entry.type : 0;
        if (type == SONDE_REC_CALLS)
            totals.calls += ((const struct sonde_rec_calls *)tally)->calls;
        else if (type == SONDE_REC_TRANSFERS)
            totals.transfers += ((const struct sonde_rec_transfers *)tally)->count;
        else if (type == SONDE_REC_COMPLETIONS)
            totals.transfers += ((const struct sonde_rec_completions *)tally)->requests;
    }
    return totals;
}

static bool begin_review(struct listing *listing, struct sonde_thread *thread)
{
    const struct sonde_rec_stall *stall = stall_of(thread);
    uint64_t last = stall ? stall->seen : sonde_store_header()->start_ticks;
    return has_passed(POLL_REVIEW_MICROS, last, thread->live->last_ticks) &&
           begin_listing(listing, thread);
}

/* A series of polls goes on for as long as the thread neither starts nor completes a transfer. */
static void end_review(struct listing *listing, const struct sonde_thread *thread, uint32_t node)
{
    struct sonde_rec_stall *stall = listing->stall;
    struct totals totals = totals_of(thread);
    uint64_t now = thread->live->last_ticks;
    bool goes_on = stall->flags & SONDE_STALL_POLLS && stall->transfers == totals.transfers;
    bool works = totals.cpu_ns - stall->cpu_ns > (totals.calls - stall->calls) * IDLE_POLL_NS;
    listing->flags |= SONDE_STALL_POLLS | (works ? SONDE_STALL_WORKS : 0);
    stall->transfers = totals.transfers;
    stall->calls = totals.calls;
    stall->cpu_ns = totals.cpu_ns;
    end_listing(listing, node, goes_on ? stall->since : now, now);
}

void sonde_stall_poll_requests(uint32_t node, const struct sonde_watch *watch)
{
    struct listing listing;
    if (!begin_review(&listing, sonde_local.thread))
        return;
    add_requests(&listing, watch);
    end_review(&listing, sonde_local.thread, node);
}

void sonde_stall_poll_message(uint32_t node, int source, int tag, MPI_Comm comm)
{
    struct listing listing;
    if (!begin_review(&listing, sonde_local.thread))
        return;
    add_awaited(&listing, SONDE_ACTION_RECEIVE, sonde_comm(comm)->id, source, tag);
    end_review(&listing, sonde_local.thread, node);
}
