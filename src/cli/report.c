#include "cli/report.h"

#include "analysis/waits/waits.h"
#include "base/suggest.h"
#include "cli/args.h"
#include "cli/commands.h"
#include "cli/team.h"
#include "html/html.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FLAG_VIEW,
    FLAG_BY,
    FLAG_RANKS,
    FLAG_TOP,
    FLAG_FUNCTION,
    FLAG_SERIES,
    FLAG_FORMAT,
    FLAG_OUTPUT
};

static const struct sonde_flag flags[] = {
    [FLAG_VIEW] = {"view", 0, "VIEW", "What to show; by default the summary"},
    [FLAG_BY] = {"by", 0, "PART", "A row for each rank or thread; in the matrix, rank or host"},
    [FLAG_RANKS] = {"ranks", 0, "LIST", "Only these ranks, as in 0-3,8"},
    [FLAG_TOP] = {"top", 0, "N", "Only the first N rows"},
    [FLAG_FUNCTION] = {"function", 0, "NAME",
                       "The function that the views callers and source show"},
    [FLAG_SERIES] = {"series", 0, NULL, "In the view counters, the values over time"},
    [FLAG_FORMAT] = {"format", 0, "FORMAT", "text (the default), json, csv or html"},
    [FLAG_OUTPUT] = {"output", 'o', "FILE", "Write to FILE in place of standard output"},
};

/* A page shows many views, so it is not made by a renderer of tables. */
static const struct sonde_renderer html = {.name = "html"};

struct job {
    const char *run, *output, *by;
    const struct sonde_view *view;
    const struct sonde_renderer *renderer;
    struct sonde_request request;
    struct sonde_team *team;
};

static void print_views(void)
{
    puts("\nViews:");
    for (const struct sonde_view *view = sonde_views; view->name; view++)
        sonde_help_entry(view->name, view->help);
}

static bool is_typed(struct sonde_suggestion *suggestion, const char *name)
{
    sonde_suggest(suggestion, name);
    return strcmp(suggestion->typed, name) == 0;
}

/* Takes the value of --view, --format or --by. */
static void take_choice(struct job *job, struct sonde_args *args)
{
    static const char *const parts[] = {"rank", "thread", "host"}; /* as in enum sonde_by */
    struct sonde_suggestion suggestion = {.typed = args->value};
    for (size_t i = 0; args->found == FLAG_VIEW && sonde_views[i].name; i++) {
        job->view = &sonde_views[i];
        if (is_typed(&suggestion, job->view->name))
            return;
    }
    for (size_t i = 0; args->found == FLAG_FORMAT && sonde_renderers[i].name; i++) {
        job->renderer = &sonde_renderers[i];
        if (is_typed(&suggestion, job->renderer->name))
            return;
    }
    if (args->found == FLAG_FORMAT && is_typed(&suggestion, html.name)) {
        job->renderer = &html;
        return;
    }
    for (size_t i = 0; args->found == FLAG_BY && i < SONDE_COUNT_OF(parts); i++) {
        job->by = parts[i];
        job->request.by = 1U << i;
        if (is_typed(&suggestion, job->by))
            return;
    }
    sonde_args_refuse(args, "unknown value '%s' for --%s%s", args->value, flags[args->found].name,
                      suggestion.hint[0] ? suggestion.hint : "; see 'sonde report --help'");
}

static void take_argument(struct job *job, struct sonde_args *args)
{
    switch (args->found) {
    case SONDE_OPERAND:
        sonde_args_take_run(args, &job->run);
        break;
    case FLAG_RANKS:
        sonde_args_take_ranks(args, &job->request.ranks);
        break;
    case FLAG_TOP:
        sonde_args_take_top(args, &job->request.top);
        break;
    case FLAG_FUNCTION:
        job->request.function = args->value;
        break;
    case FLAG_SERIES:
        job->request.series = true;
        break;
    case FLAG_OUTPUT:
        job->output = args->value;
        break;
    default:
        take_choice(job, args);
    }
}

