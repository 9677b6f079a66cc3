#include "views/groups.h"

#include "analysis/devices.h"
#include "analysis/profile.h"
#include "base/alloc.h"
#include "record/kinds.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROWS_OF_RUN = 25,
    ROWS_OF_PART = 10
};

struct sonde_grouped {
    struct sonde_key key;
    bool repeated; /* a node above has the same key */
    uint32_t row;  /* plus 1, once it is known; without --by, a node has only one */
};

static void give_keys(struct sonde_groups *groups)
{
    const struct sonde_run *run = groups->totals.request->run;
    groups->nodes = sonde_calloc(run->node_count, sizeof *groups->nodes);
    for (uint32_t id = 1; id < run->node_count; id++) {
        struct sonde_grouped *node = &groups->nodes[id];
        node->key = groups->key(groups, id);
        for (uint32_t up = run->nodes[id].parent; up && !node->repeated; up = run->nodes[up].parent)
            node->repeated =
                groups->nodes[up].key.a == node->key.a && groups->nodes[up].key.b == node->key.b;
    }
}

static void add_whole(struct sonde_groups *groups, const struct sonde_step *step)
{
    unsigned by = groups->totals.request->by;
    size_t known = groups->parts.count;
    size_t index = sonde_map_number(&groups->parts, by ? step->at.process->rank->number : 0,
                                    by == SONDE_BY_THREAD ? step->at.thread : 0) -
                   1;
    if (index == known)
        groups->wholes = sonde_grow(groups->wholes, known, sizeof *groups->wholes);
    groups->wholes[index] += step->sum.time;
}

static void take_device_work(struct sonde_groups *groups, const struct sonde_rank_data *data)
{
    for (size_t i = 0; i < data->tally_count; i++) {
        struct sonde_device_work work;
        if (!sonde_tally_device_work(&data->tallies[i], &work) ||
            work.type == SONDE_WORK_ALLOCATION)
            continue;
        struct sonde_key key = groups->nodes[work.at.node].key;
        sonde_totals_add(&groups->totals, &work.at, key.a, key.b, &work.sum);
    }
}

static void take_step(struct sonde_groups *groups, const struct sonde_step *step)
{
    struct sonde_totals *totals = &groups->totals;
    struct sonde_grouped *node = &groups->nodes[step->at.node];
    if (!step->at.node)
        add_whole(groups, step);
    if (!node->key.a && !node->key.b)
        return;
    if (!node->row || totals->request->by)
        node->row = (uint32_t)sonde_totals_row(totals, &step->at, node->key.a, node->key.b) + 1;
    struct sonde_calls sum = step->sum;
    if (node->repeated)
        sum.time = 0;
    sonde_total_add(&totals->rows[node->row - 1], step->at.process->rank->number, &sum);
}

static void take_rank(void *context, const struct sonde_rank_data *data)
{
    struct sonde_groups *list = context;
    struct sonde_profile profile = sonde_profile_of(list->totals.request->run, data);
    for (struct sonde_groups *groups = list; groups->key; groups++) {
        for (size_t i = 0; i < profile.count; i++)
            take_step(groups, &profile.steps[i]);
        if (groups->with_devices)
            take_device_work(groups, data);
    }
    free(profile.steps);
}

/* Takes the sums over all ranks as if they were the first rank's. */
static void take_overview(struct sonde_groups *groups)
{
    struct sonde_totals *totals = &groups->totals;
    const struct sonde_run *run = totals->request->run;
    const struct sonde_overview *overview = sonde_run_overview(run);
    give_keys(groups);
    for (uint32_t node = 0; node < overview->node_count; node++) {
        struct sonde_step step = {.at = {.process = run->ranks[0].process, .node = node},
                                  .sum = overview->nodes[node].sum};
        if (overview->nodes[node].reached)
            take_step(groups, &step);
    }
    totals->rank_count = run->rank_count;
    sonde_totals_finish(totals);
    for (size_t i = 0; i < totals->count; i++) {
        uint32_t function = run->nodes[totals->rows[i].node].function;
        totals->rows[i].most =
            (struct sonde_calls){.self = overview->functions[function].most_self};
    }
}

bool sonde_groups_collect_ahead(const struct sonde_request *request, struct sonde_groups *list,
                                struct sonde_error *error)
{
    for (struct sonde_groups *groups = list; groups->key; groups++) {
        groups->totals.request = request;
        groups->totals.rank_count = sonde_request_rank_count(request);
        give_keys(groups);
    }
    return sonde_request_visit(request, true, take_rank, list, error);
}

static struct sonde_groups *collected_ahead(const struct sonde_groups *wanted)
{
    for (struct sonde_groups *it = wanted->totals.request->ahead; it && it->key; it++) {
        if (it->nodes && it->key == wanted->key && it->with_devices == wanted->with_devices)
            return it;
    }
    return NULL;
}

