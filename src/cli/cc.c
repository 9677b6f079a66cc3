/* sonde cc: runs a compiler with the flags for instrumentation and annotations. */
#include "cli/cc.h"

#include "base/alloc.h"
#include "base/file.h"
#include "cli/args.h"
#include "cli/commands.h"
#include "cli/install.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum flag {
    FLAG_FILTER,
    FLAG_NO_COMPILER,
    FLAG_USER,
    FLAG_NO_USER,
    FLAG_VERBOSE,
    FLAG_DRY_RUN,
};

static const struct sonde_flag flags[] = {
    [FLAG_FILTER] = {"filter", 0, "FILE",
                     "Give no hooks to the functions that this Score-P filter excludes"},
    [FLAG_NO_COMPILER] = {"nocompiler", 0, NULL, "Instrument no function; only annotations count"},
    [FLAG_USER] = {"user", 0, NULL, "Turn on the SCOREP_USER_ macros (the default)"},
    [FLAG_NO_USER] = {"nouser", 0, NULL, "Leave those macros empty"},
    [FLAG_VERBOSE] = {"verbose", 'v', NULL, "Show the compiler's command on standard error"},
    [FLAG_DRY_RUN] = {"dry-run", 0, NULL, "Only print that command"},
};

static void print_more_help(void)
{
    puts("\nThe other options of scorep, such as --mpp=mpi, are accepted and ignored.");
}

static const struct sonde_syntax syntax = {
    .usage = "cc [OPTIONS] COMPILER ARGUMENTS...",
    .about = "Compiles and links so that 'sonde run' counts and times each function's calls.",
    .flags = flags,
    .flag_count = SONDE_COUNT_OF(flags),
    .more_help = print_more_help,
};

struct request {
    const char *filter;
    bool no_compiler, no_user, verbose, dry_run;
    struct sonde_words compiler; /* with ccache or the like before it */
    char **arguments;
};

/* The parts of this install that a build uses. */
struct parts {
    char relay[PATH_MAX];
    char headers[PATH_MAX], macros[PATH_MAX], modules[PATH_MAX];
    char annotations[PATH_MAX];
};

/* These choose what to link, which sonde decides when the program runs. */
static bool is_needless_scorep_option(const char *word)
{
    static const char *const names[] = {
        "compiler", "mpp",    "thread",        "io",         "mutex",   "memory",
        "openmp",   "pomp",   "opari",         "preprocess", "pdt",     "cuda",
        "hip",      "opencl", "openacc",       "kokkos",     "libwrap", "static",
        "dynamic",  "mpi",    "online-access", "keep-files", "pthread", "disable-preprocessing"};
    if (strncmp(word, "--", 2) != 0 || !strcmp(word, "--nocompiler"))
        return false;
    word += strncmp(word, "--no", strlen("--no")) == 0 ? strlen("--no") : strlen("--");
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < SONDE_COUNT_OF(names); i++) {
        if (strlen(names[i]) == length && !strncmp(word, names[i], length))
            return true;
    }
    return false;
}

/* Steps over the options of `scorep` that the parser does not know. */
static void take_scorep_options(struct sonde_args *args, struct request *request)
{
    static const char filter[] = "--instrument-filter=";
    for (const char *word; (word = args->argv[args->position + 1]); args->position++) {
        if (!strncmp(word, filter, strlen(filter)))
            request->filter = word + strlen(filter);
        else if (!strncmp(word, "--verbose=", strlen("--verbose=")))
            request->verbose = true;
        else if (!is_needless_scorep_option(word))
            return;
    }
}

static void take_compiler(struct request *request, char **words)
{
    const char *name = sonde_path_base(*words);
    bool is_cache = !strcmp(name, "ccache") || !strcmp(name, "sccache");
    sonde_words_add(&request->compiler, *words++);
    if (is_cache && *words)
        sonde_words_add(&request->compiler, *words++);
    request->arguments = words;
}

