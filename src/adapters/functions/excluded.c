#include "adapters/functions/excluded.h"

#include "base/file.h"
#include "base/map.h"
#include "base/pages.h"
#include "base/signals.h"
#include "record/reader.h"
#include "runtime/load.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STACK_BYTES = 32 * 1024,
    OFFSETS_AT_ONCE = 512
};

static const uint64_t asked = UINT64_MAX; /* in place of an offset */

static struct sonde_map excluded; /* by module and offset */

/* Too large for the stack of a signal handler. */
struct question {
    _Alignas(16) char stacks[2][STACK_BYTES];
    char command[PATH_MAX];
    const char *binary;
    const char *filter;
    int answer; /* a file for the command's output */
    int status;
    uint64_t offsets[OFFSETS_AT_ONCE];
};

static int become_command(void *context)
{
    const struct question *question = context;
    const char *arguments[] = {question->command, "--list-excluded", question->filter,
                               question->binary, NULL};
    const char *environment[] = {NULL, NULL};
    for (char **variable = environ; variable && *variable; variable++) {
        if (!strncmp(*variable, "LD_LIBRARY_PATH=", strlen("LD_LIBRARY_PATH=")))
            environment[0] = *variable;
    }
    /* A copy first, in case the program has closed its standard output and the answer is there. */
    long answer = syscall(SYS_fcntl, question->answer, F_DUPFD, STDERR_FILENO + 1);
    if (syscall(SYS_dup3, answer, STDOUT_FILENO, 0) >= 0)
        syscall(SYS_execve, question->command, arguments, environment);
    return 1;
}

/* Returns once the child has ended, with its status. */
static int run_child(int (*body)(void *), char *stack, struct question *question)
{
    int status = -1;
    int child = clone(body, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, question);
    if (child > 0)
        syscall(SYS_wait4, child, &status, __WALL, NULL);
    return status;
}

/* A child that calls exec always signals its end. This one in between does not, so the program gets
 * no SIGCHLD, and its own waits find nothing new. */
static int stand_between(void *context)
{
    struct question *question = context;
    const uint64_t default_action[4] = {0};
    syscall(SYS_rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));
    question->status = run_child(become_command, question->stacks[1], question);
    return 0;
}

static bool run_command(struct question *question)
{
    /* No handler of the program's may run in a child that shares its memory. */
    uint64_t mask = sonde_signals_block(SONDE_ALL_SIGNALS);
    question->status = -1;
    run_child(stand_between, question->stacks[0], question);
    sonde_signals_restore(mask);
    return question->status == 0;
}

static void read_answer(struct question *question, uint32_t module)
{
    long size;
    for (long at = 0; (size = syscall(SYS_pread64, question->answer, question->offsets,
                                      sizeof question->offsets, at)) > 0;
         at += size) {
        for (size_t i = 0; i < (size_t)size / sizeof *question->offsets; i++)
            sonde_map_put(&excluded, module, question->offsets[i], 1);
    }
}

/* The loader's name for a binary may be empty or relative; the record has the whole path. */
static const char *path_of(uint32_t module)
{
    struct sonde_record record = {.header = sonde_store_header()};
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(&record, entry));) {
        const struct sonde_rec_module *found = (const void *)entry;
        if (entry->type == SONDE_REC_MODULE && found->id == module)
            return found->path;
    }
    return "";
}

static bool ask(uint32_t module, const char *binary, const char *filter)
{
    struct question *question = sonde_pages_alloc(sizeof *question);
    if (!question)
        return false;
    question->binary = binary;
    question->filter = filter;
    question->answer = (int)syscall(SYS_memfd_create, "sonde", MFD_CLOEXEC);
    bool answered = question->answer >= 0 &&
                    sonde_path(question->command, "%s/../bin/sonde", sonde_library_folder()) &&
                    run_command(question);
    if (answered)
        read_answer(question, module);
    if (question->answer >= 0)
        sonde_file_close(question->answer);
    sonde_pages_free(question, sizeof *question);
    return answered;
}

bool sonde_is_excluded(const struct sonde_module *module, uint64_t offset)
{
    const char *filter = sonde_process_options()->filter;
    if (!filter || !*filter || !module->id)
        return false;
    if (!sonde_map_get(&excluded, module->id, asked)) {
        sonde_map_put(&excluded, module->id, asked, 1);
        const char *binary = path_of(module->id);
        if (!ask(module->id, binary, filter))
            sonde_store_note("The filter %s could not be applied to %s.", filter, binary);
    }
    return sonde_map_get(&excluded, module->id, offset);
}

void sonde_excluded_forget(void)
{
    excluded = (struct sonde_map){0};
}
