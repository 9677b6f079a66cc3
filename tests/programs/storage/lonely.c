/* Prints what a program could notice of a process that was started behind its back, and then waits
 * for a q or the end of its input. Start it with SIGCHLD blocked. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

int main(void)
{
    sigset_t pending;
    sigset_t blocked;
    struct stat tasks;
    int descriptors = 0;
    sigpending(&pending);
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    stat("/proc/self/task", &tasks);
    for (int fd = 0; fd < 1024; fd++)
        descriptors += fcntl(fd, F_GETFD) >= 0;
    int childless = waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD;
    printf("SIGCHLD %d, SIGTERM blocked %d, childless %d, threads %d, descriptors %d\n",
           sigismember(&pending, SIGCHLD), sigismember(&blocked, SIGTERM), childless,
           (int)tasks.st_nlink - 2, descriptors);
    fflush(stdout);
    for (int letter = 0; letter != EOF && letter != 'q';)
        letter = getchar();
    return 7;
}
