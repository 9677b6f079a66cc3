/* Moves 4096 bytes through each entry point, each in a file of its name. */
#define _GNU_SOURCE
#include <aio.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    SIZE = 4096
};

static char text[SIZE + 1], room[SIZE + 1];
static volatile size_t size = SIZE; /* unknown to the compiler, so that it fortifies the reads */
static struct iovec out[] = {{text, 96}, {text + 96, SIZE - 96}};
static struct iovec in[] = {{room, 96}, {room + 96, SIZE - 96}};

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s\n", #condition), exit(1)))

static int create(const char *name)
{
    return open(name, O_RDWR | O_CREAT | O_TRUNC, 0600);
}

#define THERE_AND_BACK(opening, writing, reading)                                                  \
    do {                                                                                           \
        int fd = opening;                                                                          \
        CHECK((writing) == SIZE && lseek(fd, 0, SEEK_SET) == 0 && (reading) == SIZE);              \
        close(fd);                                                                                 \
    } while (0)

static ssize_t asynchronous(int (*start)(struct aiocb *), int fd, char *bytes)
{
    struct aiocb request = {.aio_fildes = fd, .aio_buf = bytes, .aio_nbytes = SIZE};
    const struct aiocb *list[] = {&request};
    CHECK(start(&request) == 0);
    while (aio_suspend(list, 1, NULL) != 0)
        continue;
    return aio_return(&request);
}

static void descriptors(void)
{
    THERE_AND_BACK(create("plain"), write(fd, text, size), read(fd, room, size));
    THERE_AND_BACK(create("at"), pwrite(fd, text, size, 0), pread(fd, room, size, 0));
    THERE_AND_BACK(create("vector"), writev(fd, out, 2), readv(fd, in, 2));
    THERE_AND_BACK(create("vector_at"), pwritev(fd, out, 2, 0), preadv(fd, in, 2, 0));
    THERE_AND_BACK(create("second"), pwritev2(fd, out, 2, -1, 0), preadv2(fd, in, 2, 0, 0));
    THERE_AND_BACK(create("aio"), asynchronous(aio_write, fd, text),
                   asynchronous(aio_read, fd, room));
    int here = open(".", O_RDONLY);
    THERE_AND_BACK(openat(here, ".//relative", O_RDWR | O_CREAT, 0600), write(fd, text, size),
                   read(fd, room, size));
    char name[] = "temporaryXXXXXX";
    THERE_AND_BACK(mkostemp(name, O_CLOEXEC), write(fd, text, size), read(fd, room, size));
    CHECK(unlink(name) == 0);
}

static FILE *turned(FILE *stream)
{
    rewind(stream);
    return stream;
}

static void streams(void)
{
    FILE *stream = fopen("blocks", "w+");
    CHECK(fwrite(text, 8, size / 8, stream) == SIZE / 8);
    CHECK(fread(room, 1, size + 1, turned(stream)) == SIZE);
    fclose(stream);

    stream = fopen("lines", "w+");
    CHECK(fputs(text, stream) >= 0 && fgets(room, (int)size + 1, turned(stream)));
    fclose(stream);

    stream = fopen("characters", "w+");
    for (int i = 0; i < SIZE; i++)
        fputc('x', stream);
    rewind(stream);
    for (int c; (c = fgetc(stream)) != EOF;)
        CHECK(ungetc(c, stream) == c && fgetc(stream) == c);
    fclose(stream);

    static char small_buffer[200];
    stream = fopen("formatted", "w+");
    setvbuf(stream, small_buffer, _IOFBF, sizeof small_buffer);
    for (int i = 0; i < SIZE / 8; i++)
        fprintf(stream, " %7d", 7);
    rewind(stream);
    for (int i = 0, number; i < SIZE / 8; i++)
        CHECK(fscanf(stream, "%d", &number) == 1);
    fclose(stream);
}

/* 1024 bytes through each of four names for one file. */
static void aliases(void)
{
    FILE *stream = fopen("aliases", "w");
    int fd = fileno(stream);
    CHECK(fwrite(text, 1, 1024, stream) == 1024 && fflush(stream) == 0);
    CHECK(write(fd, text, 1024) == 1024);
    CHECK(write(dup2(fd, 100), text, 1024) == 1024);
    CHECK(write(fcntl(fd, F_DUPFD, 200), text, 1024) == 1024);
    fclose(stream);

    int pair[2];
    closefrom(3); /* and a socket takes the file's number */
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0 && dup2(pair[0], 100) == 100);
    CHECK(write(100, text, 10) == 10 && read(pair[1], room, 10) == 10);
    CHECK(pipe(pair) == 0 && write(pair[1], text, 10) == 10 && read(pair[0], room, 10) == 10);
    CHECK(write(open("/dev/null", O_WRONLY), text, 10) == 10);
    CHECK(read(open("/proc/self/stat", O_RDONLY), room, 10) == 10);
}

static void patterns(void)
{
    int fd = create("backwards");
    for (int i = 4; i-- > 0;)
        CHECK(pwrite(fd, text, 1024, i * 1024L) == 1024);
    int copy = create("copy");
    CHECK(sendfile(copy, fd, NULL, SIZE) == SIZE && fsync(copy) == 0);
    close(copy);
    close(fd);

    struct stat status;
    fd = create("odd \033[31m\xff\n,\"name");
    CHECK(write(fd, text, 1) == 1 && close(fd) == 0);
    CHECK(stat("copy", &status) == 0 && stat("missing", &status) < 0);
}

int main(void)
{
    memset(text, 'x', SIZE);
    descriptors();
    streams();
    aliases();
    patterns();
    return 0;
}
