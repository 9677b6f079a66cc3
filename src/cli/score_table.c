#include "cli/score.h"

#include "analysis/warnings.h"
#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum order {
    BY_BYTES,
    BY_TIME,
    BY_TIME_PER_VISIT,
    BY_VISITS,
    BY_NAME
};

const char *const sonde_score_orders[] = {"maxbuffer", "totaltime", "timepervisit",
                                          "visits",    "name",      NULL};

static const struct sonde_column columns[] = {
    {"filter", "Flt", SONDE_TEXT, false},
    {"type", "Type", SONDE_TEXT, false},
    {"trace_bytes", "Trace", SONDE_BYTES, false},
    {"max_rank_bytes", "Max rank", SONDE_BYTES, false},
    {"otf2_bytes", "As OTF2", SONDE_BYTES, true},
    {"visits", "Visits", SONDE_COUNT, false},
    {"self_s", "Time", SONDE_SECONDS, false},
    {"share", "Share", SONDE_SHARE, true},
    {"per_visit_s", "Per visit", SONDE_SECONDS, false},
    {"name", "Region", SONDE_CODE, false},
};

static double time_per_visit(const struct sonde_score_row *row)
{
    bool mixes_in_samples = row->type == SONDE_SCORE_ALL || row->type == SONDE_SCORE_KEPT;
    return row->visits && !mixes_in_samples ? row->time / (double)row->visits : NAN;
}

static double key_of(const struct sonde_score_row *row, size_t order)
{
    const double keys[] = {[BY_BYTES] = row->max_rank_bytes,
                           [BY_TIME] = row->time,
                           [BY_TIME_PER_VISIT] = fmax(time_per_visit(row), 0),
                           [BY_VISITS] = (double)row->visits,
                           [BY_NAME] = 0};
    return keys[order];
}

static int compare_rows(const void *a, const void *b, void *order)
{
    const struct sonde_score_row *first = a;
    const struct sonde_score_row *second = b;
    int by_key = SONDE_COMPARE(key_of(second, *(size_t *)order), key_of(first, *(size_t *)order));
    if (by_key)
        return by_key;
    return first->name && second->name ? strcmp(first->name, second->name)
                                       : SONDE_COMPARE(first->type, second->type);
}

static void put_row(struct sonde_table *table, const struct sonde_score_row *row, double all_time,
                    const struct sonde_score_layout *layout)
{
    const char *mark = row->has_kept ? "*" : "+";
    sonde_put_text(table, !layout->filtered ? NULL : row->has_filtered ? mark : "-");
    sonde_put_text(table, sonde_score_type_name(row->type));
    sonde_put_integer(table, (uint64_t)ceil(row->bytes));
    sonde_put_integer(table, (uint64_t)ceil(row->max_rank_bytes));
    sonde_put_integer(table, (uint64_t)ceil(row->otf2_bytes));
    sonde_put_integer(table, row->visits);
    sonde_put_real(table, row->time);
    sonde_put_real(table, all_time > 0 ? row->time / all_time : NAN);
    sonde_put_real(table, time_per_visit(row));
    sonde_put_text(table, layout->mangled ? row->mangled : row->name);
}

static void fill(struct sonde_table *table, const struct sonde_score *score,
                 struct sonde_score_layout *layout)
{
    struct sonde_score_row *rows = sonde_calloc(score->count, sizeof *rows);
    memcpy(rows, score->rows, score->count * sizeof *rows);
    qsort_r(rows + SONDE_SCORE_USR, SONDE_SCORE_TYPES - SONDE_SCORE_USR, sizeof *rows, compare_rows,
            &layout->order);
    size_t first = SONDE_SCORE_TYPES + 1; /* function 0 is none */
    qsort_r(rows + first, score->count - first, sizeof *rows, compare_rows, &layout->order);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    if (!layout->filtered)
        sonde_table_retitle(table, "filter", NULL);
    if (!layout->regions)
        sonde_table_retitle(table, "name", NULL);
    for (size_t i = 0; i < (layout->regions ? score->count : SONDE_SCORE_TYPES); i++) {
        bool is_of_filter = i == SONDE_SCORE_KEPT || i == SONDE_SCORE_FLT;
        if (is_of_filter ? layout->filtered : rows[i].has_kept || rows[i].has_filtered)
            put_row(table, &rows[i], rows[SONDE_SCORE_ALL].time, layout);
    }
    free(rows);
}

static void print_size(const struct sonde_page *page, const char *what,
                       const struct sonde_score_row *row)
{
    sonde_page_line(page, SONDE_BOLD,
                    "%s: about %s, %s of it from the largest rank; as OTF2, about %s", what,
                    sonde_read_bytes((uint64_t)ceil(row->bytes)).text,
                    sonde_read_bytes((uint64_t)ceil(row->max_rank_bytes)).text,
                    sonde_read_bytes((uint64_t)ceil(row->otf2_bytes)).text);
}

void sonde_score_show(const struct sonde_run *run, const struct sonde_score *score,
                      struct sonde_score_layout layout)
{
    struct sonde_page page = sonde_page_for(stdout);
    struct sonde_table table = {.view = "score", .run = run};
    fill(&table, score, &layout);
    if (layout.renderer->render == sonde_render_text) {
        print_size(&page, "A trace of this run", &score->rows[SONDE_SCORE_ALL]);
        if (layout.filtered)
            print_size(&page, "With the filter", &score->rows[SONDE_SCORE_KEPT]);
        putchar('\n');
    }
    layout.renderer->render(&table, &page);
    if (layout.renderer->render != sonde_render_json)
        sonde_run_say_warnings(run, 0);
    sonde_table_free(&table);
}
