#include "analysis/waits/books.h"

#include "analysis/waits/route.h"
#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum {
    HISTORY_BUDGET = 64 << 20, /* bytes for all streams; capacities round up to powers of two */
    LONGEST_HISTORY = 1 << 14  /* deeds */
};

void sonde_books_open(struct sonde_books *books, const struct sonde_wait_query *query,
                      struct sonde_waits *waits, const struct sonde_trace_files *trace)
{
    size_t streams = trace->stream_count;
    *books = (struct sonde_books){.query = query,
                                  .finds_causes = !(query->omitted & SONDE_OMIT_CAUSES),
                                  .keeps_trails = !(query->omitted & SONDE_OMIT_EFFORTS),
                                  .waits = waits,
                                  .ledgers = sonde_calloc(streams, sizeof *books->ledgers),
                                  .trail_ends = sonde_calloc(streams, sizeof *books->trail_ends),
                                  .ledger_count = streams,
                                  .places = sonde_places_create()};
    books->judge = sonde_judge_create(query->run, &books->places);
    for (size_t i = 0; i < streams; i++) {
        size_t limit = HISTORY_BUDGET / sizeof(struct sonde_deed) / streams + 1;
        struct sonde_ledger *ledger = &books->ledgers[i];
        ledger->stream = (uint32_t)i;
        ledger->rank = trace->streams[i].process->rank->number;
        ledger->thread = trace->streams[i].thread;
        ledger->selected = sonde_query_has(query, ledger->rank);
        ledger->history.limit = limit < LONGEST_HISTORY ? limit : LONGEST_HISTORY;
    }
}

void sonde_books_close(struct sonde_books *books)
{
    for (size_t i = 0; i < books->ledger_count; i++)
        free(books->ledgers[i].history.deeds);
    free(books->ledgers);
    free(books->trail_ends);
    free(books->trails.steps);
    free(books->charges);
    sonde_judge_free(books->judge);
    sonde_places_free(&books->places);
    sonde_map_free(&books->charge_keys);
    sonde_pool_free(&books->pool);
}

struct sonde_mark *sonde_mark_take(struct sonde_books *books, const struct sonde_ledger *ledger)
{
    struct sonde_mark *mark = books->free_marks;
    if (mark)
        books->free_marks = mark->next_free;
    else
        mark = sonde_pool_alloc(&books->pool, 1, sizeof *mark);
    *mark = (struct sonde_mark){
        .stream = ledger->stream,
        .trail = sonde_trail_hold(&books->trails, books->trail_ends[ledger->stream]),
        .time = ledger->now,
        .ideal = ledger->ideal};
    return mark;
}

void sonde_mark_release(struct sonde_books *books, struct sonde_mark *mark)
{
    if (!mark)
        return;
    if (mark->trail)
        sonde_trail_release(&books->trails, mark->trail);
    mark->next_free = books->free_marks;
    books->free_marks = mark;
}

static inline void extend_trail(struct sonde_books *books, uint32_t stream, uint32_t place,
                                double amount)
{
    if (!books->keeps_trails)
        return;
    uint32_t *end = &books->trail_ends[stream];
    *end = sonde_trail_extend(&books->trails, *end, place, amount);
    if (SONDE_UNLIKELY(sonde_trails_are_long(&books->trails)))
        sonde_trails_condense(&books->trails, &books->places, books->trail_ends,
                              books->ledger_count);
}

static void join_trail(struct sonde_books *books, uint32_t stream, const struct sonde_mark *mark)
{
    uint32_t own = books->trail_ends[stream];
    books->trail_ends[stream] = sonde_trail_hold(&books->trails, mark->trail);
    sonde_trail_release(&books->trails, own);
    if (books->waits->route)
        sonde_route_join(books->waits->route, stream, mark->stream, mark->time);
}

static inline void book(struct sonde_books *books, struct sonde_ledger *ledger,
                        const struct sonde_piece *piece)
{
    books->places.all[piece->deed.place].amount[SONDE_SPENT] += piece->deed.amount;
    if (!(piece->flags & (SONDE_PIECE_OF_MPI | SONDE_PIECE_SAMPLES)))
        ledger->ideal += piece->deed.amount;
    if (books->finds_causes)
        sonde_history_add(&ledger->history, &books->places, piece->deed);
    extend_trail(books, ledger->stream, piece->deed.place, piece->deed.amount);
}

