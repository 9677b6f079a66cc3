/* Finds out what kind a compiler is, and runs it. */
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
