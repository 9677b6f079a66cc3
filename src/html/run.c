/* The page of a run holds the table of every view, so a new view appears on it by itself. */
#include "analysis/waits/waits.h"
#include "base/alloc.h"
#include "base/draft.h"
#include "html/html.h"
#include "html/parts.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_GROUPS = 128,
    USUAL_ROWS = 300,
    ROWS_ALONE = 10000,
    SERIES_RANKS = 6,
    TIMELINE_RANKS = 32
};

/* The views that the page draws, or otherwise needs as numbers. The others are as in text. */
static const struct treatment {
    const char *view;
    size_t rows;
    sonde_html_part *part; /* writes it in place of the table */
} treatments[] = {
    {"summary", 1, NULL},
    {"findings", USUAL_ROWS, NULL},
    {"ranks", 8192, NULL},
    {"functions", 2000, NULL},
    {"sizes", 2000, NULL},
    {"paths", SIZE_MAX, sonde_html_tree},
    {"matrix", SIZE_MAX, sonde_html_matrix},
};

static const struct treatment *treatment_of(const struct sonde_view *view)
{
    for (size_t i = 0; i < SONDE_COUNT_OF(treatments); i++) {
        if (strcmp(treatments[i].view, view->name) == 0)
            return &treatments[i];
    }
    return NULL;
}

/* Without a trace, the waits are the estimated ones; with one, they are better. */
static bool is_on_page(const struct sonde_view *view)
{
    return !(view->options & SONDE_TAKES_FUNCTION) && strcmp(view->name, "estimated-waits") != 0;
}

uint32_t sonde_html_group_size(const struct sonde_run *run)
{
    return (run->size - 1) / MOST_GROUPS + 1;
}

struct sonde_rank_list sonde_html_some_ranks(const struct sonde_request *request, size_t most,
                                             bool apart)
{
    struct sonde_rank_list some = {0};
    size_t step = apart ? (sonde_request_rank_count(request) - 1) / most + 1 : 1;
    for (size_t i = 0, seen = 0; i < request->run->rank_count && seen < most * step; i++) {
        uint32_t rank = request->run->ranks[i].number;
        if (sonde_request_has(request, rank) && seen++ % step == 0)
            sonde_rank_list_add(&some, rank, rank);
    }
    return some;
}

/* Those that came after the first `first`, to be shown beside what caused them. */
static void write_warnings(struct sonde_data *data, const struct sonde_run *run, size_t first)
{
    sonde_data_texts(sonde_data_key(data, "warnings"),
                     first ? run->warnings + first : run->warnings, run->warning_count - first);
}

static bool write_view(struct sonde_data *data, const struct sonde_view *view,
                       struct sonde_request request, const struct treatment *treatment,
                       struct sonde_error *error)
{
    struct sonde_run *run = request.run;
    size_t warned = run->warning_count;
    struct sonde_table table = {.view = view->name, .run = run};
    request.for_text = !treatment;
    request.top = treatment ? treatment->rows : USUAL_ROWS;
    bool built = view->build(&request, &table, error);
    if (built) {
        sonde_table_cut(&table, request.top);
        sonde_data_open(data, '{');
        sonde_data_text(sonde_data_key(data, "view"), treatment ? treatment->view : view->name);
        sonde_data_text(sonde_data_key(data, "title"), view->help);
        sonde_data_text(sonde_data_key(data, "ifEmpty"), view->if_empty);
        if (treatment && treatment->part)
            built = treatment->part(data, &request, &table, error);
        else
            sonde_data_table(data, &table, (struct sonde_data_choice){0});
        /* The summary's are the run's, which stand on every page. */
        write_warnings(data, run, view == sonde_views ? 0 : warned);
        sonde_data_close(data, '}');
    }
    sonde_table_free(&table);
    return built;
}

static bool write_series(struct sonde_data *data, const struct sonde_view *view,
                         struct sonde_request request, struct sonde_error *error)
{
    static const struct treatment series = {"series", SIZE_MAX, sonde_html_series};
    struct sonde_rank_list some = sonde_html_some_ranks(&request, SERIES_RANKS, true);
    request.series = true;
    request.ranks = some;
    bool written = write_view(data, view, request, &series, error);
    free(some.ranges);
    return written;
}

