/* Puts a file of its own in the place of every descriptor, and then touches 4000 pages. */
#include "pages.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>

static void *idle(void *unused)
{
    return unused;
}

static void make_measured_calls(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    (void)argc;
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    int end = limit.rlim_cur < 2048 ? (int)limit.rlim_cur - 64 : 1100;
    int own = open(argv[0], O_RDONLY);
    for (int fd = own + 1; fd < end; fd++)
        dup2(own, fd);
    make_measured_calls();
    touch(4000);
    make_measured_calls();
    int lost = 0;
    for (int fd = own; fd < end; fd++)
        lost += fcntl(fd, F_GETFD) < 0;
    printf("%ld bytes were read, and %d descriptors closed\n", (long)lseek(own, 0, SEEK_CUR), lost);
    return 0;
}
