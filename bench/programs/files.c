/* Writes a byte into each of N files, and prints its peak memory. */
#include "rounds.h"

#include <fcntl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    for (long i = argc > 1 ? strtol(argv[1], NULL, 10) : 0; i > 0; i--) {
        char name[32];
        snprintf(name, sizeof name, "file-%ld", i);
        int fd = open(name, O_WRONLY | O_CREAT, 0600);
        if (write(fd, "x", 1) != 1 || close(fd) != 0 || unlink(name) != 0)
            return 1;
    }
    printf("peak_kib %ld\n", peak_kib());
    return 0;
}
