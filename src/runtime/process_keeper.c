/* A first child, whose end sends no signal and which `wait` overlooks, starts the keeper and exits,
 * so that the keeper is an orphan. Both borrow this process's memory while the calling thread is
 * suspended, as after vfork, and so make nothing but system calls. */
#include "runtime/process_keeper.h"

#include "base/pages.h"
#include "runtime/load.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY_PATH "LD_LIBRARY_PATH"

enum {
    STACK_BYTES = 64 * 1024
};

struct launch {
    _Alignas(64) char stacks[2][STACK_BYTES];
    char program[PATH_MAX];
    char *arguments[3];
    char *environment[2];
    int lock;
    int failure; /* an error number */
};

static void close_from(long first)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, (long)UINT_MAX, 0L) == 0)
        return;
#endif
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    for (long fd = first; (rlim_t)fd < limit.rlim_cur; fd++)
        syscall(SYS_close, fd);
}

/* Launchers wait until every copy of a rank's pipes and sockets is closed. */
static void keep_only(int lock)
{
    if (lock != SONDE_KEEPER_LOCK_FD)
        syscall(SYS_dup3, (long)lock, (long)SONDE_KEEPER_LOCK_FD, 0L);
    syscall(SYS_fcntl, (long)SONDE_KEEPER_LOCK_FD, (long)F_SETFD, 0L);
    close_from(SONDE_KEEPER_LOCK_FD + 1);
    for (long fd = 0; fd < SONDE_KEEPER_LOCK_FD; fd++) {
        syscall(SYS_close, fd);
        syscall(SYS_openat, (long)AT_FDCWD, "/dev/null", (long)O_RDWR, 0L);
    }
}

static int become_keeper(void *context)
{
    struct launch *launch = context;
    syscall(SYS_setsid); /* launchers kill a rank's whole process group */
    keep_only(launch->lock);
    syscall(SYS_execve, launch->program, launch->arguments, launch->environment);
    launch->failure = errno;
    return EXIT_FAILURE;
}

static void run_child(int (*body)(void *), struct launch *launch, size_t depth)
{
    long child = clone(body, launch->stacks[depth] + STACK_BYTES, CLONE_VM | CLONE_VFORK, launch);
    if (child < 0)
        launch->failure = errno;
    else if (depth == 0 || launch->failure)
        syscall(SYS_wait4, child, NULL, (long)__WCLONE, NULL);
}

static int go_between(void *launch)
{
    run_child(become_keeper, launch, 1);
    return EXIT_SUCCESS;
}

/* Only what may be needed to find libzstd. */
static char *find_library_path(void)
{
    for (char **entry = environ; entry && *entry; entry++) {
        if (!strncmp(*entry, LIBRARY_PATH "=", sizeof LIBRARY_PATH))
            return *entry;
    }
    return NULL;
}

/* Returns an error number. The signals are blocked lest a handler of the program run in a child. */
static int launch_keeper(const struct sonde_spool *spool, int lock)
{
    struct launch *launch = sonde_pages_alloc(sizeof *launch);
    if (!launch)
        return ENOMEM;
    sonde_path(launch->program, "%s/sonde/" SONDE_KEEPER, sonde_library_folder());
    launch->arguments[0] = launch->program;
    launch->arguments[1] = (char *)spool->path;
    launch->environment[0] = find_library_path();
    launch->lock = lock;

    uint64_t all = UINT64_MAX;
    uint64_t mask = 0;
    syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, &all, &mask, sizeof mask);
    run_child(go_between, launch, 0);
    syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, &mask, NULL, sizeof mask);
    int failure = launch->failure;
    sonde_pages_free(launch, sizeof *launch);
    return failure;
}

static bool adopts_orphans(void)
{
    int is_reaper = 0;
    return getpid() == 1 || (prctl(PR_GET_CHILD_SUBREAPER, &is_reaper) == 0 && is_reaper);
}

bool sonde_keeper_start(const struct sonde_spool *spool, struct sonde_error *error)
{
    int lock = sonde_spool_lock_keeping(spool, false);
    if (lock < 0)
        return errno == EWOULDBLOCK || sonde_fail(error, "%s", strerror(errno));
    if (adopts_orphans()) {
        sonde_spool_unlock(lock);
        return sonde_fail(error, "the program would adopt it as a child");
    }
    int failure = launch_keeper(spool, lock);
    sonde_file_close(lock);
    return !failure || sonde_fail(error, "%s", strerror(failure));
}
