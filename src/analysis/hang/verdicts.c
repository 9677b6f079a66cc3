/* Decides who is stuck. Which of a call's operations have completed cannot be seen, so a rank
 * counts as stuck only if every rank that it may wait for is stuck too, or has left. */
#include "analysis/hang/hang.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

/* How long a message may be on its way, in seconds. */
static const double patience_on_one_host = 1;
static const double patience_across_hosts = 10;
static const double patience_for_unknown_size = 60;
static const double slowest_bytes_per_second = 100e6;

/* The vertices are the waiters and then the parties. Each knows those that wait for it. */
struct graph {
    struct sonde_hang *hang;
    struct vertex {
        size_t *behind;
        size_t behind_count;
        double since; /* of a party: when the last of its members stopped communicating */
        bool is_free; /* it may yet go on */
        bool polls;   /* it waits, perhaps through others, for one that polls */
        size_t walk;  /* the walk that first came by, from 1 */
    } * vertices;
    size_t count;
};

static size_t index_of(const struct graph *graph, const struct sonde_waiter *waiter)
{
    return (size_t)(waiter - graph->hang->waiters);
}

static struct vertex *party_vertex(const struct graph *graph, const struct sonde_need *need)
{
    return &graph->vertices[graph->hang->waiter_count + need->party];
}

static bool has_left(const struct sonde_waiter *waiter)
{
    return waiter->doing >= SONDE_STANCE_FINALIZE;
}

static void add_edge(struct vertex *awaited, size_t waiting)
{
    awaited->behind = sonde_grow(awaited->behind, awaited->behind_count, sizeof waiting);
    awaited->behind[awaited->behind_count++] = waiting;
}

static void link_member(struct graph *graph, size_t party, uint32_t rank)
{
    const struct sonde_hang *hang = graph->hang;
    const struct sonde_waiter *end = hang->waiters + hang->waiter_count;
    const struct sonde_waiter *waiter = sonde_hang_waiter(hang, rank);
    struct vertex *vertex = &graph->vertices[party];
    vertex->is_free |= !waiter;
    for (; waiter && waiter < end && waiter->rank->number == rank; waiter++) {
        add_edge(&graph->vertices[index_of(graph, waiter)], party);
        vertex->since = fmax(vertex->since, waiter->since);
    }
}

static void link_party(struct graph *graph, size_t number)
{
    const struct sonde_party *party = &graph->hang->parties[number];
    size_t index = graph->hang->waiter_count + number;
    graph->vertices[index].is_free = party->open;
    for (size_t i = 0; i < party->ranks.count; i++) {
        struct sonde_rank_range range = party->ranks.ranges[i];
        for (uint32_t rank = range.first; rank <= range.last; rank++)
            link_member(graph, index, rank);
    }
}

/* Whether the thread has been running in its call, in vain, for long enough after the last of its
 * peers stopped. One that a debugger or the scheduler holds up gives no such sign of life. */
static bool has_waited_in_vain(const struct graph *graph, const struct sonde_waiter *waiter)
{
    const struct sonde_hang *hang = graph->hang;
    double patience = hang->run->host_count > 1 ? patience_across_hosts : patience_on_one_host;
    double since = waiter->since;
    bool lacks_a_half = false;
    for (size_t i = 0; i < waiter->need_count; i++) {
        const struct sonde_need *need = &waiter->needs[i];
        if (!need->awaited)
            continue;
        since = fmax(since, party_vertex(graph, need)->since);
        lacks_a_half |= !need->matched && hang->parties[need->party].ranks.count;
        patience += (double)hang->largest_message / slowest_bytes_per_second;
        if (need->matched && need->blocking && need->action == SONDE_ACTION_SEND)
            patience += patience_for_unknown_size;
    }
    return lacks_a_half && waiter->seen - since >= patience;
}

static void link_waiter(struct graph *graph, size_t index)
{
    const struct sonde_hang *hang = graph->hang;
    const struct sonde_waiter *waiter = &hang->waiters[index];
    struct vertex *vertex = &graph->vertices[index];
    vertex->is_free = !has_left(waiter) && !(waiter->certain && has_waited_in_vain(graph, waiter));
    vertex->polls = waiter->doing == SONDE_STANCE_POLLS;
    for (size_t i = 0; i < waiter->need_count; i++) {
        if (waiter->needs[i].awaited)
            add_edge(party_vertex(graph, &waiter->needs[i]), index);
    }
    /* The threads of a rank can set each other free. */
    if (index && hang->waiters[index - 1].rank == waiter->rank) {
        add_edge(vertex, index - 1);
        add_edge(vertex - 1, index);
    }
}

static bool *freedom(struct vertex *vertex)
{
    return &vertex->is_free;
}

static bool *polling(struct vertex *vertex)
{
    return &vertex->polls;
}

