/* Takes a sample each time a perf event has counted its period: --sample-counter. */
#include "adapters/counters/sources/perf_group.h"
#include "adapters/counters/sources/perf_sampling.h"
#include "adapters/sampling/sampler.h"
#include "record/format_overflow.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct sonde_perf_sampling sampling;

static _Thread_local struct own {
    struct sonde_perf_group group;
    void *page; /* keeps the event alive, should the program close its descriptor */
} own;

/* Overflows get dropped, so the counter says how many events a sample stands for. */
static uint64_t events_since_last(void)
{
    uint64_t before = own.group.totals.counts[0];
    if (!sonde_perf_group_read(&own.group))
        return sampling.event.sample_period;
    return own.group.totals.counts[0] - before;
}

static void on_overflow(struct sonde_thread *thread, const void *context, void *unused)
{
    (void)unused;
    uint64_t events = events_since_last();
    if (events)
        sonde_sampler_take(thread, context, SONDE_REC_OVERFLOWS, 0, events);
    events_since_last(); /* those of taking the sample are not the program's */
}

/* The counters' adapter has opened the event by now, since adapters start in the order of their
 * names. */
static void start(void)
{
    const char *text = sonde_process_options()->sample_counter;
    struct sonde_error error;
    if (text && sonde_perf_sampling_find(text, &sampling, &error) == SONDE_OPEN_UNKNOWN)
        sonde_store_note("%s", error.text);
    if (sampling.name)
        sonde_store_property(SONDE_OVERFLOW_PROPERTY, sampling.name);
}

static void end_thread(struct sonde_thread *thread)
{
    (void)thread;
    sonde_perf_group_close(&own.group);
    if (own.page)
        syscall(SYS_munmap, own.page, (long)getpagesize());
    own = (struct own){0};
}

static void start_thread(struct sonde_thread *thread)
{
    if (!sampling.name)
        return;
    if (!sonde_perf_group_open(&own.group, &sampling.event, 1, 0) ||
        !sonde_sampler_listen(own.group.fds[0], on_overflow, NULL)) {
        sonde_store_note("some threads were not sampled on %s: %s", sampling.name, strerror(errno));
        end_thread(thread);
        return;
    }
    long page = syscall(SYS_mmap, NULL, (long)getpagesize(), (long)PROT_READ, (long)MAP_SHARED,
                        (long)own.group.fds[0], 0L);
    own.page = page == -1 ? NULL : (void *)page;
}

/* The child of a fork does not inherit the page. */
static void forget(void)
{
    own.page = NULL;
    end_thread(NULL);
    sampling = (struct sonde_perf_sampling){0};
}

const struct sonde_adapter sonde_overflow_adapter = {
    .start = start,
    .forget = forget,
    .thread_start = start_thread,
    .thread_end = end_thread,
};