static bool read_request(struct sonde_args *args, struct request *request)
{
    for (take_scorep_options(args, request); sonde_args_next(args);
         take_scorep_options(args, request)) {
        if (args->found == SONDE_OPERAND) {
            take_compiler(request, &args->argv[args->position]);
            return true;
        }
        if (args->found == FLAG_FILTER)
            request->filter = args->value;
        if (args->found == FLAG_USER || args->found == FLAG_NO_USER)
            request->no_user = args->found == FLAG_NO_USER;
        request->no_compiler |= args->found == FLAG_NO_COMPILER;
        request->verbose |= args->found == FLAG_VERBOSE;
        request->dry_run |= args->found == FLAG_DRY_RUN;
    }
    if (!args->stop)
        sonde_args_refuse(args, "no compiler given; try 'sonde cc gcc -O2 app.c'");
    return false;
}

static bool find_parts(struct parts *parts, struct sonde_error *error)
{
    char *folder = sonde_find_library(error);
    if (!folder)
        return false;
    *strrchr(folder, '/') = '\0';
    int prefix = (int)(sonde_path_base(folder) - folder);
    sonde_path(parts->relay, "%s/sonde/relay.s", folder);
    sonde_path(parts->annotations, "%s/libsonde_annotate.a", folder);
    sonde_path(parts->headers, "-I%.*sinclude", prefix, folder);
    sonde_path(parts->macros, "-I%.*sinclude/scorep", prefix, folder);
    sonde_path(parts->modules, "-I%.*sinclude/sonde/fortran", prefix, folder);
    free(folder);
    return access(parts->relay, R_OK) == 0 || sonde_fail(error, "%s is missing", parts->relay);
}

static void add_all(struct sonde_words *command, const char *const *words)
{
    for (; *words; words++)
        sonde_words_add(command, *words);
}

static void add_hooks(struct sonde_words *command, enum sonde_cc_method method, const char *relay)
{
    /* -fprofile is -pg without gprof's start-up code. The last three keep GCC from ending a call
     * early, from splitting a function in two, and from merging equal ones. */
    const char *const bare[] = {
        "-fprofile",    "-mfentry", "-mfentry-name=__sonde_enter__", "-minstrument-return=call",
        "-Xassembler",  relay,      "-fno-optimize-sibling-calls",   "-fno-partial-inlining",
        "-fno-ipa-icf", NULL};
    /* Clang may warn of flags that a step has no use for. */
    const char *const after[] = {"-Qunused-arguments", "-finstrument-functions-after-inlining",
                                 "-fno-optimize-sibling-calls", NULL};
    const char *const before[] = {"-finstrument-functions", NULL};
    const char *const *const methods[] = {[SONDE_CC_BARE_HOOKS] = bare,
                                          [SONDE_CC_AFTER_INLINING] = after,
                                          [SONDE_CC_BEFORE_INLINING] = before};
    add_all(command, methods[method]);
}

static bool links(const struct sonde_cc_job *job)
{
    return !job->makes_object && !job->makes_text;
}

static bool strips_hooks(const struct request *request, const struct sonde_cc_job *job)
{
    return (request->filter || job->openmp) && !request->no_compiler && !job->makes_text &&
           (job->sources.count || (job->lto && links(job)));
}

static void add_instrumentation(struct sonde_words *command, const struct request *request,
                                const struct sonde_cc_job *job, const struct parts *parts)
{
    enum sonde_cc_method method = sonde_cc_choose_method(&request->compiler);
    if (method == SONDE_CC_BARE_HOOKS && job->narrow)
        method = SONDE_CC_BEFORE_INLINING;
    add_hooks(command, method, parts->relay);
    if (!job->debug_info)
        sonde_words_add(command, "-g"); /* for files, lines and whole names */
    if (links(job) && strips_hooks(request, job))
        sonde_words_add(command, "-Wl,--emit-relocs");
}

