/* sonde score: the size of a trace before there is one, and filters that make it smaller. */
#include "cli/score.h"

#include "cli/args.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "record/atomic.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FLAG_REGIONS,
    FLAG_MANGLED,
    FLAG_SORT,
    FLAG_FILTER,
    FLAG_GENERATE,
    FLAG_OUTPUT,
    FLAG_FORMAT,
};

static const struct sonde_flag flags[] = {
    [FLAG_REGIONS] = {"regions", 'r', NULL, "Add a row for each region"},
    [FLAG_MANGLED] = {"mangled", 'm', NULL, "Show the linker's names"},
    [FLAG_SORT] = {"sort", 's', "KEY",
                   "maxbuffer (the default), totaltime, timepervisit, visits or name"},
    [FLAG_FILTER] = {"filter", 'f', "FILE", "Show the effect of this filter"},
    [FLAG_GENERATE] = {"generate", 'g', NULL,
                       "Write a filter, and show its effect. CRITERIA may follow"},
    [FLAG_OUTPUT] = {"output", 'o', "FILE",
                     "Where to write it, in place of initial_scorep.filter or max_scorep.filter"},
    [FLAG_FORMAT] = {"format", 0, "FORMAT", "text (the default), json or csv"},
};

static void list_criteria(void)
{
    puts("\nCRITERIA are 'all', for every region that a filter can take, or a list of:");
    sonde_help_entry("bufferpercent=P", "At least this share of the largest rank's trace (1)");
    sonde_help_entry("bufferabsolute=MIB", "At least this much of it (0)");
    sonde_help_entry("timepervisit=US", "At most this many microseconds a visit (1)");
    sonde_help_entry("visits=N", "At least this many visits (0)");
    sonde_help_entry("type=TYPE", "usr (the default), com or both");
}

static const struct sonde_syntax syntax = {
    .usage = "score RUN [OPTIONS] [-g [CRITERIA]]",
    .about = "Estimates the size of a trace of the same run, and writes filters that make it\n"
             "smaller.",
    .flags = flags,
    .flag_count = SONDE_COUNT_OF(flags),
    .more_help = list_criteria,
};

struct request {
    const char *run, *filter, *output;
    bool generates;
    struct sonde_score_criteria criteria;
    struct sonde_score_layout layout;
};

/* As in scorep-score, the criteria are a word of their own, which may be absent. */
static void take_operand(struct sonde_args *args, struct request *request, bool follows_generate)
{
    struct sonde_error error;
    bool are_criteria =
        !strcmp(args->value, "all") || (strchr(args->value, '=') && access(args->value, F_OK) != 0);
    if (follows_generate && (request->run || are_criteria)) {
        if (!sonde_score_criteria_parse(&request->criteria, args->value, &error))
            sonde_args_refuse(args, "--generate: %s", error.text);
    } else {
        sonde_args_take_run(args, &request->run);
    }
}

static void take_argument(struct sonde_args *args, struct request *request, int previous)
{
    request->layout.regions |= args->found == FLAG_REGIONS;
    request->layout.mangled |= args->found == FLAG_MANGLED;
    request->generates |= args->found == FLAG_GENERATE;
    if (args->found == FLAG_SORT)
        request->layout.order =
            sonde_args_take_choice(args, sonde_score_orders, sizeof *sonde_score_orders);
    else if (args->found == FLAG_FORMAT)
        request->layout.renderer = sonde_args_take_format(args, false);
    else if (args->found == FLAG_FILTER)
        request->filter = args->value;
    else if (args->found == FLAG_OUTPUT)
        request->output = args->value;
    else if (args->found == SONDE_OPERAND)
        take_operand(args, request, previous == FLAG_GENERATE);
}

/* A file with the usual name may have been edited since, so only one that is named is replaced. */
static bool save_filter(const struct request *request, const char *text, size_t count,
                        struct sonde_error *error)
{
    const char *usual = request->criteria.maximal ? "max_scorep.filter" : "initial_scorep.filter";
    const char *path = request->output ? request->output : usual;
    if (!request->output && access(path, F_OK) == 0)
        return sonde_fail(error, "%s exists already; to replace it, name it with -o", path);
    if (!sonde_atomic_replace(path, text, strlen(text), error))
        return false;
    sonde_say("%s excludes %zu region%s", path, count, count == 1 ? "" : "s");
    return true;
}

/* Replaces `filter` by a new one. */
static bool generate(struct sonde_run *run, const struct request *request,
                     struct sonde_filter *filter, struct sonde_error *error)
{
    struct sonde_score score;
    size_t count = 0;
    char *text = sonde_score_of(run, filter, &score, error)
                     ? sonde_score_filter_text(&score, &request->criteria, &count)
                     : NULL;
    sonde_filter_free(filter);
    bool done = text && sonde_filter_parse(filter, text, strlen(text), "the new filter", error) &&
                save_filter(request, text, count, error);
    free(text);
    free(score.rows);
    return done;
}

static bool score_run(const struct request *request, struct sonde_error *error)
{
    struct sonde_filter filter = {0};
    if (request->filter && !sonde_filter_read(&filter, request->filter, error))
        return false;
    struct sonde_score score = {0};
    struct sonde_run *run = sonde_run_open(request->run, error);
    bool done = run && (!request->generates || generate(run, request, &filter, error)) &&
                sonde_score_of(run, &filter, &score, error);
    if (done) {
        sonde_symbols_save(run->symbols);
        sonde_score_show(run, &score, request->layout);
    }
    free(score.rows);
    sonde_run_close(run);
    sonde_filter_free(&filter);
    return done;
}

int sonde_command_score(int argc, char **argv)
{
    struct sonde_error error;
    struct request request = {.layout.renderer = sonde_renderers};
    struct sonde_args args = {.syntax = &syntax, .argc = argc, .argv = argv};
    sonde_score_criteria_parse(&request.criteria, NULL, &error);
    for (int previous = SONDE_OPERAND; sonde_args_next(&args); previous = args.found)
        take_argument(&args, &request, previous);
    if (!sonde_args_need_run(&args, request.run))
        return args.status;
    if (request.output && !request.generates)
        return sonde_args_refuse(&args, "-o needs --generate");
    request.layout.filtered = request.filter || request.generates;
    if (score_run(&request, &error))
        return SONDE_EXIT_OK;
    sonde_say("%s", error.text);
    return SONDE_EXIT_FAILURE;
}