/* A trace that cannot be read costs the page only its timeline. */
static void write_timeline(struct sonde_data *data, const struct sonde_request *request)
{
    struct sonde_error error;
    size_t warned = request->run->warning_count;
    struct sonde_rank_list ranks = sonde_html_some_ranks(request, TIMELINE_RANKS, false);
    sonde_data_open(sonde_data_key(data, "timeline"), '{');
    if (!sonde_html_timeline(data, request->run, &ranks, &error))
        sonde_run_warn(request->run, "%s", error.text);
    write_warnings(data, request->run, warned);
    sonde_data_close(data, '}');
    free(ranks.ranges);
}

static void write_setting(struct sonde_data *data, const struct sonde_view *opened,
                          const struct sonde_request *request)
{
    const struct sonde_run *run = request->run;
    const struct sonde_process *process = run->ranks[0].process;
    char *ranks = request->ranks.count ? sonde_rank_list_phrase(&request->ranks) : NULL;
    sonde_data_open(sonde_data_key(data, "run"), '{');
    sonde_data_text(sonde_data_key(data, "opened"), opened->name);
    sonde_data_text(sonde_data_key(data, "command"), sonde_process_property(process, "command"));
    sonde_data_real(sonde_data_key(data, "began"),
                    sonde_process_realtime(process, process->header.start_ticks));
    sonde_data_text(sonde_data_key(data, "selection"), ranks);
    sonde_data_integer(sonde_data_key(data, "size"), run->size);
    sonde_data_integer(sonde_data_key(data, "group"), sonde_html_group_size(run));
    sonde_data_close(data, '}');
    free(ranks);
}

static bool write_views(struct sonde_data *data, struct sonde_request request,
                        struct sonde_error *error)
{
    sonde_data_open(sonde_data_key(data, "tables"), '[');
    for (const struct sonde_view *view = sonde_views; view->name; view++) {
        if (is_on_page(view) && !write_view(data, view, request, treatment_of(view), error))
            return false;
        if ((view->options & SONDE_TAKES_SERIES) && !write_series(data, view, request, error))
            return false;
    }
    sonde_data_close(data, ']');
    return true;
}

static bool write_all(struct sonde_data *data, struct sonde_request request,
                      struct sonde_error *error)
{
    struct sonde_groups ahead[] = {{.key = sonde_key_by_function, .with_devices = true},
                                   {.key = sonde_key_by_site, .with_devices = true},
                                   {.key = sonde_key_by_path, .with_devices = true},
                                   {.key = sonde_key_by_line},
                                   {.key = sonde_key_by_object},
                                   {.key = sonde_key_by_path_and_line},
                                   {.key = NULL}};
    request.series = false;
    request.ahead = ahead;
    bool written =
        sonde_groups_collect_ahead(&request, ahead, error) && write_views(data, request, error);
    for (struct sonde_groups *groups = ahead; groups->key; groups++)
        sonde_groups_free(groups);
    if (written && sonde_trace_size(request.run))
        write_timeline(data, &request);
    return written;
}

static bool write_whole(const struct sonde_view *view, const struct sonde_request *request,
                        FILE *out, struct sonde_error *error)
{
    char *text = NULL;
    size_t size = 0;
    FILE *draft = sonde_draft_open(&text, &size);
    struct sonde_data data = sonde_data_begin(draft);
    write_setting(&data, view, request);
    bool written = write_all(&data, *request, error);
    sonde_data_end(&data);
    sonde_draft_close(draft);
    if (written)
        fputs(text, out);
    free(text);
    return written;
}

static bool write_one(const struct sonde_view *view, struct sonde_request request, FILE *out,
                      struct sonde_error *error)
{
    struct sonde_run *run = request.run;
    request.for_text = true;
    request.top = request.top == SIZE_MAX ? ROWS_ALONE : request.top;
    struct sonde_table table;
    bool built = sonde_view_build(view, &request, &table, error);
    if (built) {
        const char *program = sonde_process_property(run->ranks[0].process, "program");
        char *title = sonde_format("%s: %s", program ? basename(program) : "sonde", view->name);
        struct sonde_html_section section = {request.function ? request.function : view->help,
                                             &table};
        sonde_html_write_tables(
            &(struct sonde_html_tables){title, run->warnings, run->warning_count, &section, 1},
            out);
        free(title);
    }
    sonde_table_free(&table);
    return built;
}

bool sonde_html_write_run(const struct sonde_view *view, const struct sonde_request *request,
                          FILE *out, struct sonde_error *error)
{
    if (!sonde_request_check(request, error))
        return false;
    bool is_special = request->by || request->top != SIZE_MAX || !is_on_page(view);
    return is_special && view != sonde_views ? write_one(view, *request, out, error)
                                             : write_whole(view, request, out, error);
}
