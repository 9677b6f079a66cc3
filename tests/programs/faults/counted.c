/* Keeps its own counts in a file, where they outlive a kill: `counted FILE ROUNDS [LIMIT STAGE N]`.
 *
 * With LIMIT, the rank lowers that limit at a stage of its life, to N above what it then uses. It
 * prints a result that depends on its messages, its threads, its memory and its files. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MOST_RANKS = 2,
    POLLS = 400,
    DEPTHS = 40
};

/* Each count is raised before its call, so sonde may be one behind and never ahead. */
struct counts {
    volatile int64_t allreduces, sendrecvs, probes, finalizes;
};

static struct counts *own;
static int rank, size;

static void require(int done, const char *what)
{
    if (!done) {
        perror(what);
        exit(3);
    }
}

static struct counts *map_counts(const char *path)
{
    int fd = open(path, O_RDWR);
    struct counts *all =
        mmap(NULL, MOST_RANKS * sizeof *all, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    require(all != MAP_FAILED, path);
    close(fd);
    return all;
}

static void limit_memory(long spare_kib)
{
    char text[64] = "";
    int fd = open("/proc/self/statm", O_RDONLY);
    require(read(fd, text, sizeof text - 1) > 0, "statm");
    close(fd);
    rlim_t bytes = strtol(text, NULL, 10) * sysconf(_SC_PAGESIZE) + spare_kib * 1024;
    require(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0, "setrlimit");
}

static void limit_descriptors(long spare)
{
    rlim_t limit = 0;
    for (; spare > 0; limit++)
        spare -= fcntl((int)limit, F_GETFD) < 0;
    require(setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, limit}) == 0, "setrlimit");
}

static void fill_disk(const char *path)
{
    static const char block[4096] = {1};
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    while (write(fd, block, sizeof block) > 0)
        continue;
    close(fd);
}

static void reach(const char *stage, int argc, char **argv)
{
    if (argc < 6 || strcmp(stage, argv[4]) != 0)
        return;
    if (strcmp(argv[3], "memory") == 0)
        limit_memory(strtol(argv[5], NULL, 10));
    else if (strcmp(argv[3], "descriptors") == 0)
        limit_descriptors(strtol(argv[5], NULL, 10));
    else
        fill_disk(argv[5]);
}

/* Each depth is a new call path, so the record keeps growing. */
__attribute__((noinline)) static long exchange(long value, long depth)
{
    if (depth) {
        volatile long deeper = exchange(value, depth - 1);
        return deeper;
    }
    long received = 0;
    own->sendrecvs++;
    MPI_Sendrecv(&value, 1, MPI_LONG, (rank + 1) % size, 0, &received, 1, MPI_LONG,
                 (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0, found; i < POLLS; i++) {
        own->probes++;
        MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    }
    own->allreduces++;
    MPI_Allreduce(&received, &value, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    return value;
}

static void *use_a_file(void *value)
{
    int fd = open("/dev/null", O_WRONLY);
    require(fd >= 0, "open");
    *(long *)value += write(fd, "abc", 3);
    close(fd);
    return NULL;
}

/* The stack is there from the start, so that a limit on memory leaves the program what it needs. */
static void use_a_thread(long *value)
{
    static _Alignas(4096) char stack[512 * 1024];
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, sizeof stack);
    require(pthread_create(&thread, &attributes, use_a_file, value) == 0, "pthread_create");
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

int main(int argc, char **argv)
{
    struct counts *all = map_counts(argv[1]);
    long rounds = strtol(argv[2], NULL, 10);
    reach("main", argc, argv);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    own = &all[rank];
    reach("init", argc, argv);
    long value = 1;
    for (long round = 0; round < rounds; round++) {
        if (round == rounds / 2)
            reach("loop", argc, argv);
        value = exchange(value + rank, round % DEPTHS) % 1000003;
        if (round % 8 == 0)
            use_a_thread(&value);
    }
    reach("finalize", argc, argv);
    own->finalizes++;
    MPI_Finalize();
    reach("exit", argc, argv);
    printf("rank %d has %ld\n", rank, value);
    return 0;
}