/* Hands a mark on to all that wait for a vertex which has it. */
static void spread(struct graph *graph, bool *(*mark)(struct vertex *vertex))
{
    size_t *stack = sonde_calloc(graph->count, sizeof *stack);
    size_t depth = 0;
    for (size_t i = 0; i < graph->count; i++) {
        if (*mark(&graph->vertices[i]))
            stack[depth++] = i;
    }
    while (depth) {
        const struct vertex *vertex = &graph->vertices[stack[--depth]];
        for (size_t i = 0; i < vertex->behind_count; i++) {
            bool *marked = mark(&graph->vertices[vertex->behind[i]]);
            if (!*marked)
                stack[depth++] = vertex->behind[i];
            *marked = true;
        }
    }
    free(stack);
}

/* How well a peer explains a wait. A send may have been buffered, so a receive says more. */
static int blame(const struct sonde_waiter *waiter, const struct sonde_need *need,
                 const struct sonde_waiter *peer)
{
    if (peer->rank == waiter->rank)
        return 1;
    int weight = peer->doing == SONDE_STANCE_DIED ? 6 : has_left(peer) ? 2 : 4;
    return weight + (need->action == SONDE_ACTION_SEND ? 0 : 4);
}

/* The peer that best explains why a stuck waiter is stuck. */
static const struct sonde_waiter *follow(const struct graph *graph,
                                         const struct sonde_waiter *waiter)
{
    const struct sonde_waiter *best = waiter;
    int most = 0;
    for (size_t n = 0; n < waiter->need_count; n++) {
        const struct sonde_need *need = &waiter->needs[n];
        if (!need->awaited || need->matched)
            continue;
        const struct sonde_rank_list *ranks = &graph->hang->parties[need->party].ranks;
        for (size_t i = 0; i < ranks->count; i++) {
            for (uint32_t rank = ranks->ranges[i].first; rank <= ranks->ranges[i].last; rank++) {
                const struct sonde_waiter *peer = sonde_hang_waiter(graph->hang, rank);
                if (blame(waiter, need, peer) <= most)
                    continue;
                most = blame(waiter, need, peer);
                best = peer;
            }
        }
    }
    return best;
}

static enum sonde_verdict add_knot(struct graph *graph, const size_t *trail, size_t length,
                                   const struct sonde_waiter *end)
{
    struct sonde_hang *hang = graph->hang;
    size_t first = length - 1;
    while (!has_left(end) && trail[first] != index_of(graph, end))
        first--;
    struct sonde_knot knot = {.step_count = length - first, .end = end};
    knot.verdict = end->doing == SONDE_STANCE_DIED       ? SONDE_VERDICT_PEER_DIED
                   : graph->vertices[trail[first]].polls ? SONDE_VERDICT_PROBABLE
                                                         : SONDE_VERDICT_DEADLOCK;
    knot.steps = sonde_calloc(knot.step_count, sizeof(void *));
    for (size_t i = first; i < length; i++)
        knot.steps[i - first] = &hang->waiters[trail[i]];
    hang->knots = sonde_grow(hang->knots, hang->knot_count, sizeof knot);
    hang->knots[hang->knot_count++] = knot;
    if (knot.verdict > hang->verdict)
        hang->verdict = knot.verdict;
    return knot.verdict;
}

/* Follows the waits from a stuck waiter until they come round, reach a rank that has left, or join
 * an earlier walk. `trail` has room for all waiters. */
static void walk_from(struct graph *graph, size_t start, size_t *trail)
{
    struct sonde_waiter *waiters = graph->hang->waiters;
    size_t length = 0;
    size_t at = start;
    while (!has_left(&waiters[at]) && !graph->vertices[at].walk) {
        graph->vertices[at].walk = start + 1;
        trail[length++] = at;
        at = index_of(graph, follow(graph, &waiters[at]));
    }
    if (!length)
        return;
    bool is_new = has_left(&waiters[at]) || graph->vertices[at].walk == start + 1;
    enum sonde_verdict verdict =
        is_new ? add_knot(graph, trail, length, &waiters[at]) : waiters[at].verdict;
    for (size_t i = 0; i < length; i++) {
        bool may_give_up = verdict == SONDE_VERDICT_DEADLOCK && graph->vertices[trail[i]].polls;
        waiters[trail[i]].verdict = may_give_up ? SONDE_VERDICT_PROBABLE : verdict;
    }
}

void sonde_hang_judge(struct sonde_hang *hang)
{
    struct graph graph = {.hang = hang, .count = hang->waiter_count + hang->party_count};
    graph.vertices = sonde_calloc(graph.count, sizeof *graph.vertices);
    for (size_t i = 0; i < hang->party_count; i++)
        link_party(&graph, i);
    for (size_t i = 0; i < hang->waiter_count; i++)
        link_waiter(&graph, i);
    spread(&graph, freedom);
    spread(&graph, polling);

    size_t *trail = sonde_calloc(hang->waiter_count, sizeof *trail);
    for (size_t i = 0; i < hang->waiter_count; i++) {
        if (!graph.vertices[i].is_free)
            walk_from(&graph, i, trail);
    }
    free(trail);
    for (size_t i = 0; i < graph.count; i++)
        free(graph.vertices[i].behind);
    free(graph.vertices);
}
