/* Does what its arguments say, in order. A step is NAME or NAME=VALUE; with "R/" before it, only
 * rank R takes it. */
#define _GNU_SOURCE
#include "adapters/counters/source.h"

#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static int rank;
static int pids[2];
static const char *value;

/* One page fault for each page. */
__attribute__((noinline)) static void touch(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = page * (size_t)atol(value);
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    munmap((void *)memory, size);
}

static void touching_sum(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    touch();
}

static void touch_in_call(void)
{
    int in = 0;
    int out = 0;
    MPI_Op op;
    MPI_Op_create(touching_sum, 1, &op);
    MPI_Reduce_local(&in, &out, 1, MPI_INT, op);
}

static void *touching_thread(void *unused)
{
    touch();
    return unused;
}

static void touch_in_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, touching_thread, NULL);
    pthread_join(thread, NULL);
}

static double cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* For so many milliseconds of CPU time, with frequent calls of MPI. */
__attribute__((noinline)) static void compute(void)
{
    for (double end = cpu_ms() + atof(value); cpu_ms() < end;) {
        for (volatile int i = 0; i < 200000; i++)
            continue;
        MPI_Barrier(MPI_COMM_SELF);
    }
}

/* PATH=TEXT */
static void write_file(void)
{
    char path[4096];
    const char *text = strrchr(value, '=');
    snprintf(path, sizeof path, "%.*s", (int)(text - value), value);
    char draft[64];
    snprintf(draft, sizeof draft, "draft.%d", rank);
    FILE *file = fopen(draft, "w");
    fprintf(file, "%s\n", text + 1);
    fclose(file);
    rename(draft, path);
}

/* NAME=N: a counter that no machine is sure to have. */
static void count(void)
{
    __typeof__(sonde_counter_define) *define = dlsym(RTLD_DEFAULT, "sonde_counter_define");
    __typeof__(sonde_counter_put_at) *put_at = dlsym(RTLD_DEFAULT, "sonde_counter_put_at");
    __typeof__(sonde_counter_ticks) *ticks = dlsym(RTLD_DEFAULT, "sonde_counter_ticks");
    char name[64];
    const char *number = strchr(value, '=');
    snprintf(name, sizeof name, "%.*s", (int)(number - value), value);
    struct sonde_counter_info info = {.source = "made", .name = name, .gives_increments = true};
    if (define)
        put_at(define(&info), ticks(), (union sonde_counter_raw){strtoull(number + 1, NULL, 10)});
}

static void list_threads(void)
{
    fflush(stdout);
    char command[64];
    snprintf(command, sizeof command, "cat /proc/%d/task/*/comm", getpid());
    if (system(command) != 0)
        abort();
}

static void outlive(void)
{
    while (kill(pids[1 - rank], 0) == 0)
        usleep(10000);
}

static void control(void)
{
    MPI_Pcontrol(atoi(value));
}

static void barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

/* So many bytes from rank 0 to rank 1. */
static void send_bytes(void)
{
    void *bytes = calloc(1, (size_t)atol(value));
    if (rank == 0)
        MPI_Send(bytes, atoi(value), MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(bytes, atoi(value), MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    free(bytes);
}

static void finalize(void)
{
    MPI_Finalize();
}

static void vanish(void)
{
    _exit(0);
}

static void die(void)
{
    raise(SIGKILL);
}

static const struct {
    const char *name;
    void (*take)(void);
} steps[] = {
    {"touch", touch},     {"call", touch_in_call},   {"thread", touch_in_thread},
    {"compute", compute}, {"write", write_file},     {"count", count},
    {"control", control}, {"threads", list_threads}, {"outlive", outlive},
    {"barrier", barrier}, {"finalize", finalize},    {"vanish", vanish},
    {"die", die},         {"send", send_bytes},
};

static void take(const char *step)
{
    if (step[1] == '/' && step[0] - '0' != rank)
        return;
    step += step[1] == '/' ? 2 : 0;
    size_t length = strcspn(step, "=");
    value = step + length + (step[length] != '\0');
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        if (strlen(steps[i].name) == length && !strncmp(step, steps[i].name, length)) {
            steps[i].take();
            return;
        }
    }
    abort();
}

int main(int argc, char **argv)
{
    int pid = getpid();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allgather(&pid, 1, MPI_INT, pids, 1, MPI_INT, MPI_COMM_WORLD);
    for (int i = 1; i < argc; i++)
        take(argv[i]);
    return 0;
}
