#include "base/alloc.h"
#include "views/totals.h"

#include <stdlib.h>

static void take(struct sonde_totals *totals, const struct sonde_tally *tally)
{
    struct sonde_transfers transfers;
    if (!sonde_tally_transfers(tally, &transfers) || !transfers.comm)
        return;
    struct sonde_calls calls = {
        .calls = transfers.count, .time = transfers.time, .bytes_sent = transfers.size};
    sonde_totals_add(totals, tally, transfers.comm, 0, &calls);
}

/* As in "2x3p", where p marks a periodic dimension. */
static void put_topology(struct sonde_table *table, const struct sonde_comm *comm)
{
    char *text = NULL;
    for (uint32_t i = 0; i < comm->dimension_count; i++)
        sonde_join(&text, "x",
                   sonde_format("%d%s", comm->dimensions[i].size,
                                comm->dimensions[i].periodic ? "p" : ""));
    sonde_put_owned(table, text);
}

static void put_row(const struct sonde_request *request, struct sonde_table *table,
                    const struct sonde_total *row)
{
    const struct sonde_comm *comm = &request->run->comms[row->a];
    struct sonde_rank_list members = {0};
    for (uint32_t i = 0; i < comm->member_count; i++)
        sonde_rank_list_add(&members, comm->members[i], comm->members[i]);
    char *ranks = sonde_rank_list_text(&members, SIZE_MAX);
    sonde_put_part(request, table, row);
    sonde_put_integer(table, row->a);
    sonde_put_text(table, comm->origin == SONDE_COMM_OVERFLOW ? "[others]" : comm->name);
    sonde_put_integer(table, comm->size);
    sonde_put_integer(table, comm->remote_size)->set = comm->remote_size;
    sonde_put_text(table, ranks);
    put_topology(table, comm);
    sonde_put_integer(table, row->sum.calls);
    sonde_put_real(table, row->sum.time);
    sonde_put_integer(table, row->sum.bytes_sent);
    sonde_put_text(table, comm->creator);
    sonde_put_integer(table, comm->parent)->set = comm->parent;
    free(ranks);
    free(members.ranges);
}

static bool is_listed_unused(const struct sonde_request *request, const struct sonde_comm *comm)
{
    for (uint32_t i = 0; !request->by && comm->origin != SONDE_COMM_SELF && i < comm->member_count;
         i++) {
        if (sonde_request_has(request, comm->members[i]))
            return true;
    }
    return false;
}

bool sonde_build_communicators(const struct sonde_request *request, struct sonde_table *table,
                               struct sonde_error *error)
{
    static const struct sonde_column columns[] = {
        {"id", "id", SONDE_ID, false},          {"name", "name", SONDE_TEXT, false},
        {"size", "size", SONDE_COUNT, false},   {"remote_size", "remote", SONDE_COUNT, false},
        {"ranks", "ranks", SONDE_TEXT, false},  {"topology", "grid", SONDE_TEXT, false},
        {"calls", "calls", SONDE_COUNT, false}, {"time_s", "time", SONDE_SECONDS, false},
        {"bytes", "bytes", SONDE_BYTES, true},  {"creator", "made by", SONDE_CODE, true},
        {"parent", "from", SONDE_ID, true},
    };
    const struct sonde_run *run = request->run;
    struct sonde_totals totals = {.request = request, .type = SONDE_REC_TRANSFERS, .take = take};
    bool read = sonde_totals_collect(&totals, error);
    sonde_part_columns(request, table);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    bool *used = sonde_calloc(run->comm_count, sizeof *used);
    for (size_t i = 0; i < totals.count; i++) {
        used[totals.rows[i].a] = true;
        put_row(request, table, &totals.rows[i]);
    }
    for (size_t id = 1; id < run->comm_count; id++) {
        if (!used[id] && is_listed_unused(request, &run->comms[id]))
            put_row(request, table, &(struct sonde_total){.a = id});
    }
    free(used);
    free(totals.rows);
    return read;
}
