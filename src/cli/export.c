/* sonde export: writes a run in another tool's format. */
#include "export/export.h"
#include "analysis/warnings.h"
#include "base/mpip_options.h"
#include "cli/args.h"
#include "cli/commands.h"
#include "cli/team.h"

#include <ctype.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    FLAG_TO,
    FLAG_OUTPUT,
    FLAG_MPIP,
    FLAG_WINDOW,
    FLAG_RANKS,
};

static const struct sonde_flag flags[] = {
    [FLAG_TO] = {"to", 0, "FORMAT", "One of the formats below"},
    [FLAG_OUTPUT] = {"output", 'o', "PATH", "Where to write; - is standard output"},
    [FLAG_MPIP] = {"mpip", 0, "OPTIONS",
                   "mpiP's options, such as '-c -k 2'. By default those in the variable MPIP"},
    [FLAG_WINDOW] = {"window", 0, "START:END",
                     "Of a timeline, only these seconds since the run began, as in 1.5:2 or 10:"},
    [FLAG_RANKS] = {"ranks", 0, "LIST", "Of a timeline, only these ranks, as in 0-3,8"},
};

static void list_formats(void)
{
    printf("\nFormats:\n");
    for (const struct sonde_export_format *format = sonde_export_formats; format->name; format++)
        sonde_help_entry(format->name, format->about);
}

static const struct sonde_syntax syntax = {
    .usage = "export RUN --to FORMAT -o PATH [OPTIONS]",
    .about = "Writes a run in another tool's format.",
    .flags = flags,
    .flag_count = SONDE_COUNT_OF(flags),
    .more_help = list_formats,
};

struct request {
    const char *run, *path;
    const struct sonde_export_format *format;
    struct sonde_export_options options;
    const char *selection; /* the name of an option that only timelines take, if one was given */
};

static void refuse_format(struct sonde_args *args)
{
    char names[256] = "";
    for (const struct sonde_export_format *format = sonde_export_formats; format->name; format++) {
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", format->name);
    }
    sonde_args_refuse(args, "unknown format '%s'; the formats are %s", args->value, names);
}

static void refuse_mpip(void *context, const char *message)
{
    struct sonde_args *args = context;
    if (!args->stop)
        sonde_args_refuse(args, "%s", message);
}

static void warn_of_mpip(void *context, const char *message)
{
    (void)context;
    sonde_say("warning: %s", message);
}

/* Reads a time that may be absent, and returns what follows it. */
static const char *read_seconds(const char *text, double *seconds)
{
    char *end = NULL;
    if (isdigit((unsigned char)*text) || *text == '.')
        *seconds = strtod(text, &end);
    return end ? end : text;
}

static void take_window(struct sonde_args *args, struct sonde_export_options *options)
{
    double start = 0, end = INFINITY;
    const char *colon = read_seconds(args->value, &start);
    if (*colon != ':' || *read_seconds(colon + 1, &end))
        sonde_args_refuse(args, "--window takes START:END in seconds, as in 1.5:2, not '%s'",
                          args->value);
    else if (end <= start)
        sonde_args_refuse(args, "--window %s does not end after it starts", args->value);
    options->window_start = start;
    options->window_end = end;
}

static void take_argument(struct sonde_args *args, struct request *request)
{
    switch (args->found) {
    case FLAG_TO:
        request->format = sonde_export_format_named(args->value);
        if (!request->format)
            refuse_format(args);
        break;
    case FLAG_OUTPUT:
        request->path = args->value;
        break;
    case FLAG_MPIP:
        request->options.mpip = args->value;
        break;
    case FLAG_WINDOW:
        take_window(args, &request->options);
        request->selection = flags[FLAG_WINDOW].name;
        break;
    case FLAG_RANKS:
        sonde_args_take_ranks(args, &request->options.ranks);
        request->selection = flags[FLAG_RANKS].name;
        break;
    default:
        sonde_args_take_run(args, &request->run);
    }
}

/* A mistake in the option is refused; one in the variable draws a warning, as it does in a run. */
static void settle_mpip(struct sonde_args *args, struct request *request)
{
    bool given = request->options.mpip != NULL;
    if (request->format->write != sonde_export_mpip) {
        if (given)
            sonde_args_refuse(args, "--mpip needs --to mpip");
        return;
    }
    if (!given)
        request->options.mpip = getenv("MPIP");
    struct sonde_mpip_options parsed;
    sonde_mpip_options_parse(request->options.mpip, &parsed, given ? refuse_mpip : warn_of_mpip,
                             args);
}

static int export_run(const struct request *request, struct sonde_team *team)
{
    struct sonde_error error;
    struct sonde_run *run = sonde_run_open(request->run, &error);
    bool done = false;
    if (run) {
        signal(SIGXFSZ, SIG_IGN); /* a failed write is cleaned up; a death would not be */
        sonde_symbols_save(run->symbols);
        run->team = team;
        struct sonde_export_job job = {.run = run, .options = request->options};
        done = sonde_export(request->format, job, request->path, &error);
        sonde_run_say_warnings(run, 0);
        sonde_run_close(run);
    }
    if (!done)
        sonde_say("%s", error.text);
    return done ? SONDE_EXIT_OK : SONDE_EXIT_FAILURE;
}

static bool assist(struct sonde_run *run, const void *context, struct sonde_error *error)
{
    const struct request *request = context;
    return request->format->write(
        &(struct sonde_export_job){.run = run, .options = request->options}, error);
}

/* Only an archive of many files can have several writers. */
static int export_in_team(const struct request *request, int argc, char **argv)
{
    bool shares = request->format->is_directory && request->format->write;
    struct sonde_team *team = shares ? sonde_team_join(request->run, argc, argv) : NULL;
    int status = sonde_team_assists(team) ? sonde_assist(team, request->run, assist, request)
                                          : export_run(request, team);
    sonde_team_leave(team);
    return status;
}

static int check_and_export(struct sonde_args *args, struct request *request)
{
    if (!request->format)
        return sonde_args_refuse(args, "--to FORMAT is missing; see 'sonde export --help'");
    if (!request->path || !*request->path)
        return sonde_args_refuse(args, "-o PATH is missing");
    if (request->selection && !request->format->is_timeline)
        return sonde_args_refuse(args, "--%s needs --to perfetto or --to otf2", request->selection);
    settle_mpip(args, request);
    return args->stop ? args->status : export_in_team(request, args->argc, args->argv);
}

int sonde_command_export(int argc, char **argv)
{
    struct request request = {0};
    struct sonde_args args = {.syntax = &syntax, .argc = argc, .argv = argv};
    while (sonde_args_next(&args))
        take_argument(&args, &request);
    int status =
        sonde_args_need_run(&args, request.run) ? check_and_export(&args, &request) : args.status;
    free(request.options.ranks.ranges);
    return status;
}
