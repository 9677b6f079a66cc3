#include "views/totals.h"

#include <stdlib.h>

static const char *const kind_names[] = {"p2p", "rma", "shmem"};

/* By enum sonde_peer_kind. */
static const struct {
    unsigned name;
    bool inbound;
} kinds[] = {[SONDE_PEER_P2P] = {0, false},
             [SONDE_PEER_RMA_PUT] = {1, false},
             [SONDE_PEER_RMA_GET] = {1, true},
             [SONDE_PEER_SHMEM_PUT] = {2, false},
             [SONDE_PEER_SHMEM_GET] = {2, true}};

static void take(struct sonde_totals *totals, const struct sonde_tally *tally)
{
    struct sonde_run *run = totals->request->run;
    struct sonde_traffic traffic;
    if (!sonde_tally_traffic(run, tally, &traffic))
        return;
    bool by_host = totals->request->by == SONDE_BY_HOST;
    const struct sonde_rank *rank = tally->process->rank;
    const struct sonde_rank *other = sonde_run_rank(run, (uint32_t)traffic.peer);
    if (traffic.peer < 0 || (by_host && !other)) {
        sonde_run_warn(run, "the matrix leaves out traffic with processes that left no record");
        return;
    }
    uint32_t self = by_host ? rank->host : rank->number;
    uint32_t peer = by_host ? other->host : (uint32_t)traffic.peer;
    uint64_t ends = kinds[traffic.kind].inbound ? sonde_pair(peer, self) : sonde_pair(self, peer);
    struct sonde_calls calls = {.calls = traffic.messages, .bytes_sent = traffic.bytes};
    sonde_totals_add(totals, tally, kinds[traffic.kind].name, ends, &calls);
}

static void put_end(const struct sonde_request *request, struct sonde_table *table, uint32_t end)
{
    if (request->by == SONDE_BY_HOST)
        sonde_put_text(table, request->run->hosts[end]);
    else
        sonde_put_integer(table, end);
}

bool sonde_build_matrix(const struct sonde_request *request, struct sonde_table *table,
                        struct sonde_error *error)
{
    enum sonde_type end = request->by == SONDE_BY_HOST ? SONDE_TEXT : SONDE_ID;
    const struct sonde_column columns[] = {
        {"kind", "kind", SONDE_TEXT, false},
        {"from", "from", end, false},
        {"to", "to", end, false},
        {"messages", "messages", SONDE_COUNT, false},
        {"bytes", "bytes", SONDE_BYTES, false},
    };
    struct sonde_totals totals = {.request = request, .type = SONDE_REC_PEER, .take = take};
    bool read = sonde_totals_collect(&totals, error);
    if (request->by == SONDE_BY_RANK)
        sonde_part_columns(request, table);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    for (size_t i = 0; i < totals.count; i++) {
        const struct sonde_total *row = &totals.rows[i];
        if (request->by == SONDE_BY_RANK)
            sonde_put_part(request, table, row);
        sonde_put_text(table, kind_names[row->a]);
        put_end(request, table, (uint32_t)(row->b >> 32));
        put_end(request, table, (uint32_t)row->b);
        sonde_put_integer(table, row->sum.calls);
        sonde_put_integer(table, row->sum.bytes_sent);
    }
    free(totals.rows);
    return read;
}
