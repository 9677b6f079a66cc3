#include "views/totals.h"

#include <stdlib.h>

enum {
    ON_DEVICE = 1 << 8 /* beside the size bin */
};

static void take(struct sonde_totals *totals, const struct sonde_tally *tally)
{
    struct sonde_transfers transfers;
    if (!sonde_tally_transfers(tally, &transfers) || transfers.flags & SONDE_TRANSFER_NO_DATA)
        return;
    struct sonde_calls calls = {
        .calls = transfers.count, .time = transfers.time, .bytes_sent = transfers.size};
    uint32_t place = transfers.flags & SONDE_TRANSFER_ON_DEVICE ? ON_DEVICE : 0;
    sonde_totals_add(totals, tally, totals->request->run->nodes[tally->node].function,
                     sonde_pair(transfers.comm_size, transfers.size_bin | place), &calls);
}

static bool has_device_buffers(const struct sonde_totals *totals)
{
    for (size_t i = 0; i < totals->count; i++) {
        if (totals->rows[i].b & ON_DEVICE)
            return true;
    }
    return false;
}

bool sonde_build_sizes(const struct sonde_request *request, struct sonde_table *table,
                       struct sonde_error *error)
{
    static const struct sonde_column columns[] = {
        {"name", "function", SONDE_CODE, false},         {"comm_size", "ranks", SONDE_COUNT, false},
        {"min_bytes", "bytes from", SONDE_COUNT, false}, {"max_bytes", "to", SONDE_COUNT, false},
        {"calls", "calls", SONDE_COUNT, false},          {"time_s", "time", SONDE_SECONDS, false},
        {"bytes", "bytes", SONDE_BYTES, true},
    };
    static const struct sonde_column memory = {"memory", "memory", SONDE_CODE, false};
    struct sonde_totals totals = {.request = request, .type = SONDE_REC_TRANSFERS, .take = take};
    bool read = sonde_totals_collect(&totals, error);
    sonde_part_columns(request, table);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    bool shows_memory = has_device_buffers(&totals);
    sonde_spread_columns(request, table);
    sonde_table_columns(table, &memory, shows_memory);
    for (size_t i = 0; i < totals.count; i++) {
        const struct sonde_total *row = &totals.rows[i];
        sonde_put_part(request, table, row);
        sonde_put_text(table, request->run->functions[row->a].name);
        sonde_put_integer(table, row->b >> 32)->set = row->b >> 32;
        sonde_put_integer(table, sonde_size_bin_min((uint8_t)row->b));
        sonde_put_integer(table, sonde_size_bin_max((uint8_t)row->b));
        sonde_put_integer(table, row->sum.calls);
        sonde_put_real(table, row->sum.time);
        sonde_put_integer(table, row->sum.bytes_sent);
        sonde_put_spread(&totals, table, row);
        if (shows_memory)
            sonde_put_text(table, row->b & ON_DEVICE ? "device" : "host");
    }
    free(totals.rows);
    return read;
}
