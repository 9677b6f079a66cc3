#include "adapters/sampling/source.h"

#include "adapters/sampling/action.h"
#include "base/hash.h"
#include "base/nanoseconds.h"
#include "runtime/clock.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum {
    TIMER_MARK = 0x736f6e64,
#ifdef __x86_64__
    FIRST_QUIET_KERNEL = 510,
#else
    FIRST_QUIET_KERNEL = 516,
#endif
};

static struct {
    enum sonde_rec_source first, second;
    uint64_t period_ns;
    uint64_t tick_ns;
} plan;

bool sonde_timers_interrupt_calls(void)
{
    struct utsname system;
    if (uname(&system) != 0)
        return true;
    char *rest;
    long major = strtol(system.release, &rest, 10);
    long minor = *rest ? strtol(rest + 1, NULL, 10) : 0;
    return 100 * major + minor < FIRST_QUIET_KERNEL;
}

static uint64_t kernel_tick_ns(void)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return (uint64_t)tick.tv_nsec;
}

/* The timer is preferred: it is allowed everywhere, costs nothing at a context switch, and charges
 * time in the kernel to the code that asked for it. */
void sonde_sources_start(void)
{
    const struct sonde_options *options = sonde_process_options();
    plan.period_ns = SONDE_NS_PER_S / options->sample_rate;
    plan.tick_ns = kernel_tick_ns();
    bool timer_is_safe = !sonde_timers_interrupt_calls();
    bool timer_first = options->sample_source == SONDE_SAMPLE_SOURCE_AUTO
                           ? timer_is_safe && plan.period_ns >= plan.tick_ns
                           : options->sample_source == SONDE_SAMPLE_SOURCE_TIMER;
    plan.first = timer_first ? SONDE_SOURCE_TIMER : SONDE_SOURCE_PERF;
    plan.second = timer_is_safe ? SONDE_SOURCE_TIMER : SONDE_SOURCE_NONE;
    if (timer_first)
        plan.second = SONDE_SOURCE_PERF;

    struct sonde_rec_sampling *entry =
        sonde_store_begin((enum sonde_rec_type)SONDE_REC_SAMPLING, sizeof *entry, NULL);
    if (!entry)
        return;
    entry->rate = (uint32_t)options->sample_rate;
    entry->source = plan.first;
    sonde_store_commit();
}

/* Each opener returns 0 or an errno. */
static int open_timer(struct sonde_source *source)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SONDE_SAMPLE_SIGNAL,
                             .sigev_value.sival_int = TIMER_MARK,
                             ._sigev_un._tid = (pid_t)syscall(SYS_gettid)};
    if (syscall(SYS_timer_create, (long)CLOCK_THREAD_CPUTIME_ID, &event, &source->timer) != 0)
        return errno;
    /* A first interval of random length gives short threads their share of the samples. */
    uint64_t first = 1 + (sonde_hash_spread(sonde_clock_ticks()) >> 16) % plan.period_ns;
    struct itimerspec times = {sonde_timespec_of(plan.period_ns), sonde_timespec_of(first)};
    if (syscall(SYS_timer_settime, (long)source->timer, 0L, &times, NULL) == 0)
        return 0;
    int error = errno;
    syscall(SYS_timer_delete, (long)source->timer);
    return error;
}

/* close itself is a point of cancellation. */
static void close_quietly(int fd)
{
    int saved_errno = errno;
    syscall(SYS_close, (long)fd);
    errno = saved_errno;
}

/* Signals carry the number of the descriptor on which O_ASYNC was set, even once it is closed. */
int sonde_source_route(int fd, int *next_tag)
{
    int tag = fcntl(fd, F_DUPFD_CLOEXEC, *next_tag);
    if (tag < 0)
        return -1;
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)syscall(SYS_gettid)};
    bool routed = fcntl(tag, F_SETOWN_EX, &owner) == 0 &&
                  fcntl(tag, F_SETSIG, SONDE_SAMPLE_SIGNAL) == 0 &&
                  fcntl(tag, F_SETFL, fcntl(tag, F_GETFL) | O_ASYNC) == 0;
    close_quietly(tag);
    *next_tag = tag + 1;
    return routed ? tag : -1;
}

static int open_perf(struct sonde_source *source, int *next_tag)
{
    struct perf_event_attr clock = {.size = PERF_ATTR_SIZE_VER0,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = plan.period_ns,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    int fd = (int)syscall(SYS_perf_event_open, &clock, 0L, -1L, -1L, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno;
    long page = -1;
    if (sonde_source_route(fd, next_tag) >= 0)
        page = syscall(SYS_mmap, NULL, (long)getpagesize(), (long)PROT_READ, (long)MAP_SHARED,
                       (long)fd, 0L);
    close_quietly(fd);
    source->page = (void *)page;
    return page == -1 ? errno : 0;
}

static int open_kind(struct sonde_source *source, enum sonde_rec_source kind, int *next_tag)
{
    int error = kind == SONDE_SOURCE_TIMER ? open_timer(source) : open_perf(source, next_tag);
    if (!error)
        source->kind = kind;
    return error;
}

static const char *name_of(enum sonde_rec_source kind)
{
    return kind == SONDE_SOURCE_TIMER ? "a CPU timer" : "a perf event";
}

static void fall_back(struct sonde_source *source, int error, int *next_tag)
{
    const char *first = name_of(plan.first);
    if (plan.second == SONDE_SOURCE_NONE)
        sonde_store_note("Threads were not sampled: the kernel refused %s (%s). With "
                         "--sample-source timer they are, but on this kernel a system call may "
                         "then fail with EINTR.",
                         first, strerror(error));
    else if (open_kind(source, plan.second, next_tag) == 0)
        sonde_store_note("The kernel refused %s (%s), so sampling used %s.", first, strerror(error),
                         name_of(plan.second));
    else
        sonde_store_note("Threads were not sampled: the kernel refused %s (%s) and %s.", first,
                         strerror(error), name_of(plan.second));
}

enum sonde_rec_source sonde_source_open(struct sonde_source *source, int *next_tag)
{
    int error = open_kind(source, plan.first, next_tag);
    if (error)
        fall_back(source, error, next_tag);
    if (source->kind == SONDE_SOURCE_TIMER && plan.period_ns < plan.tick_ns)
        sonde_store_note("A CPU timer gives at most %d samples per second on this kernel.",
                         (int)(SONDE_NS_PER_S / plan.tick_ns));
    return source->kind;
}

void sonde_source_close(struct sonde_source *source)
{
    enum sonde_rec_source kind = atomic_exchange(&source->kind, SONDE_SOURCE_NONE);
    if (kind == SONDE_SOURCE_TIMER)
        syscall(SYS_timer_delete, (long)source->timer);
    else if (kind == SONDE_SOURCE_PERF)
        syscall(SYS_munmap, source->page, (long)getpagesize());
}

/* A socket's urgent data comes as SI_KERNEL. */
bool sonde_source_sent(const siginfo_t *info)
{
    return info->si_code == POLL_IN ||
           (info->si_code == SI_TIMER && info->si_value.sival_int == TIMER_MARK);
}
