#include "cli/run.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const int watched_signals[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT,
                                      SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

static sigset_t watched;
static sigset_t inherited_mask;
static struct sigaction inherited_child_action;

/* A batch system signals each process of a job, some more than once, and later kills them. The time
 * between is what the next child has for saving the run. */
static bool was_terminated;

static void watch_signals(void)
{
    if (sigismember(&watched, SIGCHLD) == 1)
        return;
    for (size_t i = 0; i < SONDE_COUNT_OF(watched_signals); i++)
        sigaddset(&watched, watched_signals[i]);
    sigprocmask(SIG_BLOCK, &watched, &inherited_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited_child_action);
}

/* A signal to the whole process group (Ctrl-C, a launcher, a batch system) has reached the child
 * already, and a second one would make mpirun skip its cleaning up. Nothing in a signal says how it
 * was addressed, so another member of the group is asked whether it got one too. */
struct witness {
    pid_t pid;
    int socket;
};

static _Noreturn void testify(int socket)
{
    /* Under sonde's name it would share a signal that is sent to sonde by name. */
    prctl(PR_SET_NAME, "signal-witness");
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
    int number = 0;
    while (read(socket, &number, sizeof number) == sizeof number) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, number);
        bool seen = sigtimedwait(&one, NULL, &(struct timespec){.tv_nsec = 20000000}) == number;
        send(socket, &seen, sizeof seen, MSG_NOSIGNAL);
    }
    _exit(0);
}

static struct witness call_witness(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return (struct witness){-1, -1};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        testify(ends[1]);
    }
    close(ends[1]);
    return (struct witness){pid, ends[0]};
}

static bool reached_group(const struct witness *witness, int number)
{
    bool seen = false;
    return send(witness->socket, &number, sizeof number, MSG_NOSIGNAL) > 0 &&
           read(witness->socket, &seen, sizeof seen) > 0 && seen;
}

/* They were meant for a child that has ended, and not for the next. */
static void drop_pending_signals(void)
{
    for (int number = 0; (number = sigtimedwait(&watched, NULL, &(struct timespec){0})) > 0;)
        was_terminated |= number == SIGTERM;
}

static int await(pid_t child)
{
    struct witness witness = call_witness();
    int status = -1;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(&watched, NULL);
        was_terminated |= number == SIGTERM;
        if (number > 0 && number != SIGCHLD &&
            (!reached_group(&witness, number) || getpgid(child) != getpgrp()))
            kill(child, number);
    }
    was_terminated |= WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM;
    drop_pending_signals();
    if (witness.socket >= 0)
        close(witness.socket);
    if (witness.pid > 0)
        waitpid(witness.pid, NULL, 0);
    return status;
}

int sonde_run_child(int (*body)(void *context), void *context)
{
    watch_signals();
    pid_t child = fork();
    if (child != 0)
        return child < 0 ? -1 : await(child);
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
    sigaction(SIGCHLD, &inherited_child_action, NULL);
    if (was_terminated)
        signal(SIGTERM, SIG_IGN);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
    int status = body(context);
    fflush(NULL);
    _exit(status);
}

int sonde_run_adopt_status(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    prctl(PR_SET_DUMPABLE, 0); /* a core of sonde would replace the program's */
    signal(number, SIG_DFL);
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    raise(number);
    return 128 + number;
}
