/* Writes of 8 bytes to a file, through the function that the argument names; or reads from a socket
 * that has nothing, as MPI's progress loops make them. */
#include "rounds.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    CALLS = 10000
};

static char bytes[8];
static FILE *stream;
static int sockets[2];

static int with_write(void)
{
    int fd = fileno(stream);
    int calls = 0;
    lseek(fd, 0, SEEK_SET);
    for (int i = 0; i < CALLS; i++)
        calls += write(fd, bytes, sizeof bytes) == sizeof bytes;
    return calls;
}

static int with_fwrite(void)
{
    int calls = 0;
    rewind(stream);
    for (int i = 0; i < CALLS; i++)
        calls += fwrite(bytes, 1, sizeof bytes, stream) == sizeof bytes;
    return calls;
}

static int with_socket(void)
{
    int calls = 0;
    for (int i = 0; i < CALLS; i++)
        calls += read(sockets[0], bytes, sizeof bytes) < 0;
    return calls;
}

int main(int argc, char **argv)
{
    stream = fopen("written", "w");
    if (argc < 2 || !stream || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets) != 0)
        return 1;
    serve_rounds(strcmp(argv[1], "write") == 0    ? with_write
                 : strcmp(argv[1], "fwrite") == 0 ? with_fwrite
                                                  : with_socket);
    return fclose(stream);
}