static void add_annotations(struct sonde_words *command, const struct request *request,
                            const struct sonde_cc_job *job, const struct parts *parts)
{
    /* gfortran warns of a folder that is missing. */
    const char *const folders[] = {parts->headers, parts->macros, parts->modules};
    for (size_t i = 0; i < SONDE_COUNT_OF(folders); i++) {
        if (access(folders[i] + strlen("-I"), R_OK) == 0)
            sonde_words_add(command, folders[i]);
    }
    if (!request->no_user)
        sonde_words_add(command, "-DSCOREP_USER_ENABLE");
    if (!links(job) || job->partial_link || job->narrow || access(parts->annotations, R_OK) != 0)
        return;
    if (job->chooses_language)
        sonde_words_add(command, "-xnone");
    add_all(command, (const char *[]){parts->annotations, "-ldl", NULL});
}

/* Without an input the compiler is only being asked something, as by a configure script. */
static struct sonde_words make_command(const struct request *request,
                                       const struct sonde_cc_job *job, const struct parts *parts)
{
    struct sonde_words command = {0};
    add_all(&command, request->compiler.items);
    if (job->has_inputs && !request->no_compiler)
        add_instrumentation(&command, request, job, parts);
    /* An assembler that is given a file does not read its pipe. Response files stay as they are
     * unless that flag may be in one. */
    const char **word = job->pipes ? job->arguments.items : (const char **)request->arguments;
    for (; *word; word++) {
        if (strcmp(*word, "-pipe") != 0)
            sonde_words_add(&command, *word);
    }
    if (job->has_inputs)
        add_annotations(&command, request, job, parts);
    return command;
}

static void show(const struct sonde_words *command, FILE *stream)
{
    for (size_t i = 0; i < command->count; i++)
        (void)fprintf(stream, "%s%c", command->items[i], i + 1 < command->count ? ' ' : '\n');
}

static bool strip_outputs(const struct sonde_cc_job *job, const struct sonde_filter *filter,
                          struct sonde_error *error)
{
    if (job->output || links(job))
        return sonde_strip_hooks(job->output ? job->output : "a.out", filter, error);
    bool stripped = true;
    for (size_t i = 0; stripped && i < job->sources.count; i++) {
        const char *name = sonde_path_base(job->sources.items[i]);
        const char *dot = strrchr(name, '.');
        char *object =
            sonde_format("%.*s.o", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
        stripped = sonde_strip_hooks(object, filter, error);
        free(object);
    }
    return stripped;
}

static int compile(const struct request *request, const struct sonde_filter *filter,
                   const struct parts *parts)
{
    struct sonde_error error;
    struct sonde_cc_job job = sonde_cc_read_job(request->arguments);
    struct sonde_words command = make_command(request, &job, parts);
    if (request->verbose || request->dry_run)
        show(&command, request->dry_run ? stdout : stderr);
    int status = request->dry_run ? SONDE_EXIT_OK : sonde_cc_run(&command);
    if (status == SONDE_EXIT_OK && !request->dry_run && strips_hooks(request, &job) &&
        !strip_outputs(&job, filter, &error)) {
        sonde_say_text(error.text);
        status = SONDE_EXIT_FAILURE;
    }
    free(command.items);
    sonde_cc_free_job(&job);
    return status;
}

int sonde_command_cc(int argc, char **argv)
{
    struct sonde_args args = {.syntax = &syntax, .argc = argc, .argv = argv};
    struct request request = {0};
    if (!read_request(&args, &request))
        return args.status;
    struct parts parts;
    struct sonde_filter filter = {0};
    struct sonde_error error;
    int status = SONDE_EXIT_FAILURE;
    if (find_parts(&parts, &error) &&
        (!request.filter || sonde_filter_read(&filter, request.filter, &error)))
        status = compile(&request, &filter, &parts);
    else
        sonde_say_text(error.text);
    sonde_filter_free(&filter);
    free(request.compiler.items);
    return status;
}
