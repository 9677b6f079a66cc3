#include "cli/report.h"

#include "analysis/waits/waits.h"
#include "cli/args.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/team.h"
#include "html/html.h"

#include <stdlib.h>
#include <string.h>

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
    [FLAG_BY] = {"by", 0, "PART",
                 "A row for each one, in the views that allow it (rank, thread, host)"},
    [FLAG_RANKS] = {"ranks", 0, "LIST", "Only these ranks, as in 0-3,8"},
    [FLAG_TOP] = {"top", 0, "N", "Only the first N rows"},
    [FLAG_FUNCTION] = {"function", 0, "NAME",
                       "The function that the views callers and source show"},
    [FLAG_SERIES] = {"series", 0, NULL, "In the view counters, the values over time"},
    [FLAG_FORMAT] = {"format", 0, "FORMAT", "text (the default), json, csv or html"},
    [FLAG_OUTPUT] = {"output", 'o', "FILE", "Write to FILE in place of standard output"},
};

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

static void take_part(struct job *job, struct sonde_args *args)
{
    static const char *const parts[] = {"rank", "thread", "host", NULL}; /* as in enum sonde_by */
    size_t part = sonde_args_take_choice(args, parts, sizeof *parts);
    job->by = parts[part];
    job->request.by = 1U << part;
}

static void take_argument(struct job *job, struct sonde_args *args)
{
    switch (args->found) {
    case SONDE_OPERAND:
        sonde_args_take_run(args, &job->run);
        break;
    case FLAG_VIEW:
        job->view = &sonde_views[sonde_args_take_choice(args, sonde_views, sizeof *sonde_views)];
        break;
    case FLAG_BY:
        take_part(job, args);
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
        job->renderer = sonde_args_take_format(args, true);
    }
}

static void check_job(const struct job *job, struct sonde_args *args)
{
    const struct sonde_view *view = job->view;
    bool takes_function = view->options & SONDE_TAKES_FUNCTION;
    if (job->request.by & ~view->by)
        sonde_args_refuse(args, "the view %s cannot be shown by %s", view->name, job->by);
    else if (takes_function && !job->request.function)
        sonde_args_refuse(args, "the view %s needs --function NAME", view->name);
    else if (!takes_function && job->request.function)
        sonde_args_refuse(args, "--function goes with --view callers or --view source");
    else if (job->request.series && !(view->options & SONDE_TAKES_SERIES))
        sonde_args_refuse(args, "--series goes with --view counters");
    else
        sonde_args_check_output(args, job->renderer, job->output);
}

static bool show(const void *context, FILE *out, struct sonde_error *error)
{
    const struct job *job = context;
    if (job->renderer == &sonde_html_format)
        return sonde_html_write_run(job->view, &job->request, out, error);
    struct sonde_page page = sonde_page_for(out);
    return sonde_view_show(job->view, job->renderer, job->request, &page, error);
}

/* Opens the run, and saves its names in it. */
static bool open_run(struct job *job, struct sonde_error *error)
{
    struct sonde_run *run = job->request.run = sonde_run_open(job->run, error);
    if (run) {
        sonde_symbols_save(run->symbols);
        run->team = job->team;
    }
    return run != NULL;
}

static int report(struct job *job)
{
    struct sonde_error error;
    bool done = open_run(job, &error) && sonde_output_write(job->output, show, job, &error);
    if (!done)
        sonde_say_text(error.text);
    sonde_run_close(job->request.run);
    return done ? SONDE_EXIT_OK : SONDE_EXIT_FAILURE;
}

static struct job default_job(const char *run)
{
    return (struct job){
        .run = run, .view = sonde_views, .renderer = sonde_renderers, .request.top = SIZE_MAX};
}

void sonde_report_finished_run(const char *run, bool quiet)
{
    struct job job = default_job(run);
    struct sonde_error error;
    if (!open_run(&job, &error) || (!quiet && !show(&job, stderr, &error))) {
        sonde_say_text(error.text);
    } else if (!quiet) {
        char *path = sonde_printable(run);
        fprintf(stderr, "\nRead more with 'sonde report'. The run is in %s\n", path);
        free(path);
    }
    sonde_run_close(job.request.run);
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
                                               : report(job);
    sonde_team_leave(job->team);
    return status;
}

int sonde_command_report(int argc, char **argv)
{
    static const struct sonde_syntax syntax = {
        .usage = "report RUN [OPTIONS]",
        .about = "Shows what a run measured. RUN is the directory that 'sonde run' left.",
        .flags = flags,
        .flag_count = SONDE_COUNT_OF(flags),
        .more_help = print_views,
    };
    struct sonde_args args = {.syntax = &syntax, .argc = argc, .argv = argv};
    struct job job = default_job(NULL);
    while (sonde_args_next(&args))
        take_argument(&job, &args);
    if (sonde_args_need_run(&args, job.run))
        check_job(&job, &args);
    int status = args.stop ? args.status : report_in_team(&job, argc, argv);
    free(job.request.ranks.ranges);
    return status;
}
