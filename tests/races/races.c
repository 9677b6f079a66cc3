/* Threads begin, make calls and end, while others pause, resume, reset and unload libraries. */
#include "base/pages.h"
#include "runtime/call.h"
#include "runtime/control.h"
#include "runtime/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    WAVES = 20, /* enough for slots to be taken over */
    CALLERS = 4,
    STEERERS = 2, /* every third thread */
    CALLS = 1500
};

static const struct sonde_region regions[] = {
    {"MPI_Send", SONDE_KIND_MPI, SONDE_CLASS_P2P},
    {"MPI_Iprobe", SONDE_KIND_MPI, SONDE_CLASS_P2P},
};

static atomic_long measured;

/* The real two make raw system calls, so ThreadSanitizer would not see pages change hands. */
void *sonde_pages_alloc(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void sonde_pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}

/* NOLINTNEXTLINE(misc-no-recursion): calls lie within calls */
__attribute__((noinline)) static bool measure(unsigned depth)
{
    struct sonde_call call;
    enum sonde_timing timing = depth % 2 ? SONDE_TIME_SOME : SONDE_TIME_ALL;
    if (!sonde_call_begin(&call, &regions[depth % 2], SONDE_CALLER(), timing))
        return false;
    if (depth)
        measure(depth - 1);
    sonde_call_stop(&call);
    sonde_call_end(&call);
    return true;
}

static void *make_calls(void *unused)
{
    long count = 0;
    for (unsigned i = 0; i < CALLS; i++) {
        count += measure(i % 7);
        if (i % 500 == 0)
            sched_yield();
    }
    /* Relaxed, since a stronger order would hide races between the threads. */
    atomic_fetch_add_explicit(&measured, count, memory_order_relaxed);
    return unused;
}

static void *steer(void *unused)
{
    measure(0);
    sonde_control_pause();
    sonde_control_active_ticks();
    sonde_control_resume();
    sched_yield();
    sonde_control_reset();
    void *library = dlopen("libanl.so.1", RTLD_NOW);
    if (!library || dlclose(library) != 0)
        abort();
    return unused;
}

int main(void)
{
    if (!sonde_process_start())
        return EXIT_FAILURE;
    for (int wave = 0; wave < WAVES; wave++) {
        pthread_t threads[CALLERS + STEERERS];
        for (size_t i = 0; i < SONDE_COUNT_OF(threads); i++) {
            if (pthread_create(&threads[i], NULL, i % 3 == 1 ? steer : make_calls, NULL) != 0)
                return EXIT_FAILURE;
        }
        for (size_t i = 0; i < SONDE_COUNT_OF(threads); i++)
            pthread_join(threads[i], NULL);
    }
    printf("%ld calls were measured\n", (long)measured);
    return measured ? EXIT_SUCCESS : EXIT_FAILURE;
}
