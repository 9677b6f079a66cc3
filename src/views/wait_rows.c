#include "views/wait_rows.h"

#include "base/alloc.h"

#include <stdlib.h>

const struct sonde_pattern_words sonde_patterns[SONDE_PATTERN_COUNT] = {
    [SONDE_LATE_SENDER] = {"late_sender", "late sender"},
    [SONDE_LATE_RECEIVER] = {"late_receiver", "late receiver"},
    [SONDE_WAIT_AT_COLLECTIVE] = {"collective", "wait at a collective"},
    [SONDE_LATE_BROADCAST] = {"late_broadcast", "late broadcast"},
    [SONDE_EARLY_REDUCE] = {"early_reduce", "early reduce"},
    [SONDE_WAIT_AT_FENCE] = {"rma_fence", "wait at a fence"},
    [SONDE_WAIT_AT_WINDOW] = {"rma_window", "wait to make or free a window"},
    [SONDE_LATE_POST] = {"late_post", "late post"},
    [SONDE_LATE_COMPLETE] = {"late_complete", "late complete"},
    [SONDE_LOCK_CONTENTION] = {"rma_lock", "wait for a window's lock"},
    [SONDE_WAIT_AT_TEAM_BARRIER] = {"openmp_barrier", "wait at an OpenMP barrier"},
};

static bool find(const struct sonde_wait_query *query, bool ignore_trace, struct sonde_waits *waits,
                 struct sonde_error *error)
{
    return !ignore_trace && sonde_trace_size(query->run)
               ? sonde_waits_replay(query, waits, error)
               : sonde_waits_estimate(query, waits, error);
}

bool sonde_find_waits(const struct sonde_request *request, unsigned omitted,
                      struct sonde_waits *waits, struct sonde_error *error)
{
    struct sonde_wait_query query = {request->run, &request->ranks, false, omitted};
    return find(&query, false, waits, error);
}

static uint64_t site_key(struct sonde_wait_site site)
{
    return sonde_pair(site.pattern, site.path);
}

struct sonde_wait_site sonde_site_of(const struct sonde_share *share)
{
    return (struct sonde_wait_site){(enum sonde_pattern)(share->key >> 32), (uint32_t)share->key,
                                    share->rank};
}

struct sonde_activity sonde_activity_of(const struct sonde_share *share)
{
    return (struct sonde_activity){(enum sonde_activity_kind)(share->key % SONDE_ACTIVITY_KINDS),
                                   (uint32_t)(share->key / SONDE_ACTIVITY_KINDS)};
}

const struct sonde_share *sonde_main_cause(const struct sonde_shares *causes)
{
    const struct sonde_share *largest = causes->items;
    if (!largest || sonde_activity_of(largest).kind != SONDE_DOING_WORK_BEFORE)
        return largest;
    for (size_t i = 1; i < causes->count && 3 * causes->items[i].time >= largest->time; i++) {
        const struct sonde_share *cause = &causes->items[i];
        if (cause->rank == largest->rank && sonde_activity_of(cause).kind == SONDE_DOING_WORK)
            return cause;
    }
    return largest;
}

static void collect_causes(struct sonde_wait_rows *rows, bool by_rank)
{
    struct sonde_map numbers = {0};
    for (size_t i = 0; i < rows->sites.count; i++)
        sonde_map_number(&numbers, rows->sites.items[i].key,
                         by_rank ? rows->sites.items[i].rank : 0);
    rows->causes = sonde_calloc(rows->sites.count + 1, sizeof *rows->causes);
    for (size_t i = 0; i < rows->waits.cause_count; i++) {
        const struct sonde_cause *cause = &rows->waits.causes[i];
        size_t index = sonde_map_get(&numbers, site_key(cause->site), cause->site.rank) - 1;
        sonde_shares_add(&rows->causes[index],
                         (struct sonde_share){.key = sonde_activity_key(cause->activity),
                                              .rank = cause->rank,
                                              .time = cause->time});
    }
    for (size_t i = 0; i < rows->sites.count; i++)
        sonde_shares_sum(&rows->causes[i], false);
    sonde_map_free(&numbers);
}

bool sonde_wait_rows_collect(const struct sonde_request *request, struct sonde_wait_rows *rows,
                             struct sonde_error *error)
{
    bool by_rank = request->by == SONDE_BY_RANK;
    struct sonde_wait_query query = {request->run, &request->ranks, by_rank, SONDE_OMIT_EFFORTS};
    if (!find(&query, rows->ignore_trace, &rows->waits, error))
        return false;
    for (size_t i = 0; i < rows->waits.wait_count; i++) {
        const struct sonde_wait *wait = &rows->waits.waits[i];
        sonde_shares_add(&rows->sites, (struct sonde_share){.key = site_key(wait->site),
                                                            .rank = wait->site.rank,
                                                            .time = wait->time,
                                                            .count = wait->count});
    }
    sonde_shares_sum(&rows->sites, by_rank);
    collect_causes(rows, by_rank);
    return true;
}

void sonde_wait_rows_free(struct sonde_wait_rows *rows)
{
    for (size_t i = 0; i < rows->sites.count; i++)
        sonde_shares_free(&rows->causes[i]);
    free(rows->causes);
    sonde_shares_free(&rows->sites);
    sonde_waits_free(&rows->waits);
}
