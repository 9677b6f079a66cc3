/* Uses streams and descriptors in ways that invite a wrong count. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

static char bytes[4096];

static int create(const char *name)
{
    return open(name, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
}

static void *scan(void *stream)
{
    char word[8];
    while (fscanf(stream, "%7s", word) == 1)
        continue;
    return NULL;
}

static void *scan_when_cancelled(void *stream)
{
    pthread_cancel(pthread_self());
    return scan(stream);
}

static void shared_stream(void)
{
    FILE *stream = fopen("words", "w");
    for (int i = 0; i < 20000; i++)
        fputs("word ", stream);
    fclose(stream);
    stream = fopen("words", "r");
    pthread_t threads[4];
    pthread_create(threads, NULL, scan_when_cancelled, stream);
    pthread_join(threads[0], NULL);
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, scan, stream);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    fclose(stream);
}

/* No wrapper sees the source's descriptor being made. */
static void copies(void)
{
    write(create("source"), bytes, 4096);
    int source = fcntl(open("source", O_RDONLY), F_DUPFD, 50);
    sendfile(creat("sent", 0600), source, NULL, 4096);
    int ends[2];
    pipe(ends);
    write(ends[1], bytes, 30);
    splice(ends[0], NULL, creat("spliced", 0600), NULL, 30, 0);
}

static void reused_numbers(void)
{
    for (int i = 0; i < 2; i++) {
        int fd = create("closed"), ends[2];
        write(fd, bytes, 5);
        syscall(SYS_close, fd);
        i ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
        write(ends[1], bytes, 50);
        read(ends[0], bytes, 50);
    }
}

static ssize_t pass_on(void *stream, const char *from, size_t size)
{
    return (ssize_t)fwrite(from, 1, size, stream);
}

static void lookalikes(void)
{
    FILE *cookie =
        fopencookie(fopen("cookie", "w"), "w", (cookie_io_functions_t){.write = pass_on});
    fwrite(bytes, 1, 100, cookie);
    fclose(cookie);
    fputs("text", fmemopen(bytes, 100, "w"));
    write(memfd_create("memory", 0), bytes, 7);
    symlink("/proc/version", "link");
    read(open("link", O_RDONLY), bytes, 100);
}

static void moved_and_deleted(void)
{
    int fd = create("moved");
    write(fd, bytes, 5);
    rename("moved", "elsewhere");
    write(fd, bytes, 5);
    unlink("elsewhere");
    write(fd, bytes, 5);
}

static sigjmp_buf back;
static sigset_t alarm_only;

static void jump(int number)
{
    siglongjmp(back, number);
}

/* POSIX allows the jump, since stat is async-signal-safe. */
static void *ask_until_alarm(void *unused)
{
    struct stat status;
    if (sigsetjmp(back, 1))
        return unused;
    pthread_sigmask(SIG_UNBLOCK, &alarm_only, NULL);
    for (int i = 0;; i++) {
        stat("asked", &status);
        if (i == 1)
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
    }
}

static void jumping(void)
{
    close(create("asked"));
    signal(SIGALRM, jump);
    sigaddset(&alarm_only, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm_only, NULL);
    for (int i = 0; i < 100; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, ask_until_alarm, NULL);
        pthread_join(thread, NULL);
    }
    write(create("afterwards"), bytes, 1);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        jumping();
        return 0;
    }
    shared_stream();
    copies();
    reused_numbers();
    lookalikes();
    moved_and_deleted();
    return 0;
}
