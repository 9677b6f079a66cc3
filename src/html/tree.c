/* The heaviest call paths, and how the time of each spreads over the ranks. */
#include "analysis/profile.h"
#include "base/alloc.h"
#include "html/parts.h"
#include "views/view.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_PATHS = 10000,
    MOST_BARS = 60000 /* of all spreads together */
};

struct weight {
    double time;
    uint32_t path;
};

struct bar {
    double least, sum, most;
};

struct spreads {
    const struct sonde_request *request;
    const struct weight *paths;
    size_t count, groups;
    uint32_t *members; /* by group */
    struct bar *bars;  /* path after path */
};

static uint32_t path_in(const struct sonde_table *table, size_t row)
{
    return (uint32_t)sonde_cell_named(table, row, "path")->integer;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct weight *x = left;
    const struct weight *y = right;
    int order = SONDE_COMPARE(y->time, x->time);
    return order ? order : SONDE_COMPARE(x->path, y->path);
}

/* Those of the table's paths that have no row, as without sampling, weigh what their children do.
 */
static struct weight *weigh(const struct sonde_table *table)
{
    const struct sonde_run *run = table->run;
    struct weight *weights = sonde_calloc(run->path_count, sizeof *weights);
    for (size_t row = 0; row < sonde_table_rows(table); row++) {
        const struct sonde_cell *time = sonde_cell_named(table, row, "time_s");
        weights[path_in(table, row)].time = time->set ? time->real : 0;
    }
    for (uint32_t path = (uint32_t)run->path_count - 1; path; path--) {
        struct weight *parent = &weights[run->paths[path].parent];
        weights[path].path = path;
        parent->time = fmax(parent->time, weights[path].time);
    }
    qsort(weights + 1, run->path_count - 1, sizeof *weights, heaviest_first);
    return weights;
}

static void add_rank(void *context, const struct sonde_rank_data *data)
{
    struct spreads *spreads = context;
    struct sonde_run *run = spreads->request->run;
    double *times = sonde_calloc(run->path_count, sizeof *times);
    struct sonde_profile profile = sonde_profile_of(run, data);
    for (size_t i = 0; i < profile.count; i++) {
        const struct sonde_node *node = &run->nodes[profile.steps[i].at.node];
        if (node->path != run->nodes[node->parent].path)
            times[node->path] += profile.steps[i].sum.time;
    }
    size_t group = data->rank->number / sonde_html_group_size(run);
    bool is_first = !spreads->members[group]++;
    for (size_t i = 0; i < spreads->count; i++) {
        struct bar *bar = &spreads->bars[i * spreads->groups + group];
        double time = times[spreads->paths[i].path];
        *bar = (struct bar){is_first ? time : fmin(bar->least, time), bar->sum + time,
                            fmax(bar->most, time)};
    }
    free(profile.steps);
    free(times);
}

static void write_spread(struct sonde_data *data, const struct spreads *spreads, size_t index)
{
    const struct sonde_run *run = spreads->request->run;
    sonde_data_open(data, '[');
    sonde_data_path(data, run, spreads->paths[index].path);
    for (size_t group = 0; group < spreads->groups; group++) {
        const struct bar *bar = &spreads->bars[index * spreads->groups + group];
        uint32_t members = spreads->members[group];
        if (members < 2) {
            sonde_data_real(data, members ? bar->sum : NAN);
            continue;
        }
        sonde_data_open(data, '[');
        sonde_data_real(data, bar->least);
        sonde_data_real(data, bar->sum / members);
        sonde_data_real(data, bar->most);
        sonde_data_close(data, ']');
    }
    sonde_data_close(data, ']');
}

static bool write_spreads(struct sonde_data *data, const struct sonde_request *request,
                          const struct weight *paths, size_t count, struct sonde_error *error)
{
    size_t groups = (request->run->size - 1) / sonde_html_group_size(request->run) + 1;
    count = count < MOST_BARS / groups ? count : MOST_BARS / groups;
    struct spreads spreads = {.request = request,
                              .paths = paths,
                              .count = count,
                              .groups = groups,
                              .members = sonde_calloc(groups, sizeof *spreads.members),
                              .bars = sonde_calloc(count * groups + 1, sizeof *spreads.bars)};
    bool read = sonde_request_visit(request, true, add_rank, &spreads, error);
    sonde_data_open(sonde_data_key(data, "spreads"), '[');
    for (size_t i = 0; i < count && paths[i].time > 0; i++)
        write_spread(data, &spreads, i);
    sonde_data_close(data, ']');
    free(spreads.members);
    free(spreads.bars);
    return read;
}

bool sonde_html_tree(struct sonde_data *data, const struct sonde_request *request,
                     const struct sonde_table *table, struct sonde_error *error)
{
    static const char *const columns[] = {
        "path",       "calls",          "self_s",          "time_s",          "samples",
        "bytes_sent", "bytes_received", "time_rank_min_s", "time_rank_max_s", NULL};
    const struct sonde_run *run = request->run;
    struct weight *weights = weigh(table);
    size_t count = run->path_count - 1 < MOST_PATHS ? run->path_count - 1 : MOST_PATHS;
    bool *shown = sonde_calloc(run->path_count, sizeof *shown);
    for (size_t i = 1; i <= count; i++)
        shown[weights[i].path] = true;
    bool *rows = sonde_calloc(sonde_table_rows(table) + 1, sizeof *rows);
    for (size_t row = 0; row < sonde_table_rows(table); row++)
        rows[row] = shown[path_in(table, row)];
    sonde_data_table(data, table, (struct sonde_data_choice){columns, rows});
    bool read = write_spreads(data, request, weights + 1, count, error) &&
                sonde_html_lines(data, request, shown, error);
    free(rows);
    free(shown);
    free(weights);
    return read;
}
