/* sonde diff: compares two runs, or shows how several scale. */
#include "analysis/warnings.h"
#include "base/alloc.h"
#include "cli/args.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "html/html.h"
#include "views/diff/tables.h"

#include <math.h>
#include <stdlib.h>

enum {
    FLAG_SCALING,
    FLAG_FAIL_ABOVE,
    FLAG_VIEW,
    FLAG_TOP,
    FLAG_FORMAT,
    FLAG_OUTPUT
};

static const struct sonde_flag flags[] = {
    [FLAG_SCALING] =
        {"scaling", 0, "KIND",
         "Show how the runs scale (strong, weak); with more than two, strong by default"},
    [FLAG_FAIL_ABOVE] = {"fail-above", 0, "PERCENT",
                         "Exit with 1 if the wall time is this much above the first run's; with "
                         "scaling, above the ideal"},
    [FLAG_VIEW] = {"view", 0, "VIEW", "Only one table (runs, settings, functions, paths)"},
    [FLAG_TOP] = {"top", 0, "N", "Only the first N functions or paths"},
    [FLAG_FORMAT] = {"format", 0, "FORMAT", "text (the default), json, csv or html"},
    [FLAG_OUTPUT] = {"output", 'o', "FILE", "Write to FILE in place of standard output"},
};

enum {
    RUNS,
    SETTINGS,
    FUNCTIONS,
    PATHS,
    VIEW_COUNT,
    ALL_VIEWS = VIEW_COUNT
};

enum {
    ROWS_IN_TEXT = 10
};

static const char *const view_names[] = {"runs", "settings", "functions", "paths", NULL};
static const char *const scaling_names[] = {"strong", "weak", NULL};
static sonde_diff_builder *const builders[VIEW_COUNT] = {sonde_diff_runs, sonde_diff_settings,
                                                         sonde_diff_functions, sonde_diff_paths};

struct job {
    const char **runs;
    size_t run_count;
    size_t view;
    const struct sonde_renderer *format;
    size_t top;       /* 0 unless given */
    double tolerance; /* a percentage, or NAN */
    const char *output;
    struct sonde_comparison comparison;
};

static double take_percentage(struct sonde_args *args)
{
    char *end = NULL;
    double percentage = strtod(args->value, &end);
    if (end == args->value || end[*end == '%'] || !isfinite(percentage) || percentage < 0)
        sonde_args_refuse(args, "--fail-above needs a percentage from 0, not '%s'", args->value);
    return percentage;
}

static void take_argument(struct job *job, struct sonde_args *args)
{
    switch (args->found) {
    case FLAG_SCALING:
        job->comparison.scaling = sonde_args_take_choice(args, scaling_names, sizeof *scaling_names)
                                      ? SONDE_WEAK_SCALING
                                      : SONDE_STRONG_SCALING;
        break;
    case FLAG_FAIL_ABOVE:
        job->tolerance = take_percentage(args);
        break;
    case FLAG_VIEW:
        job->view = sonde_args_take_choice(args, view_names, sizeof *view_names);
        break;
    case FLAG_TOP:
        sonde_args_take_top(args, &job->top);
        break;
    case FLAG_FORMAT:
        job->format = sonde_args_take_format(args, true);
        break;
    case FLAG_OUTPUT:
        job->output = args->value;
        break;
    default:
        job->runs[job->run_count++] = args->value;
    }
}

static bool is_text(const struct job *job)
{
    return job->format->render == sonde_render_text;
}

static bool is_data(const struct job *job)
{
    return !is_text(job) && job->format != &sonde_html_format;
}

static void settle_job(struct job *job, struct sonde_args *args)
{
    if (job->run_count < 2)
        sonde_args_refuse(args, "diff needs at least two runs; see 'sonde diff --help'");
    else
        sonde_args_check_output(args, job->format, job->output);
    if (job->run_count > 2 && !job->comparison.scaling)
        job->comparison.scaling = SONDE_STRONG_SCALING;
    if (is_data(job) && job->view == ALL_VIEWS)
        job->view = job->comparison.scaling ? RUNS : FUNCTIONS;
    if (!job->top)
        job->top = is_text(job) && job->view == ALL_VIEWS ? ROWS_IN_TEXT : SIZE_MAX;
}

static struct sonde_table build(const struct job *job, size_t view)
{
    struct sonde_table table = {.view = view_names[view], .run = &job->comparison.names.run};
    builders[view](&(struct sonde_diff_request){&job->comparison, !is_data(job)}, &table);
    if (view >= FUNCTIONS)
        sonde_table_cut(&table, job->top);
    return table;
}

