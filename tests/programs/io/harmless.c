/* Prints what calls return in awkward places, for comparison with a run without sonde. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHOW(call)                                                                                 \
    do {                                                                                           \
        errno = EDOM;                                                                              \
        long shown = (long)(call);                                                                 \
        printf("%s = %ld, errno %d\n", #call, shown, errno);                                       \
    } while (0)

static int create(const char *name)
{
    return open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
}

static void results(void)
{
    const char *volatile wild = (const char *)8192;
    struct stat status;
    char byte = 0;
    int fd = -1;
    SHOW((fd = create("results")) >= 0);
    SHOW(write(fd, "a", 1));
    SHOW(write(fd, wild, 1));
    SHOW(read(fd, &byte, 1));
    SHOW(lseek(fd, -5, SEEK_SET));
    SHOW(close(fd));
    SHOW(close(fd));
    SHOW(write(-1, "a", 1));
    SHOW(write(1 << 30, "a", 1));
    SHOW(open(wild, O_RDONLY));
    SHOW(stat(wild, &status));
    SHOW(fopen("missing/file", "r") != NULL);
    SHOW(fflush(NULL));
    char *text;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    SHOW(fprintf(memory, "%d", 123));
    SHOW(fclose(memory));
}

static void *write_when_cancelled(void *fd)
{
    pthread_cancel(pthread_self());
    FILE *never = fopen("/proc/self/stat", "rc"); /* "c": this one is no cancellation point */
    SHOW(write(*(int *)fd, "a", 1) && never);
    return NULL;
}

static void cancellation(void)
{
    int fd = create("cancelled");
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, write_when_cancelled, &fd);
    pthread_join(thread, &result);
    SHOW(result == PTHREAD_CANCELED);
    SHOW(lseek(fd, 0, SEEK_END));
}

/* What the children do to their descriptors must not change the parent's. */
static void children(void)
{
    int kept = create("parent");
    int other = create("child");
    if (vfork() == 0) {
        dup2(other, kept);
        close(other);
        _exit(0);
    }
    wait(NULL);
    if (fork() == 0)
        _exit(write(kept, "forked", 6) != 6);
    wait(NULL);
    SHOW(write(kept, "abc", 3));
}

static int log_fd;
static volatile sig_atomic_t signals;

static void on_signal(int number)
{
    (void)number;
    int fd = create("handler");
    signals += pwrite(log_fd, "a", 1, 0) == 1 && close(fd) == 0;
}

static void handlers(int flags)
{
    static char stack[16384];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal, .sa_flags = flags}, NULL);
    log_fd = create("log");
    signals = 0;
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    while (signals < 30)
        close(create("busy"));
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

int main(void)
{
    results();
    cancellation();
    children();
    handlers(0);
    handlers(SA_ONSTACK);
    return 0;
}
