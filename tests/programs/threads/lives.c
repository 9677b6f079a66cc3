/* Runs threads across a reset and a pause, then prints the LIFE entries of its own record. */
#include "common.h"

#include "record/format_sample.h"
#include "record/reader.h"

#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <semaphore.h>

static sem_t ready;
static int sleeper, paused, made_in_call;

static void *work(void *tid)
{
    if (tid)
        *(int *)tid = gettid();
    burn(tid ? 100 : 2);
    return NULL;
}

static void *work_then_sleep(void *tid)
{
    work(tid);
    sem_post(&ready);
    pause();
    return NULL;
}

static void reduce(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 1);
    pthread_barrier_wait(&barrier);
    spawn(work_then_sleep, &made_in_call);
    sem_wait(&ready);
}

static void print_life(const struct sonde_rec_header *header, const struct sonde_rec_life *life,
                       int tid)
{
    const char *role = tid == getpid()       ? "main"
                       : tid == sleeper      ? "sleeper"
                       : tid == made_in_call ? "made-in-call"
                                             : "other";
    uint64_t ticks = sonde_rec_life_ticks(header, life, sonde_rec_active_ticks(header, UINT64_MAX));
    printf("{\"role\": \"%s\", \"ms\": %f, \"cpu_ms\": %f, \"of_mpi\": %d, \"cpus\": %d}\n", role,
           1e3 * (double)ticks * header->seconds_per_tick, 1e-6 * (double)life->cpu_ns,
           !!(life->flags & SONDE_LIFE_OF_MPI), CPU_COUNT((const cpu_set_t *)life->allowed_cpus));
}

static void print_lives(void)
{
    struct sonde_rec_header *(*own_header)(void) = dlsym(RTLD_DEFAULT, "sonde_store_header");
    const struct sonde_record record = {.header = own_header()};
    int tids[256] = {0};
    for (const struct sonde_rec_entry *entry = NULL; (entry = sonde_record_next(&record, entry));) {
        const struct sonde_rec_thread *thread = (const void *)entry;
        const struct sonde_rec_life *life = (const void *)entry;
        if (entry->type == SONDE_REC_THREAD)
            tids[thread->id] = thread->tid;
        else if (entry->type == SONDE_REC_LIFE)
            print_life(record.header, life, tids[life->thread]);
    }
}

static void bind_to_one_cpu(pthread_t thread)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(pthread_setaffinity_np(thread, sizeof one, &one) == 0);
}

int main(void)
{
    int provided, in = 0, out = 0;
    MPI_Op operation;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Op_create(reduce, 1, &operation);
    sem_init(&ready, 0, 0);
    pthread_t sleeping = spawn(work_then_sleep, &sleeper);
    sem_wait(&ready);
    bind_to_one_cpu(sleeping);
    burn(200);

    double start = clock_ms(CLOCK_MONOTONIC), cpu_start = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
    MPI_Pcontrol(2);
    MPI_Reduce_local(&in, &out, 1, MPI_INT, operation);
    MPI_Pcontrol(0);
    double pause_start = clock_ms(CLOCK_MONOTONIC);
    join(spawn(work, &paused));
    burn(200);
    start += clock_ms(CLOCK_MONOTONIC) - pause_start;
    MPI_Pcontrol(1);
    burn(60);
    for (int i = 0; i < 100; i++)
        join(spawn(work, NULL));
    MPI_Pcontrol(0);

    printf("{\"role\": \"clocks\", \"ms\": %f, \"cpu_ms\": %f}\n",
           clock_ms(CLOCK_MONOTONIC) - start, clock_ms(CLOCK_PROCESS_CPUTIME_ID) - cpu_start - 300);
    print_lives();
    return MPI_Finalize();
}