/* Returns false if nothing is left. */
static inline bool clip(struct sonde_deed *deed, int64_t from, int64_t to)
{
    deed->amount = sonde_deed_within(deed, from, to);
    deed->start = deed->start > from ? deed->start : from;
    deed->end = deed->end < to ? deed->end : to;
    return deed->amount > 0;
}

void sonde_ledger_flush(struct sonde_books *books, struct sonde_ledger *ledger)
{
    for (size_t i = 0; i < ledger->piece_count; i++)
        book(books, ledger, &ledger->pieces[i]);
    ledger->piece_count = 0;
}

/* A loop of polls is a few pieces, however long it runs. */
static void absorb_earlier(struct sonde_ledger *ledger, struct sonde_deed *deed)
{
    for (size_t i = 0; i < ledger->piece_count; i++) {
        struct sonde_piece *earlier = &ledger->pieces[i];
        if (earlier->deed.place == deed->place) {
            deed->start = earlier->deed.start;
            deed->amount += earlier->deed.amount;
            memmove(earlier, earlier + 1, (--ledger->piece_count - i) * sizeof *earlier);
            return;
        }
    }
}

void sonde_ledger_add(struct sonde_books *books, struct sonde_ledger *ledger,
                      struct sonde_piece piece)
{
    if (!clip(&piece.deed, ledger->begin, ledger->end))
        return;
    if (!ledger->piece_count && !(piece.flags & SONDE_PIECE_MAY_WAIT)) {
        book(books, ledger, &piece);
        return;
    }
    absorb_earlier(ledger, &piece.deed);
    if (ledger->piece_count == SONDE_MOST_PIECES)
        sonde_ledger_flush(books, ledger);
    ledger->pieces[ledger->piece_count++] = piece;
}

void sonde_ledger_meet(struct sonde_ledger *ledger, uint64_t group, int64_t time)
{
    struct sonde_encounter *slot = ledger->groups;
    for (size_t i = 1; i < SONDE_GROUPS && slot->with != group; i++) {
        if (ledger->groups[i].with == group || ledger->groups[i].time < slot->time)
            slot = &ledger->groups[i];
    }
    *slot = (struct sonde_encounter){group, time};
}

static void pair_up(struct sonde_ledger *one, struct sonde_ledger *other, int64_t time)
{
    one->partners[other->stream % SONDE_PARTNERS] = (struct sonde_encounter){other->stream, time};
    other->partners[one->stream % SONDE_PARTNERS] = (struct sonde_encounter){one->stream, time};
}

/* Any earlier moment would serve too, but would bring in differences that have been evened out. */
static int64_t last_in_step(const struct sonde_ledger *waiting, const struct sonde_ledger *late,
                            int64_t before)
{
    const struct sonde_encounter *pair = &waiting->partners[late->stream % SONDE_PARTNERS];
    int64_t since = pair->with == late->stream && pair->time < before ? pair->time : 0;
    for (size_t i = 0; i < SONDE_GROUPS; i++) {
        const struct sonde_encounter *group = &waiting->groups[i];
        for (size_t k = 0; k < SONDE_GROUPS && group->time > since && group->time < before; k++) {
            if (late->groups[k].with == group->with)
                since = group->time;
        }
    }
    return since;
}

static struct sonde_verdict find_causes(struct sonde_books *books, struct sonde_ledger *ledger,
                                        const struct sonde_dependency *dependency)
{
    struct sonde_ledger *late = &books->ledgers[dependency->mark->stream];
    struct sonde_case wait = {&ledger->history, &late->history, late->stream,
                              last_in_step(ledger, late, dependency->ready), dependency->ready};
    pair_up(ledger, late, dependency->ready);
    return sonde_judge_wait(books->judge, &wait);
}

static void charge(struct sonde_books *books, struct sonde_wait_site site, uint32_t place,
                   double time)
{
    site.rank = books->query->by_rank ? site.rank : 0;
    size_t index = sonde_map_number(&books->charge_keys, sonde_pair(site.path, place),
                                    sonde_pair(site.pattern, site.rank)) -
                   1;
    if (index == books->charge_count) {
        books->charges = sonde_grow(books->charges, books->charge_count++, sizeof *books->charges);
        books->charges[index] = (struct sonde_charge){site, place, 0};
    }
    books->charges[index].time += time;
}