bool sonde_groups_collect(struct sonde_groups *groups, struct sonde_error *error)
{
    const struct sonde_request *request = groups->totals.request;
    if (groups->with_devices && !sonde_devices_warn(request->run, error))
        return false;
    if (groups->sums_only && !groups->with_devices && !request->by && !request->ranks.count) {
        take_overview(groups);
        return true;
    }
    struct sonde_groups alone[] = {*groups, {.key = NULL}};
    struct sonde_groups *ahead = collected_ahead(groups);
    bool read = ahead || sonde_groups_collect_ahead(request, alone, error);
    *groups = ahead ? *ahead : alone[0];
    if (ahead)
        *ahead = (struct sonde_groups){.key = ahead->key};
    groups->totals.request = request;
    groups->totals.by_self = alone->totals.by_self;
    sonde_totals_finish(&groups->totals);
    return read;
}

void sonde_groups_free(struct sonde_groups *groups)
{
    free(groups->totals.rows);
    sonde_map_free(&groups->totals.keys);
    sonde_map_free(&groups->totals.numbers);
    free(groups->nodes);
    free(groups->wholes);
    sonde_map_free(&groups->parts);
}

double sonde_groups_whole(const struct sonde_groups *groups, const struct sonde_total *row)
{
    return groups->wholes[sonde_map_get(&groups->parts, row->rank, row->thread) - 1];
}

bool sonde_row_is_shown(const struct sonde_request *request, struct sonde_table *table,
                        const struct sonde_total *row, struct sonde_shown *shown)
{
    uint64_t part = sonde_pair(row->rank, row->thread);
    if (shown->part != part)
        *shown = (struct sonde_shown){.part = part};
    if (!request->for_text || request->top != SIZE_MAX ||
        ++shown->rows <= (request->by ? ROWS_OF_PART : ROWS_OF_RUN))
        return true;
    table->omitted++;
    return false;
}

void sonde_self_columns(const struct sonde_request *request, struct sonde_table *table)
{
    static const struct sonde_column first[] = {{"self_s", "self", SONDE_SECONDS, false},
                                                {"self_share", "share", SONDE_SHARE, false},
                                                {"time_s", "total", SONDE_SECONDS, false},
                                                {"samples", NULL, SONDE_COUNT, false}};
    static const struct sonde_column spread[] = {
        {"self_rank_min_s", "min rank", SONDE_SECONDS, true},
        {"self_rank_mean_s", NULL, SONDE_SECONDS, true},
        {"self_rank_max_s", "max rank", SONDE_SECONDS, true}};
    sonde_table_columns(table, first, SONDE_COUNT_OF(first));
    sonde_table_columns(table, spread, request->by ? 0 : SONDE_COUNT_OF(spread));
}

void sonde_put_self(const struct sonde_groups *groups, struct sonde_table *table,
                    const struct sonde_total *row)
{
    const struct sonde_totals *totals = &groups->totals;
    const struct sonde_calls *sum = &row->sum;
    bool on_device = sonde_node_is_on_device(table->run, row->node);
    bool hides_spread = on_device || (totals->request->for_text && totals->rank_count == 1);
    double self = on_device ? NAN : sum->self;
    sonde_put_real(table, self)->estimated = sum->estimated && sum->self > 0;
    sonde_put_real(table, self / sonde_groups_whole(groups, row));
    sonde_put_real(table, on_device && !sum->timed ? NAN : sum->time)->estimated = sum->estimated;
    sonde_put_integer(table, sum->samples)->set = table->run->sampled && !sum->calls;
    if (totals->request->by)
        return;
    sonde_put_real(table, hides_spread ? NAN : row->least.self);
    sonde_put_real(table, self / (double)totals->rank_count);
    sonde_put_real(table, hides_spread ? NAN : row->most.self);
}

void sonde_note_sums(const struct sonde_groups *groups, struct sonde_table *table)
{
    const struct sonde_request *request = groups->totals.request;
    bool threads = false;
    for (size_t i = 0; i < request->run->rank_count; i++)
        threads |= request->by != SONDE_BY_THREAD && request->run->ranks[i].threads.count > 1;
    if (!request->by && groups->totals.rank_count > 1)
        table->note =
            threads ? "Times are sums over ranks and threads." : "Times are sums over ranks.";
    else if (threads)
        table->note = "Times are sums over threads.";
}

const char *sonde_kind_name(const struct sonde_function *function)
{
    if (function->kind)
        return sonde_kind_word(function->kind);
    if (function->node_kind == SONDE_NODE_OFF_CPU)
        return "off_cpu";
    return function->node_kind == SONDE_NODE_UNSAMPLED ? "unsampled" : "sampled";
}