/* For an output that lacks their table. */
static void warn_of_settings(struct job *job)
{
    struct sonde_table table = build(job, SETTINGS);
    for (size_t i = 0; i < table.cell_count; i += table.column_count)
        sonde_names_warn(&job->comparison.names, "the runs differ in '%s'; see --view settings",
                         table.cells[i].text);
    sonde_table_free(&table);
}

static void write_text(const struct sonde_table *tables, size_t count,
                       const struct sonde_page *page)
{
    const struct sonde_run *names = tables->run;
    for (size_t i = 0; i < names->warning_count; i++)
        sonde_page_line(page, SONDE_ALERT, "Warning: %s", names->warnings[i]);
    for (size_t i = 0; i < count; i++) {
        if (i || names->warning_count)
            fputc('\n', page->out);
        if (tables[i].cell_count) {
            sonde_render_text(&tables[i], page);
        } else {
            sonde_page_line(page, SONDE_BOLD, "%s", tables[i].heading);
            sonde_page_line(page, SONDE_FAINT, "  %s", tables[i].note);
        }
    }
}

static void write_html(const struct job *job, struct sonde_table *tables, size_t count, FILE *out)
{
    struct sonde_html_section sections[VIEW_COUNT];
    for (size_t i = 0; i < count; i++) {
        sections[i] = (struct sonde_html_section){tables[i].heading, &tables[i]};
        tables[i].heading = NULL;
    }
    const struct sonde_comparison *comparison = &job->comparison;
    char *title = sonde_format(comparison->scaling ? "Scaling from %s to %s" : "From %s to %s",
                               comparison->runs[0].directory,
                               comparison->runs[comparison->run_count - 1].directory);
    sonde_html_write_tables(&(struct sonde_html_tables){title, tables->run->warnings,
                                                        tables->run->warning_count, sections,
                                                        count},
                            out);
    free(title);
}

static bool show(const void *context, FILE *out, struct sonde_error *error)
{
    (void)error;
    const struct job *job = context;
    struct sonde_page page = sonde_page_for(out);
    struct sonde_table tables[VIEW_COUNT];
    size_t count = job->view == ALL_VIEWS ? VIEW_COUNT : 1;
    for (size_t i = 0; i < count; i++)
        tables[i] = build(job, job->view == ALL_VIEWS ? i : job->view);
    if (is_text(job))
        write_text(tables, count, &page);
    else if (job->format == &sonde_html_format)
        write_html(job, tables, count, out);
    else
        job->format->render(tables, &page);
    if (job->format->render == sonde_render_csv)
        sonde_run_say_warnings(tables->run, 0);
    for (size_t i = 0; i < count; i++)
        sonde_table_free(&tables[i]);
    return true;
}

static bool is_tolerable(const struct job *job, struct sonde_error *error)
{
    const struct sonde_comparison *comparison = &job->comparison;
    for (size_t i = 0; i < comparison->run_count; i++) {
        const struct sonde_compared_run *run = &comparison->runs[i];
        double excess = 100 * sonde_compared_excess(comparison, run);
        if (!run->complete)
            return sonde_fail(error, "%s is incomplete, so it cannot pass --fail-above",
                              run->directory);
        if (excess > job->tolerance)
            return sonde_fail(error, "%s took %.1f%% longer than %s%s, which is above %g%%",
                              run->directory, excess,
                              comparison->scaling ? "ideal scaling from " : "",
                              comparison->runs[0].directory, job->tolerance);
    }
    return true;
}

static bool compare(struct job *job, struct sonde_error *error)
{
    if (!sonde_comparison_read(&job->comparison, job->runs, job->run_count, error))
        return false;
    if (job->view != ALL_VIEWS && job->view != SETTINGS)
        warn_of_settings(job);
    return sonde_output_write(job->output, show, job, error) &&
           (isnan(job->tolerance) || is_tolerable(job, error));
}

int sonde_command_diff(int argc, char **argv)
{
    static const struct sonde_syntax syntax = {
        .usage = "diff RUN RUN... [OPTIONS]",
        .about = "Shows what got slower or faster from one run to another, or how runs scale.",
        .flags = flags,
        .flag_count = SONDE_COUNT_OF(flags),
    };
    struct sonde_args args = {.syntax = &syntax, .argc = argc, .argv = argv};
    struct job job = {.runs = sonde_calloc((size_t)argc, sizeof *job.runs),
                      .view = ALL_VIEWS,
                      .format = sonde_renderers,
                      .tolerance = NAN};
    while (sonde_args_next(&args))
        take_argument(&job, &args);
    if (!args.stop)
        settle_job(&job, &args);
    struct sonde_error error;
    int status = args.status;
    if (!args.stop && !compare(&job, &error)) {
        sonde_say("%s", error.text);
        status = SONDE_EXIT_FAILURE;
    }
    sonde_comparison_free(&job.comparison);
    free((void *)job.runs);
    return status;
}
