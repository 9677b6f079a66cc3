/* Makes 100 barriers, and starts or ends as its first argument says. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const char *how = "";

/* In finalizer.c, where it is linked. */
extern void finalize_at_unload(void) __attribute__((weak));

static int asked(const char *name)
{
    return strcmp(how, name) == 0;
}

static void finalize(void)
{
    MPI_Finalize();
}

/* MPI_Get_version may be called from any thread, at any time. */
static void *work_for_ever(void *unused)
{
    for (int major, minor;;)
        MPI_Get_version(&major, &minor);
    return unused;
}

static void detach_worker(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work_for_ever, NULL);
    pthread_detach(thread);
}

static void fork_children(void)
{
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        for (int i = 0; i < 7; i++)
            MPI_Finalized(&status);
        exit(0);
    }
    waitpid(child, &status, 0);
    printf("fork %d\n", status);
    child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (child == 0) {
        execlp("true", "true", (char *)NULL);
        _exit(1);
    }
    waitpid(child, &status, 0);
    printf("vfork %d\n", status);
}

static void start_children(void)
{
    int status = -1;
    pid_t child = 0;
    detach_worker();
    fork_children();
    printf("system %d\n", system("exit 3"));            // NOLINT(cert-env33-c)
    printf("popen %d\n", pclose(popen("exit 4", "r"))); // NOLINT(cert-env33-c)
    posix_spawnp(&child, "false", NULL, NULL, (char *[]){"false", NULL}, environ);
    waitpid(child, &status, 0);
    printf("spawn %d\n", status);
    printf("exec %d\n", execl("/nonexistent", "nonexistent", (char *)NULL));
}

static int tidy_up_and_open(void)
{
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    int own = open("own.txt", O_WRONLY | O_CREAT, 0600);
    return chdir("/") == 0 ? own : -1;
}

/* Rank 0 never leaves its receive: it is killed from within, by the error handler. */
static void die_inside(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    raise(SIGKILL);
}

static void die_in_receive(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(die_inside, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Recv(NULL, 0, MPI_INT, 99, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void kill_after(long microseconds)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1 + 1000 * microseconds},
                  NULL);
}

/* Rank 0 goes quiet, and dies once rank 1 has been at work for far longer. */
static void die_asleep(double started)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double until = MPI_Wtime() + 0.5 + (MPI_Wtime() - started);
    int pid = getpid();
    MPI_Bcast(&pid, 1, MPI_INT, 0, MPI_COMM_WORLD);
    while (rank == 0)
        pause();
    while (MPI_Wtime() < until)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    kill(pid, SIGKILL);
    raise(SIGKILL);
}

static sigjmp_buf escape;

static void jump_out(int number)
{
    siglongjmp(escape, number);
}

/* sonde reads the request before MPI does, so the fault is in sonde's own code. */
static void *fault_and_jump(void *unused)
{
    MPI_Request *unreadable = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, jump_out);
    if (!sigsetjmp(escape, 1))
        MPI_Wait(unreadable, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    MPI_Barrier(MPI_COMM_WORLD);
    return unused;
}

static void jump_in_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, fault_and_jump, NULL);
    pthread_join(thread, NULL);
}

static void end_badly(void)
{
    if (asked("kill") || asked("term") || asked("segv"))
        raise(asked("kill") ? SIGKILL : asked("term") ? SIGTERM : SIGSEGV);
    if (asked("abort"))
        MPI_Abort(MPI_COMM_WORLD, 3);
    if (asked("_exit"))
        _exit(0);
    if (asked("inside"))
        die_in_receive();
}

int main(int argc, char **argv)
{
    how = argc > 1 ? argv[1] : "";
    int own = asked("tidy") ? tidy_up_and_open() : -1;
    MPI_Init(&argc, &argv);
    double started = MPI_Wtime();
    for (int i = 0; i < 100; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    if (asked("asleep"))
        die_asleep(started);
    end_badly();
    if (asked("jump"))
        fault_and_jump(NULL);
    if (asked("jump-in-thread"))
        jump_in_thread();
    if (asked("children"))
        start_children();
    if (asked("detached"))
        detach_worker();
    if (asked("atexit"))
        return atexit(finalize);
    if (asked("destructor"))
        finalize_at_unload();
    else
        finalize();
    if (asked("shutdown"))
        kill_after(strtol(argv[2], NULL, 10));
    return own >= 0 && write(own, "mine", 4) != 4;
}
