#include "analysis/openmp.h"

#include "analysis/active_time.h"
#include "analysis/store.h"
#include "base/alloc.h"
#include "record/format_openmp.h"

#include <math.h>
#include <stdlib.h>

struct ledger {
    const struct sonde_rank_data *data;
    const struct sonde_run *run;
    struct sonde_openmp_rank account;
    struct sonde_map numbers; /* of shares, by function and thread */
    struct sonde_map largest; /* team, by node */
    uint32_t primary;         /* the thread that runs the serial code */
};

static bool is_parallel(const struct sonde_function *function)
{
    return function->kind == SONDE_KIND_OPENMP && function->call_class == SONDE_CLASS_PARALLEL;
}

bool sonde_run_has_openmp(const struct sonde_run *run)
{
    for (size_t i = 0; i < run->function_count; i++) {
        if (is_parallel(&run->functions[i]))
            return true;
    }
    return false;
}

/* The innermost parallel region at or above the node, or 0. */
static uint32_t region_of(const struct sonde_run *run, uint32_t node)
{
    while (node && !is_parallel(sonde_node_function(run, node)))
        node = run->nodes[node].enclosing;
    return node;
}

static uint32_t outer_region(const struct sonde_run *run, uint32_t region)
{
    return region_of(run, run->nodes[region].enclosing);
}

static enum sonde_openmp_use use_of(const struct sonde_run *run, uint32_t node)
{
    const struct sonde_function *function = sonde_node_function(run, node);
    if (sonde_kind_communicates(function->kind))
        return SONDE_OPENMP_MPI;
    if (function->kind == SONDE_KIND_OPENMP && function->call_class == SONDE_CLASS_MANAGEMENT)
        return SONDE_OPENMP_OVERHEAD;
    bool waits =
        function->call_class >= SONDE_CLASS_LOCK && function->call_class <= SONDE_CLASS_WAIT;
    return waits ? SONDE_OPENMP_WAIT : SONDE_OPENMP_WORK;
}

/* For use until the next call. */
static struct sonde_openmp_share *share_of(struct ledger *ledger, uint32_t region, uint32_t thread)
{
    struct sonde_openmp_rank *account = &ledger->account;
    uint32_t function = ledger->run->nodes[region].function;
    uint32_t number = sonde_map_number(&ledger->numbers, function, thread);
    if (number > account->share_count) {
        account->shares =
            sonde_grow(account->shares, account->share_count++, sizeof *account->shares);
        account->shares[number - 1] =
            (struct sonde_openmp_share){.function = function, .node = region, .thread = thread};
    }
    return &account->shares[number - 1];
}

static void charge(struct ledger *ledger, uint32_t node, uint32_t thread, double time)
{
    uint32_t region = region_of(ledger->run, node);
    if (region || thread == ledger->primary)
        share_of(ledger, region, thread)->time[use_of(ledger->run, node)] += time;
}

static bool is_outside_span(const struct sonde_run *run, uint32_t node)
{
    for (; node; node = run->nodes[node].enclosing) {
        const struct sonde_function *function = sonde_node_function(run, node);
        if (sonde_kind_communicates(function->kind) &&
            function->call_class == SONDE_CLASS_LIFECYCLE)
            return true;
    }
    return false;
}

/* A call's time is taken from what encloses it. That of a share is not, since only one member was
 * there. */
static void add_call(struct ledger *ledger, uint32_t node, uint32_t thread, double time)
{
    const struct sonde_function *function = sonde_node_function(ledger->run, node);
    if (!function->kind || function->call_class == SONDE_CLASS_IDLE ||
        is_outside_span(ledger->run, node))
        return;
    charge(ledger, node, thread, time);
    if (!is_parallel(function))
        charge(ledger, ledger->run->nodes[node].enclosing, thread, -time);
}

static const struct sonde_rec_openmp_teams *as_teams(const struct ledger *ledger,
                                                     const struct sonde_tally *tally)
{
    const struct sonde_rec_openmp_teams *teams =
        sonde_tally_as(tally, SONDE_REC_OPENMP_TEAMS, sizeof *teams);
    return teams && teams->teams && is_parallel(sonde_node_function(ledger->run, tally->node))
               ? teams
               : NULL;
}

static void note_team(struct ledger *ledger, uint32_t region, uint32_t thread, uint64_t size)
{
    struct sonde_openmp_share *share = share_of(ledger, region, thread);
    size = size > UINT16_MAX ? UINT16_MAX : size;
    if (size > share->largest_team)
        share->largest_team = (uint32_t)size;
    if (size > sonde_map_get(&ledger->largest, region, 0))
        sonde_map_set(&ledger->largest, region, 0, size);
}

static void add_elapsed(struct ledger *ledger, uint32_t region, uint32_t thread, double time)
{
    share_of(ledger, region, thread)->elapsed += time;
    charge(ledger, ledger->run->nodes[region].enclosing, thread, -time);
    if (!outer_region(ledger->run, region) && thread == ledger->primary)
        share_of(ledger, 0, thread)->elapsed -= time;
}