static void book_wait(struct sonde_books *books, struct sonde_ledger *ledger,
                      enum sonde_pattern pattern, const struct sonde_deed *deed,
                      const struct sonde_verdict *verdict)
{
    struct sonde_wait_site site = {pattern, books->places.all[deed->place].activity.path,
                                   ledger->rank};
    if (ledger->selected) {
        struct sonde_wait *wait = sonde_waits_wait(books->waits, site);
        wait->time += deed->amount / 1e9;
        wait->count++;
    }
    for (size_t i = 0; i < verdict->count; i++) {
        const struct sonde_culprit *culprit = &verdict->culprits[i];
        double time = deed->amount * culprit->share;
        sonde_history_add(&ledger->history, &books->places,
                          (struct sonde_deed){deed->start, deed->end, time, culprit->place, true});
        if (ledger->selected)
            charge(books, site, culprit->place, time);
    }
}

/* A stream that polls now and then while it computes is not held up by the late one. */
static bool is_held_up(const struct sonde_ledger *ledger, int64_t ready)
{
    double balance = 0;
    for (size_t i = 0; i < ledger->piece_count; i++) {
        const struct sonde_piece *piece = &ledger->pieces[i];
        double time = sonde_deed_within(&piece->deed, 0, ready);
        balance += piece->flags & SONDE_PIECE_MAY_WAIT ? time : -time;
    }
    return balance > 0;
}

/* Books what came before the dependency was ready. */
static void book_waiting(struct sonde_books *books, struct sonde_ledger *ledger,
                         const struct sonde_dependency *dependency)
{
    struct sonde_verdict verdict = {0};
    bool changes_trail =
        books->keeps_trails && dependency->mark && is_held_up(ledger, dependency->ready);
    for (size_t i = 0; i < ledger->piece_count; i++) {
        struct sonde_piece piece = ledger->pieces[i];
        if (!clip(&piece.deed, 0, dependency->ready))
            continue;
        if (!(piece.flags & SONDE_PIECE_MAY_WAIT)) {
            book(books, ledger, &piece);
            continue;
        }
        if (!changes_trail)
            extend_trail(books, ledger->stream, piece.deed.place, piece.deed.amount);
        if (books->finds_causes && dependency->mark && !verdict.count)
            verdict = find_causes(books, ledger, dependency);
        book_wait(books, ledger, dependency->pattern, &piece.deed, &verdict);
    }
    if (changes_trail)
        join_trail(books, ledger->stream, dependency->mark);
}

void sonde_ledger_settle(struct sonde_books *books, struct sonde_ledger *ledger,
                         const struct sonde_dependency *dependency)
{
    if (dependency->ready > (ledger->piece_count == 1 ? ledger->pieces->deed.start : 0))
        book_waiting(books, ledger, dependency);
    if (dependency->ideal > ledger->ideal && ledger->now <= ledger->end)
        ledger->ideal = dependency->ideal;
    for (size_t i = 0; i < ledger->piece_count; i++) {
        if (clip(&ledger->pieces[i].deed, dependency->ready, INT64_MAX))
            book(books, ledger, &ledger->pieces[i]);
    }
    ledger->piece_count = 0;
}

void sonde_ledger_follow(struct sonde_books *books, struct sonde_ledger *ledger,
                         const struct sonde_mark *mark)
{
    if (mark->stream == ledger->stream || ledger->now > ledger->end)
        return;
    sonde_ledger_flush(books, ledger);
    pair_up(ledger, &books->ledgers[mark->stream], mark->time);
    join_trail(books, ledger->stream, mark);
    ledger->ideal = mark->ideal;
    int64_t lag = ledger->now - (mark->time > ledger->begin ? mark->time : ledger->begin);
    if (lag > 0) {
        struct sonde_activity handover = {SONDE_DOING_HANDOVER, 0};
        uint32_t place = sonde_place(&books->places, ledger->stream, handover);
        books->places.all[place].amount[SONDE_SPENT] += (double)lag;
        extend_trail(books, ledger->stream, place, (double)lag);
        ledger->ideal += (double)lag;
    }
}
