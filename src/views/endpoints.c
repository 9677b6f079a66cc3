/* The view of UCX's endpoints: a row for those that agree in their reach, lanes and thresholds. */
#include "analysis/ucx.h"
#include "analysis/ucx_endpoints.h"
#include "base/alloc.h"
#include "views/transports.h"

#include <stdlib.h>

/* `ranks` are the peers of one rank, or else the ranks that have such endpoints. */
static void put_group(const struct sonde_request *request, struct sonde_table *table,
                      const struct sonde_ucx_group *group, const struct sonde_rank_list *ranks)
{
    static const char *const reaches[] = {[SONDE_UCX_OTHER_HOST] = "other host",
                                          [SONDE_UCX_SAME_HOST] = "same host",
                                          [SONDE_UCX_SAME_RANK] = "self",
                                          [SONDE_UCX_UNKNOWN_PEER] = NULL};
    const struct sonde_ucx_setup *setup = group->setup;
    sonde_put_ranks(table, ranks, SIZE_MAX);
    sonde_put_text(table, reaches[group->reach]);
    sonde_put_integer(table, group->count);
    sonde_put_text(table, setup->transport);
    sonde_put_text(table, setup->device);
    sonde_put_text(table, setup->bulk_transport);
    for (size_t send = 0; send < SONDE_UCX_SENDS; send++)
        sonde_put_integer(table, setup->rendezvous[send])->set =
            setup->rendezvous[send] != SONDE_UCX_NO_THRESHOLD;
    sonde_put_text(table, request->for_text ? setup->lane_names : setup->lanes)->set =
        *setup->lanes;
}

static void put_by_rank(const struct sonde_request *request, struct sonde_table *table,
                        const struct sonde_ucx_endpoints *endpoints)
{
    for (size_t i = 0; i < endpoints->count; i++) {
        const struct sonde_ucx_group *group = &endpoints->groups[i];
        if (sonde_request_has(request, group->rank->number)) {
            sonde_put_integer(table, group->rank->number);
            put_group(request, table, group, &group->peers);
        }
    }
}

struct row {
    struct sonde_ucx_group sum;
    struct sonde_rank_list owners;
};

static void put_summed(const struct sonde_request *request, struct sonde_table *table,
                       const struct sonde_ucx_endpoints *endpoints)
{
    struct row *rows = sonde_calloc(endpoints->count + 1, sizeof *rows);
    struct sonde_map numbers = {0};
    for (size_t i = 0; i < endpoints->count; i++) {
        const struct sonde_ucx_group *group = &endpoints->groups[i];
        if (!sonde_request_has(request, group->rank->number))
            continue;
        struct row *row = &rows[sonde_map_number(&numbers, group->reach, (uintptr_t)group->setup)];
        row->sum.reach = group->reach;
        row->sum.setup = group->setup;
        row->sum.count += group->count;
        sonde_rank_list_add(&row->owners, group->rank->number, group->rank->number);
    }
    for (enum sonde_ucx_reach reach = 0; reach <= SONDE_UCX_UNKNOWN_PEER; reach++) {
        for (size_t i = 1; i <= numbers.count; i++) {
            if (rows[i].sum.reach == reach)
                put_group(request, table, &rows[i].sum, &rows[i].owners);
        }
    }
    for (size_t i = 1; i <= numbers.count; i++)
        free(rows[i].owners.ranges);
    sonde_map_free(&numbers);
    free(rows);
}

bool sonde_build_endpoints(const struct sonde_request *request, struct sonde_table *table,
                           struct sonde_error *error)
{
    static const struct sonde_column by_rank[] = {{"rank", "rank", SONDE_ID, false},
                                                  {"peers", "peers", SONDE_TEXT, false}};
    static const struct sonde_column summed[] = {{"ranks", "ranks", SONDE_TEXT, false}};
    static const struct sonde_column columns[] = {
        {"reach", "to", SONDE_TEXT, false},
        {"endpoints", "endpoints", SONDE_COUNT, false},
        {"transport", "eager", SONDE_TEXT, false},
        {"device", NULL, SONDE_TEXT, false},
        {"bulk_transport", "bulk", SONDE_TEXT, false},
        {"rendezvous_bytes", "rendezvous", SONDE_BYTES, false},
        {"rendezvous_fast_bytes", "if fast", SONDE_BYTES, true},
        {"rendezvous_multi_bytes", NULL, SONDE_BYTES, false},
        {"lanes", "lanes", SONDE_TEXT, false},
    };
    struct sonde_ucx_endpoints endpoints = {0};
    bool read = sonde_ucx_warn(request->run, error) &&
                sonde_ucx_endpoints_read(&endpoints, request->run, error);
    sonde_table_columns(table, request->by ? by_rank : summed,
                        request->by ? SONDE_COUNT_OF(by_rank) : SONDE_COUNT_OF(summed));
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    if (read)
        (request->by ? put_by_rank : put_summed)(request, table, &endpoints);
    sonde_ucx_endpoints_free(&endpoints);
    return read;
}
