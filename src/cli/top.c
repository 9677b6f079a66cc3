/* Reads the run afresh for each frame, and writes nothing to it. No mode of the terminal is
 * changed, so however this ends there is nothing to restore. */
#include "base/draft.h"
#include "cli/args.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "views/hang.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
    FLAG_ONCE,
    FLAG_INTERVAL,
    FLAG_RANKS,
    FLAG_FORMAT
};

enum {
    DEFAULT_HEIGHT = 24,
    REST_PER_WORK = 9 /* so that watching takes at most a tenth of a core */
};

static const struct sonde_flag flags[] = {
    [FLAG_ONCE] = {"once", 0, NULL, "Print once and exit, as where the output is no terminal"},
    [FLAG_INTERVAL] = {"interval", 0, "SECONDS", "The time between refreshes; by default 1"},
    [FLAG_RANKS] = {"ranks", 0, "LIST", "Only these ranks, as in 0-3,8"},
    [FLAG_FORMAT] = {"format", 0, "FORMAT", "text (the default), or json or csv, printed once"},
};

static const struct sonde_view view = {"top", .build = sonde_build_top, .print = sonde_print_top};

struct job {
    const char *run;
    bool once;
    double interval;
    const struct sonde_renderer *renderer;
    struct sonde_request request;
};

static void take_argument(struct job *job, struct sonde_args *args)
{
    char *end = NULL;
    switch (args->found) {
    case SONDE_OPERAND:
        sonde_args_take_run(args, &job->run);
        break;
    case FLAG_ONCE:
        job->once = true;
        break;
    case FLAG_INTERVAL:
        job->interval = strtod(args->value, &end);
        if (*end || !(job->interval >= 0.1 && job->interval <= 3600))
            sonde_args_refuse(args, "--interval needs seconds from 0.1 to 3600, not '%s'",
                              args->value);
        break;
    case FLAG_RANKS:
        sonde_args_take_ranks(args, &job->request.ranks);
        break;
    default:
        job->renderer = sonde_args_take_format(args, false);
    }
}

static size_t lines_of_warnings(const struct sonde_run *run, size_t width)
{
    size_t lines = run->warning_count != 0;
    for (size_t i = 0; i < run->warning_count; i++)
        lines += 1 + (strlen("Warning: ") + strlen(run->warnings[i])) / width;
    return lines;
}

/* The text for a window of `height` lines, to be freed. NULL after a failure. */
static char *draft_frame(const struct job *job, size_t height, struct sonde_error *error)
{
    char *text = NULL;
    size_t size = 0;
    struct sonde_page page = sonde_page_for(stdout);
    page.width--; /* erasing the rest of a full line would take its last character */
    page.out = sonde_draft_open(&text, &size);
    struct sonde_request request = job->request;
    size_t taken = lines_of_warnings(request.run, page.width);
    request.top = height > taken ? height - taken : 1;
    bool shown = sonde_view_show(&view, job->renderer, request, &page, error);
    sonde_draft_close(page.out);
    if (shown)
        return text;
    free(text);
    return NULL;
}

/* Writes over the last frame, and leaves the bottom line to the cursor so that nothing scrolls. */
static bool draw(const struct job *job, struct sonde_error *error)
{
    struct winsize window;
    bool measured = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_row > 1;
    size_t height = (measured ? window.ws_row : DEFAULT_HEIGHT) - 1U;
    char *text = draft_frame(job, height, error);
    if (!text)
        return false;
    fputs("\033[H", stdout);
    const char *line = text;
    for (const char *end; height-- && (end = strchr(line, '\n')); line = end + 1)
        printf("%.*s\033[K\n", (int)(end - line), line);
    fputs("\033[m\033[J", stdout);
    free(text);
    return fflush(stdout) == 0 || sonde_fail(error, "cannot write to the terminal");
}

static bool is_running(const struct sonde_run *run)
{
    for (size_t i = 0; i < run->rank_count; i++) {
        if (run->ranks[i].state == SONDE_RANK_RUNNING && run->ranks[i].process->alive)
            return true;
    }
    return false;
}

/* `again` tells whether the job is still there to be watched. */
static bool show(struct job *job, bool first, bool *again, struct sonde_error *error)
{
    struct sonde_run *run = job->request.run = sonde_run_open(job->run, error);
    if (!run)
        return false;
    struct sonde_page page = sonde_page_for(stdout);
    *again = !job->once && is_running(run);
    bool shown = *again || !first
                     ? draw(job, error)
                     : sonde_view_show(&view, job->renderer, job->request, &page, error);
    sonde_run_close(run);
    return shown;
}

/* Its arrival cuts the rest short, so that a resized window is redrawn at once. */
static void on_resize(int number)
{
    (void)number;
}

static bool watch(struct job *job, struct sonde_error *error)
{
    sigaction(SIGWINCH, &(struct sigaction){.sa_handler = on_resize, .sa_flags = SA_RESTART}, NULL);
    for (bool first = true;; first = false) {
        bool again = false;
        clock_t start = clock();
        if (!show(job, first, &again, error))
            return false;
        if (!again)
            return true;
        double work = (double)(clock() - start) / CLOCKS_PER_SEC;
        double rest = fmax(job->interval, REST_PER_WORK * work);
        nanosleep(&(struct timespec){(time_t)rest, (long)(fmod(rest, 1) * 1e9)}, NULL);
    }
}

int sonde_command_top(int argc, char **argv)
{
    static const struct sonde_syntax syntax = {
        .usage = "top RUN [OPTIONS]",
        .about = "Shows what each rank of a running job is doing, and who waits for whom if it\n"
                 "hangs. Refreshes until the job ends, or until Ctrl-C.",
        .flags = flags,
        .flag_count = SONDE_COUNT_OF(flags),
    };
    struct sonde_args args = {.syntax = &syntax, .argc = argc, .argv = argv};
    struct job job = {.interval = 1, .renderer = sonde_renderers, .request.top = SIZE_MAX};
    while (sonde_args_next(&args))
        take_argument(&job, &args);
    sonde_args_need_run(&args, job.run);
    const char *terminal = getenv("TERM");
    job.once |= job.renderer != sonde_renderers || !isatty(STDOUT_FILENO) ||
                (terminal && strcmp(terminal, "dumb") == 0);

    struct sonde_error error;
    int status = args.status;
    if (!args.stop && !watch(&job, &error)) {
        sonde_say("%s", error.text);
        status = SONDE_EXIT_FAILURE;
    }
    free(job.request.ranks.ranges);
    return status;
}
