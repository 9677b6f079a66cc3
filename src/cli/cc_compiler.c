/* Reads a compiler's arguments, finds out what compiler it is, and runs it. */
#include "base/alloc.h"
#include "cli/cc.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_START = 127,
    SIGNALLED = 128,
    FIRST_GCC_WITH_RETURN_HOOKS = 9
};

void sonde_words_add(struct sonde_words *words, const char *word)
{
    if (!words->count)
        words->items = sonde_grow(words->items, 0, sizeof *words->items);
    words->items[words->count++] = word;
    words->items = sonde_grow(words->items, words->count, sizeof *words->items);
}

/* `list` has a blank on either side of each word. */
static bool is_among(const char *word, const char *list)
{
    char *spaced = sonde_format(" %s ", word);
    bool found = !strchr(word, ' ') && strstr(list, spaced);
    free(spaced);
    return found;
}

static bool starts_with(const char *word, const char *start)
{
    return strncmp(word, start, strlen(start)) == 0;
}

static bool is_source(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && is_among(dot + 1, " c i cc cp cxx cpp CPP c++ C ii f for ftn fpp f90 f95 f03 f08 "
                                    "F FOR FTN FPP F90 F95 F03 F08 ");
}

/* `language` is that of the last -x. */
static bool is_header(const char *path, const char *language)
{
    const char *dot = strrchr(path, '.');
    if (strcmp(language, "none") != 0)
        return strstr(language, "-header");
    return dot && is_among(dot + 1, " h hh H hp hxx hpp HPP h++ tcc ");
}

static bool takes_next_word(const char *flag)
{
    return is_among(flag, " -o -x -I -L -D -U -J -B -T -u -z -e -MF -MT -MQ -MJ -include -imacros "
                          "-isystem -iquote -idirafter -isysroot -iprefix -Xlinker -Xassembler "
                          "-Xpreprocessor -Xclang -mllvm -target --param --sysroot ");
}

static void read_flag(struct sonde_cc_job *job, const char *flag, const char *next)
{
    if (starts_with(flag, "-o"))
        job->output = flag[2] ? flag + 2 : next;
    job->makes_object |= !strcmp(flag, "-c");
    job->makes_text |= is_among(flag, " -E -S -M -MM -fsyntax-only -### ");
    job->partial_link |= !strcmp(flag, "-r");
    job->chooses_language |= starts_with(flag, "-x");
    job->debug_info |= starts_with(flag, "-g") && !starts_with(flag, "-gcc");
    job->openmp |= starts_with(flag, "-fopenmp");
    job->lto |= starts_with(flag, "-flto");
    job->pipes |= !strcmp(flag, "-pipe");
    job->narrow |= is_among(flag, " -m16 -m32 -mx32 ");
}

struct sonde_cc_job sonde_cc_read_job(char **arguments)
{
    struct sonde_cc_job job = {0};
    for (; *arguments; arguments++)
        sonde_cc_add_argument(&job, *arguments);
    const char *language = "none";
    bool only_headers = true;
    for (size_t i = 0; i < job.arguments.count; i++) {
        const char *word = job.arguments.items[i];
        const char *next = job.arguments.items[i + 1];
        if (word[0] == '-' && word[1]) {
            read_flag(&job, word, next);
            if (starts_with(word, "-x"))
                language = word[2] || !next ? word + 2 : next;
            i += takes_next_word(word);
            continue;
        }
        job.has_inputs = true;
        only_headers &= is_header(word, language);
        if (is_source(word) || job.chooses_language)
            sonde_words_add(&job.sources, word);
    }
    job.makes_text |= job.has_inputs && only_headers; /* they are precompiled */
    return job;
}

static int wait_for(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

int sonde_cc_run(const struct sonde_words *command)
{
    pid_t child = 0;
    int failure =
        posix_spawnp(&child, command->items[0], NULL, NULL, (char **)command->items, environ);
    if (failure)
        sonde_say("cannot run %s: %s", command->items[0], strerror(failure));
    return failure ? CANNOT_START : wait_for(child);
}

/* What a command prints on both of its streams, to be freed; NULL if there is nothing. */
static char *output_of(const struct sonde_words *command)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t child = 0;
    int failure =
        posix_spawnp(&child, command->items[0], &actions, NULL, (char **)command->items, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    char *text = NULL;
    size_t capacity = 0;
    FILE *stream = fdopen(ends[0], "r");
    if (!stream)
        sonde_out_of_memory();
    if (getdelim(&text, &capacity, '\0', stream) < 0) {
        free(text);
        text = NULL;
    }
    (void)fclose(stream);
    if (!failure)
        wait_for(child);
    return text;
}

static enum sonde_cc_method method_for(const char *description)
{
    static const char gcc[] = "\ngcc version ";
    const char *version = strstr(description, gcc);
    if (strstr(description, "\"-cc1\""))
        return SONDE_CC_AFTER_INLINING;
    /* The assembler would ignore a pipe that a wrapper asks for, as it is given the relay. */
    if (strstr(description, "'-pipe'"))
        return SONDE_CC_BEFORE_INLINING;
    if (version && strtol(version + strlen(gcc), NULL, 10) >= FIRST_GCC_WITH_RETURN_HOOKS &&
        strstr(description, "Target: x86_64"))
        return SONDE_CC_BARE_HOOKS;
    return SONDE_CC_BEFORE_INLINING;
}

enum sonde_cc_method sonde_cc_choose_method(const struct sonde_words *compiler)
{
    /* This shows the steps of a compilation without taking any. */
    static const char *const question[] = {"-###", "-c", "-x", "c", "/dev/null"};
    struct sonde_words command = {0};
    sonde_words_add(&command, "env");
    sonde_words_add(&command, "LC_ALL=C");
    for (size_t i = 0; i < compiler->count; i++)
        sonde_words_add(&command, compiler->items[i]);
    for (size_t i = 0; i < SONDE_COUNT_OF(question); i++)
        sonde_words_add(&command, question[i]);
    char *description = output_of(&command);
    enum sonde_cc_method method = method_for(description ? description : "");
    free(description);
    free(command.items);
    return method;
}
