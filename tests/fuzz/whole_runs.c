/* The input is a sketch, and chooses the one view or export that its run goes through. */
#include "analysis/score.h"
#include "base/alloc.h"
#include "export/export.h"
#include "html/html.h"
#include "sketch.h"
#include "targets.h"
#include "views/diff/tables.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>

struct trial {
    struct sonde_sketch choices;
    struct sonde_request request;
    struct sonde_page page;
    struct sonde_error error;
};

static const struct sonde_renderer *renderer_of(const struct trial *trial)
{
    size_t count = 1;
    while (sonde_renderers[count].name)
        count++;
    return &sonde_renderers[trial->choices.renderer % count];
}

static void show(struct trial *trial, const struct sonde_view *view)
{
    struct sonde_request request = trial->request;
    const struct sonde_run *run = request.run;
    const char *function = run->function_count
                               ? run->functions[trial->choices.function % run->function_count].name
                               : NULL;
    request.by = view->by & 1U << trial->choices.by % 4;
    request.series =
        view->options & SONDE_TAKES_SERIES && trial->choices.flags & SONDE_SKETCH_SERIES;
    if (view->options & SONDE_TAKES_FUNCTION)
        request.function = function ? function : "main";
    sonde_view_show(view, renderer_of(trial), request, &trial->page, &trial->error);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void export_to(struct trial *trial, const char *name)
{
    const struct sonde_export_format *format = sonde_export_format_named(name);
    static const char *const mpip[] = {NULL, "-c", "-v -k 4 -y -p", "-k 0 -e -l"};
    struct sonde_export_job job = {.run = trial->request.run,
                                   .options.mpip = mpip[trial->choices.by % SONDE_COUNT_OF(mpip)]};
    if (format->is_timeline)
        job.options.ranks = trial->request.ranks;
    if (format->is_timeline && trial->choices.flags & SONDE_SKETCH_WINDOW) {
        job.options.window_start = trial->choices.function * 1e-3;
        job.options.window_end = job.options.window_start + (1 + trial->choices.by) * 1e-3;
    }
    char *path = sonde_format("%s.export", job.run->directory);
    sonde_export(format, job, path, &trial->error);
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(path);
}

static void score(struct trial *trial)
{
    struct sonde_score result;
    if (sonde_score_of(trial->request.run, &(struct sonde_filter){0}, &result, &trial->error))
        free(result.rows);
}

static void compare_with_itself(struct trial *trial)
{
    sonde_diff_builder *const builders[] = {sonde_diff_runs, sonde_diff_settings,
                                            sonde_diff_functions, sonde_diff_paths};
    const char *directories[] = {trial->request.run->directory, trial->request.run->directory};
    struct sonde_comparison comparison = {0};
    const struct sonde_renderer *renderer = renderer_of(trial);
    struct sonde_diff_request request = {&comparison, renderer->render == sonde_render_text};
    if (sonde_comparison_read(&comparison, directories, 2, &trial->error)) {
        struct sonde_table table = {.view = "diff", .run = &comparison.names.run};
        builders[trial->choices.by % SONDE_COUNT_OF(builders)](&request, &table);
        renderer->render(&table, &trial->page);
        sonde_table_free(&table);
    }
    sonde_comparison_free(&comparison);
}

static void only_read(struct trial *trial)
{
    sonde_fuzz_read_trace(trial->request.run);
}

static void any_view(struct trial *trial)
{
    size_t count = 0;
    while (sonde_views[count].name)
        count++;
    size_t way = trial->choices.way % (count + 2);
    if (way < count)
        show(trial, &sonde_views[way]);
    else
        (way == count ? score : compare_with_itself)(trial);
}

static void replaying_view(struct trial *trial)
{
    static const char *const names[] = {"waits", "causes", "critical-path", "findings"};
    const struct sonde_view *view = sonde_views;
    while (strcmp(view->name, names[trial->choices.way % SONDE_COUNT_OF(names)]) != 0)
        view++;
    show(trial, view);
}

static void profile_export(struct trial *trial)
{
    static const char *const names[] = {"mpip", "darshan", "cubex", "folded"};
    export_to(trial, names[trial->choices.way % SONDE_COUNT_OF(names)]);
}

static void timeline_export(struct trial *trial)
{
    export_to(trial, trial->choices.way % 2 ? "otf2" : "perfetto");
}

/* Each has all the views, and takes as long as they do together. */
static void page_or_database(struct trial *trial)
{
    struct sonde_request whole = {.run = trial->request.run, .top = SIZE_MAX};
    if (trial->choices.way % 2)
        export_to(trial, "sqlite");
    else
        sonde_html_write_run(sonde_views, &whole, trial->page.out, &trial->error);
}

static void try(char *data, size_t size, void (*use)(struct trial *trial))
{
    struct trial trial = {.page = {NULL, 100, false}};
    if (size < sizeof trial.choices)
        return;
    memcpy(&trial.choices, data, sizeof trial.choices);
    uint32_t flags = trial.choices.flags;
    sonde_sketch_write(data, size, sonde_fuzz_path());
    trial.request.run = sonde_run_open_within(
        sonde_fuzz_path(), flags & SONDE_SKETCH_LARGE ? 0 : SIZE_MAX, &trial.error);
    trial.request.top = flags & SONDE_SKETCH_TOP ? 3 : SIZE_MAX;
    if (flags & SONDE_SKETCH_ONE_RANK)
        sonde_rank_list_parse(&trial.request.ranks, "0", &trial.error);
    trial.page.out = fopen("/dev/null", "we");
    sonde_fuzz_require(trial.page.out && (trial.request.run || trial.error.text[0]));
    if (trial.request.run)
        use(&trial);
    fclose(trial.page.out);
    free(trial.request.ranks.ranges);
    sonde_run_close(trial.request.run);
}

void sonde_fuzz_entries(char *data, size_t size)
{
    try(data, size, only_read);
}

void sonde_fuzz_views(char *data, size_t size)
{
    try(data, size, any_view);
}

void sonde_fuzz_replay(char *data, size_t size)
{
    try(data, size, replaying_view);
}

void sonde_fuzz_exports(char *data, size_t size)
{
    try(data, size, profile_export);
}

void sonde_fuzz_timelines(char *data, size_t size)
{
    try(data, size, timeline_export);
}

void sonde_fuzz_documents(char *data, size_t size)
{
    try(data, size, page_or_database);
}