static void check_job(const struct job *job, struct sonde_args *args)
{
    const struct sonde_view *view = job->view;
    bool takes_function = view->options & SONDE_TAKES_FUNCTION;
    if (!job->run)
        sonde_args_refuse(args, "no run directory given; see 'sonde report --help'");
    else if (job->request.by & ~view->by)
        sonde_args_refuse(args, "the view %s cannot be shown by %s", view->name, job->by);
    else if (takes_function && !job->request.function)
        sonde_args_refuse(args, "the view %s needs --function NAME", view->name);
    else if (!takes_function && job->request.function)
        sonde_args_refuse(args, "--function goes with --view callers or --view source");
    else if (job->request.series && !(view->options & SONDE_TAKES_SERIES))
        sonde_args_refuse(args, "--series goes with --view counters");
    else if (job->renderer == &html && !job->output && isatty(STDOUT_FILENO))
        sonde_args_refuse(args, "a page is for a browser; write it to a file with -o FILE");
}

static bool show(const struct job *job, FILE *out, struct sonde_error *error)
{
    if (job->renderer == &html)
        return sonde_html_write_run(job->view, &job->request, out, error);
    struct sonde_page page = sonde_page_for(out);
    return sonde_view_show(job->view, job->renderer, job->request, &page, error);
}

static bool show_in_file(const struct job *job, struct sonde_error *error)
{
    FILE *out = fopen(job->output, "we");
    if (!out)
        return sonde_fail(error, "cannot write %s: %s", job->output, strerror(errno));
    bool shown = show(job, out, error);
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed)
        return sonde_fail(error, "cannot write %s: %s", job->output, strerror(errno));
    return shown;
}

/* With `out` NULL, only saves the names. */
static bool report(struct job *job, FILE *out)
{
    struct sonde_error error;
    struct sonde_run *run = job->request.run = sonde_run_open(job->run, &error);
    if (run) {
        sonde_symbols_save(run->symbols);
        run->team = job->team;
    }
    bool done = run && (!out || (job->output ? show_in_file(job, &error) : show(job, out, &error)));
    if (!done)
        sonde_say("%s", error.text);
    sonde_run_close(run);
    return done;
}

static struct job default_job(const char *run)
{
    return (struct job){
        .run = run, .view = sonde_views, .renderer = sonde_renderers, .request.top = SIZE_MAX};
}

bool sonde_report_finished_run(const char *run, bool quiet, FILE *out)
{
    struct job job = default_job(run);
    bool done = report(&job, quiet ? NULL : out);
    if (done && !quiet) {
        char *path = sonde_printable(run);
        fprintf(out, "\nRead more with 'sonde report'. The run is in %s\n", path);
        free(path);
    }
    return done;
}

static bool assist(struct sonde_run *run, const void *context, struct sonde_error *error)
{
    (void)context;
    return sonde_waits_assist(run, error);
}

static int report_in_team(struct job *job, int argc, char **argv)
{
    const char *view = job->view->name;
    if (!strcmp(view, "waits") || !strcmp(view, "causes") || !strcmp(view, "critical-path"))
        job->team = sonde_team_join(job->run, argc, argv);
    int status = sonde_team_assists(job->team) ? sonde_assist(job->team, job->run, assist, NULL)
                 : report(job, stdout)         ? SONDE_EXIT_OK
                                               : SONDE_EXIT_FAILURE;
    sonde_team_leave(job->team);
    return status;
}

int sonde_command_report(int argc, char **argv)
{
    static const struct sonde_syntax syntax = {"report RUN [OPTIONS]", "Shows what a run measured.",
                                               flags, SONDE_COUNT_OF(flags), print_views};
    struct sonde_args args = {.syntax = &syntax, .argc = argc, .argv = argv};
    struct job job = default_job(NULL);
    while (!args.stop && sonde_args_next(&args))
        take_argument(&job, &args);
    if (!args.stop)
        check_job(&job, &args);
    int status = args.status;
    if (!args.stop)
        status = report_in_team(&job, argc, argv);
    free(job.request.ranks.ranges);
    return status;
}
