/* sonde-keeper SPOOL: saves a host's records to their run at intervals, and when its last process
 * has died. The first measured process on a host starts it, detached and holding the keeper's lock.
 * It keeps a deputy, which waits for that lock and so takes over if the keeper is killed. */
#include "record/checkpoint.h"
#include "record/live.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FIRST_CHECKPOINT_US = 250 * 1000, /* a briefer process saves its record itself */
    MOST_SUCCESSORS = 16,             /* whatever kills each keeper must not go on for ever */
    LAST_ATTEMPTS = 3,
};

static struct sonde_spool spool;
static volatile sig_atomic_t is_due;

static void ask_for_checkpoint(int number)
{
    (void)number;
    is_due = 1;
}

/* Batch systems warn all of a job's processes with these signals, and kill them soon after. */
static void take_signals(void)
{
    static const int numbers[] = {SIGALRM, SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU};
    sigset_t others;
    sigfillset(&others);
    for (size_t i = 0; i < SONDE_COUNT_OF(numbers); i++) {
        sigaction(numbers[i], &(struct sigaction){.sa_handler = ask_for_checkpoint}, NULL);
        sigdelset(&others, numbers[i]);
    }
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigprocmask(SIG_SETMASK, &others, NULL);
}

/* Bound as its starter is, the keeper would take all of its time from that one rank. */
static void leave_starters_core(void)
{
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
}

static void start_timer(void)
{
    struct itimerval timer = {.it_value.tv_usec = FIRST_CHECKPOINT_US,
                              .it_interval.tv_sec = (time_t)spool.label.interval};
    setitimer(ITIMER_REAL, &timer, NULL);
}

/* Sleeps until some process ends or a signal comes. False if no process runs. */
static bool await_news(void)
{
    char path[PATH_MAX];
    if (!sonde_run_find_active(spool.path, NULL, path))
        return false;
    int fd = sonde_file_open(path, O_RDONLY, 0);
    if (fd < 0)
        return true;
    if (!is_due && flock(fd, LOCK_SH) != 0 && errno != EINTR)
        pause();
    sonde_file_close(fd);
    return true;
}

/* Returns in the deputy too, once that has become the keeper. Sets `*deputy` to 0 there. */
static void appoint(pid_t *deputy, int *lock)
{
    static int successors;
    if (*deputy > 0 && waitpid(*deputy, NULL, WNOHANG) == 0)
        return;
    while (successors < MOST_SUCCESSORS && (*deputy = fork()) == 0) {
        successors++;
        sonde_file_close(*lock);
        *lock = sonde_spool_lock_keeping(&spool, true);
        if (*lock < 0)
            exit(EXIT_SUCCESS);
        start_timer();
    }
}

static void dismiss(pid_t deputy)
{
    if (deputy > 0 && kill(deputy, SIGKILL) == 0)
        waitpid(deputy, NULL, 0);
}

static void sweep_once(void)
{
    static bool done;
    char base[PATH_MAX];
    if (!done)
        sonde_checkpoint_sweep(sonde_spool_base(&spool, base));
    done = true;
}

/* A spool of the same name that is made later has a keeper of its own. */
static bool is_in_office(int lock)
{
    struct stat status;
    return fstat(lock, &status) == 0 && status.st_nlink;
}

static void keep(int lock)
{
    struct sonde_error ignored;
    pid_t deputy = 0;
    start_timer();
    for (int attempts = 0; attempts < LAST_ATTEMPTS && is_in_office(lock);) {
        appoint(&deputy, &lock);
        bool active = await_news();
        attempts = active ? 0 : attempts + 1;
        if (is_in_office(lock) && (is_due || !active)) {
            is_due = 0;
            sonde_checkpoint(&spool, true, &ignored);
            sweep_once();
        }
    }
    /* Nobody will ask for the records of a run that was removed while it ran. */
    if (is_in_office(lock) && access(spool.label.run, F_OK) != 0 && errno == ENOENT)
        sonde_spool_remove(&spool, true);
    dismiss(deputy);
    sweep_once();
}

int main(int argc, char **argv)
{
    if (argc != 2 || fcntl(SONDE_KEEPER_LOCK_FD, F_GETFD) < 0) {
        sonde_say(SONDE_KEEPER " is started by the processes that sonde measures, not by hand");
        return 2;
    }
    take_signals();
    leave_starters_core();
    if (chdir("/") != 0 || !sonde_spool_open(&spool, argv[1]))
        return EXIT_FAILURE;
    keep(SONDE_KEEPER_LOCK_FD);
    return EXIT_SUCCESS;
}
