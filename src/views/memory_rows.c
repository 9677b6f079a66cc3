#include "views/memory_rows.h"

#include "base/alloc.h"
#include "record/format_memory.h"
#include "views/places.h"

#include <stdlib.h>
#include <string.h>

const struct sonde_node *sonde_memory_caller(const struct sonde_run *run, uint32_t node)
{
    return sonde_program_frame(run, run->nodes[node].parent);
}

static uint64_t site_of(const struct sonde_run *run, uint32_t node)
{
    const struct sonde_node *caller = sonde_memory_caller(run, node);
    const char *file = caller->location.file ? caller->location.file : "";
    return sonde_hash_bytes(sonde_pair(caller->function, caller->location.line), file,
                            strlen(file));
}

static void close_rank(struct sonde_memory_row *row)
{
    if (row->ranks == 1 || row->last_at_peak < row->least_at_peak)
        row->least_at_peak = row->last_at_peak;
    if (row->last_at_peak > row->most_at_peak)
        row->most_at_peak = row->last_at_peak;
    row->last_at_peak = 0;
}

static void add(struct sonde_memory_row *row, uint32_t rank, const struct sonde_allocations *part)
{
    if (!row->ranks || row->last_rank != rank) {
        close_rank(row);
        row->ranks++;
        row->last_rank = rank;
    }
    row->last_at_peak += part->bytes_at_peak;
    sonde_allocations_add(&row->sum, part);
}

static struct sonde_memory_row *row_for(struct sonde_memory_rows *rows, uint32_t rank,
                                        uint32_t node)
{
    const struct sonde_run *run = rows->request->run;
    uint64_t site = site_of(run, node);
    uint32_t key = rows->by_site ? sonde_map_number(&rows->keys, run->nodes[node].function, site)
                                 : run->nodes[node].path;
    size_t index = sonde_map_number(&rows->numbers, key, rank) - 1;
    if (index == rows->count) {
        rows->rows = sonde_grow(rows->rows, rows->count++, sizeof *rows->rows);
        rows->rows[index] = (struct sonde_memory_row){.rank = rank, .node = node};
    }
    struct sonde_memory_row *row = &rows->rows[index];
    row->has_many_sites |= row->node != node && site != site_of(run, row->node);
    row->node = node < row->node ? node : row->node;
    return row;
}

static void take_rank(void *context, const struct sonde_rank_data *data)
{
    struct sonde_memory_rows *rows = context;
    uint32_t rank = data->rank->number;
    size_t count = 0;
    struct sonde_allocation_site *sites = sonde_allocation_sites(data, &count);
    for (size_t i = 0; i < count; i++) {
        add(row_for(rows, rows->request->by ? rank : 0, sites[i].node), rank, &sites[i].sum);
        add(&rows->whole, rank, &sites[i].sum);
        rows->has_unfinished |= !sites[i].sum.exited && sites[i].sum.bytes_live;
    }
    free(sites);
}

static int by_importance(const void *left, const void *right)
{
    const struct sonde_memory_row *x = left;
    const struct sonde_memory_row *y = right;
    int order = SONDE_COMPARE(x->rank, y->rank);
    order = order ? order : SONDE_COMPARE(y->sum.bytes_at_peak, x->sum.bytes_at_peak);
    order = order ? order : SONDE_COMPARE(y->sum.bytes, x->sum.bytes);
    return order ? order : SONDE_COMPARE(x->node, y->node);
}

static void finish(const struct sonde_memory_rows *rows, struct sonde_memory_row *row)
{
    close_rank(row);
    if (row->ranks < rows->rank_count)
        row->least_at_peak = 0;
}

bool sonde_memory_collect(struct sonde_memory_rows *rows, struct sonde_error *error)
{
    rows->rank_count = sonde_request_rank_count(rows->request);
    bool read = !sonde_run_has(rows->request->run, SONDE_REC_ALLOCATIONS) ||
                sonde_request_visit(rows->request, false, take_rank, rows, error);
    sonde_map_free(&rows->keys);
    sonde_map_free(&rows->numbers);
    finish(rows, &rows->whole);
    for (size_t i = 0; i < rows->count; i++)
        finish(rows, &rows->rows[i]);
    if (rows->count)
        qsort(rows->rows, rows->count, sizeof *rows->rows, by_importance);
    return read;
}
