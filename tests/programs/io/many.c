/* Writes 10 bytes into each of N files. With a second argument, it then kills itself. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    for (long i = strtol(argv[1], NULL, 10); i > 0; i--) {
        char name[32];
        snprintf(name, sizeof name, "%ld", i);
        int fd = open(name, O_WRONLY | O_CREAT, 0600);
        if (write(fd, "0123456789", 10) != 10 || close(fd) != 0 || unlink(name) != 0)
            return 1;
    }
    if (argc > 2)
        raise(SIGKILL);
    return 0;
}
