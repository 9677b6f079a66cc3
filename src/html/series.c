/* Counters over time, as curves of a bounded number of points. */
#include "html/parts.h"
#include "views/view.h"

#include <stdlib.h>

enum {
    MOST_CURVES = 400,
    MOST_POINTS = 40000,
    POINTS_OF_CURVE = 600
};

static const char *const labels[] = {"source", "transport", "device", "object",
                                     "name",   "unit",      "host"};

/* The table has one copy of each text. */
static bool is_same_curve(const struct sonde_table *table, size_t a, size_t b)
{
    for (size_t i = 0; i < SONDE_COUNT_OF(labels); i++) {
        if (sonde_cell_named(table, a, labels[i])->text !=
            sonde_cell_named(table, b, labels[i])->text)
            return false;
    }
    return sonde_cell_named(table, a, "pid")->integer == sonde_cell_named(table, b, "pid")->integer;
}

static size_t end_of_curve(const struct sonde_table *table, size_t first)
{
    size_t end = first + 1;
    while (end < sonde_table_rows(table) && is_same_curve(table, first, end))
        end++;
    return end;
}

/* Of each `step` points the highest stays, so that a level keeps its peaks. */
static void write_points(struct sonde_data *data, const struct sonde_table *table, size_t first,
                         size_t end, size_t step)
{
    sonde_data_open(sonde_data_key(data, "points"), '[');
    for (; first < end; first += step) {
        size_t best = first;
        for (size_t row = first; row < first + step && row < end; row++) {
            if (sonde_cell_named(table, row, "value")->real >=
                sonde_cell_named(table, best, "value")->real)
                best = row;
        }
        sonde_data_open(data, '[');
        sonde_data_real(data, sonde_cell_named(table, best, "time_s")->real);
        sonde_data_real(data, sonde_cell_named(table, best, "value")->real);
        sonde_data_close(data, ']');
    }
    sonde_data_close(data, ']');
}

static void write_curve(struct sonde_data *data, const struct sonde_table *table, size_t first,
                        size_t end, size_t most)
{
    sonde_data_open(data, '{');
    for (size_t i = 0; i < SONDE_COUNT_OF(labels); i++)
        sonde_data_text(sonde_data_key(data, labels[i]),
                        sonde_cell_named(table, first, labels[i])->text);
    const struct sonde_cell *rank = sonde_cell_named(table, first, "rank");
    if (rank->set)
        sonde_data_integer(sonde_data_key(data, "rank"), rank->integer);
    size_t step = (end - first - 1) / most + 1;
    sonde_data_integer(sonde_data_key(data, "step"), step);
    sonde_data_integer(sonde_data_key(data, "counts"),
                       sonde_cell_named(table, end - 1, "rate")->set);
    write_points(data, table, first, end, step);
    sonde_data_close(data, '}');
}

bool sonde_html_series(struct sonde_data *data, const struct sonde_request *request,
                       const struct sonde_table *table, struct sonde_error *error)
{
    (void)error;
    size_t count = 0;
    for (size_t row = 0; row < sonde_table_rows(table); row = end_of_curve(table, row))
        count++;
    size_t shown = count < MOST_CURVES ? count : MOST_CURVES;
    size_t most = shown > MOST_POINTS / POINTS_OF_CURVE ? MOST_POINTS / shown : POINTS_OF_CURVE;
    sonde_data_table(data, &(struct sonde_table){.omitted = count - shown},
                     (struct sonde_data_choice){0});
    char *ranks = sonde_rank_list_text(&request->ranks, SIZE_MAX);
    sonde_data_text(sonde_data_key(data, "ranks"), ranks);
    free(ranks);
    sonde_data_open(sonde_data_key(data, "curves"), '[');
    for (size_t i = 0, row = 0, end = 0; i < shown; i++, row = end) {
        end = end_of_curve(table, row);
        write_curve(data, table, row, end, most);
    }
    sonde_data_close(data, ']');
    return true;
}