static void add_tally(struct ledger *ledger, const struct sonde_tally *tally)
{
    const struct sonde_rec_openmp_teams *teams = as_teams(ledger, tally);
    struct sonde_calls calls;
    if (teams) {
        share_of(ledger, tally->node, tally->thread)->teams += teams->teams;
        note_team(ledger, tally->node, tally->thread, teams->largest);
        add_elapsed(ledger, tally->node, tally->thread, sonde_tally_seconds(tally, teams->ticks));
    } else if (sonde_tally_calls(tally, &calls)) {
        add_call(ledger, tally->node, tally->thread, calls.time);
        if (is_parallel(sonde_node_function(ledger->run, tally->node)))
            share_of(ledger, tally->node, tally->thread)->shares += calls.calls;
    }
}

/* The thread that spent longest in outermost regions of its own opening. */
static uint32_t find_primary(const struct ledger *ledger)
{
    const struct sonde_rank_data *data = ledger->data;
    double *elapsed = sonde_calloc(data->rank->thread_count + 1, sizeof *elapsed);
    uint32_t primary = 0;
    for (const struct sonde_tally *tally = data->tallies; tally < data->tallies + data->tally_count;
         tally++) {
        const struct sonde_rec_openmp_teams *teams = as_teams(ledger, tally);
        if (!teams || outer_region(ledger->run, tally->node))
            continue;
        elapsed[tally->thread] += sonde_tally_seconds(tally, teams->ticks);
        if (elapsed[tally->thread] > elapsed[primary])
            primary = tally->thread;
    }
    free(elapsed);
    return primary;
}

static double open_share_time(const struct sonde_rank_data *data, uint32_t thread)
{
    for (const struct sonde_tally *tally = data->tallies; tally < data->tallies + data->tally_count;
         tally++) {
        const struct sonde_rec_openmp_share *share =
            sonde_tally_as(tally, SONDE_REC_OPENMP_SHARE, sizeof *share);
        if (share && tally->thread == thread)
            return sonde_active_seconds(tally->process, share->began,
                                        sonde_active_end(tally->process));
    }
    return 0;
}

/* Of a share that had not ended, only the outermost region's start is known. */
static void add_open_call(struct ledger *ledger, const struct sonde_open_call *call,
                          struct sonde_map *members)
{
    const struct sonde_run *run = ledger->run;
    uint32_t region = region_of(run, call->node);
    if (use_of(run, call->node) != SONDE_OPENMP_WORK)
        add_call(ledger, call->node, call->thread, call->time);
    if (!region)
        return;
    while (outer_region(run, region))
        region = outer_region(run, region);
    double time = open_share_time(ledger->data, call->thread);
    charge(ledger, region, call->thread, time);
    if (call->thread == ledger->primary)
        add_elapsed(ledger, region, call->thread, time);
    uint64_t seen = sonde_map_get(members, region, 0) + 1;
    sonde_map_set(members, region, 0, seen);
    note_team(ledger, region, call->thread, seen);
}

static uint32_t width_at(const struct ledger *ledger, uint32_t region)
{
    double width = 1;
    for (; region; region = outer_region(ledger->run, region))
        width *= fmax((double)sonde_map_get(&ledger->largest, region, 0), 1);
    return (uint32_t)fmin(width, fmax(ledger->data->rank->thread_count, 1));
}

static void settle(struct ledger *ledger)
{
    struct sonde_openmp_rank *account = &ledger->account;
    double span = ledger->data->rank->times.span, occupied = 0;
    for (size_t i = 0; i < account->share_count; i++) {
        struct sonde_openmp_share *share = &account->shares[i];
        share->width = width_at(ledger, share->node);
        if (share->width > account->width)
            account->width = share->width;
        share->elapsed = fmax(share->elapsed, 0);
        for (size_t use = 0; use < SONDE_OPENMP_USES; use++)
            occupied += share->time[use] = fmax(share->time[use], 0);
        /* Regions outside the span cannot be told from the others. */
        double *work = &account->work[share->thread];
        *work = fmin(fmax(*work, 0) + share->time[SONDE_OPENMP_WORK], span);
    }
    account->idle = account->width > 1 ? fmax(account->width * span - occupied, 0) : 0;
}

struct sonde_openmp_rank sonde_openmp_account(const struct sonde_rank_data *data)
{
    const struct sonde_rank *rank = data->rank;
    struct ledger ledger = {.data = data, .run = data->run, .account.width = 1};
    struct sonde_openmp_rank *account = &ledger.account;
    account->work = sonde_calloc(rank->thread_count + 1, sizeof *account->work);
    for (uint32_t thread = 0; thread < rank->thread_count; thread++)
        account->work[thread] = -1;
    /* A summary without OpenMP asks this for every rank, and a map would cost two system calls. */
    if (!data->tally_count && !data->open_call_count) {
        account->work[0] = rank->times.compute;
        return ledger.account;
    }

    ledger.primary = find_primary(&ledger);
    share_of(&ledger, 0, ledger.primary)->elapsed = rank->times.span;
    charge(&ledger, 0, ledger.primary, rank->times.span);
    for (size_t i = 0; i < data->tally_count; i++)
        add_tally(&ledger, &data->tallies[i]);
    struct sonde_map members = {0};
    for (size_t i = 0; i < data->open_call_count; i++)
        add_open_call(&ledger, &data->open_calls[i], &members);

    if (account->share_count > 1) {
        settle(&ledger);
    } else {
        account->share_count = 0;
        account->work[0] = rank->times.compute;
    }
    sonde_map_free(&members);
    sonde_map_free(&ledger.numbers);
    sonde_map_free(&ledger.largest);
    return ledger.account;
}

void sonde_openmp_rank_free(struct sonde_openmp_rank *account)
{
    free(account->shares);
    free(account->work);
}
