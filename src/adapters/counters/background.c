/* The thread that polls sources which a signal handler cannot read. Only counters that the user
 * asked for start it. */
#include "adapters/counters/core.h"

#include "base/nanoseconds.h"
#include "base/signals.h"
#include "runtime/next.h"
#include "runtime/store.h"
#include "runtime/visit.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    REST_PER_WORK = 100, /* so that slow devices cost at most 1% of a core */
    UNSHARE_FIRST = 2,   /* CLOSE_RANGE_UNSHARE */
    PATIENCE = 10000,    /* naps of 100 us */
};

static struct background {
    void (*work)(void);
    uint64_t interval_ns;
    bool shares_descriptors;
    pthread_t thread;
    _Atomic pid_t tid;
    _Atomic pid_t pid; /* of the process that has the thread, until it is stopped */
    _Atomic uint32_t must_stop;
} background;

/* With a table of its own, no file that it opens can take a number that the program expects. */
static void leave_descriptors(void)
{
#ifdef SYS_close_range
    syscall(SYS_close_range, 0U, ~0U, UNSHARE_FIRST);
#endif
}

static void *run(void *unused)
{
    sonde_guard_set(SONDE_GUARD_BUSY);
    background.tid = (pid_t)syscall(SYS_gettid);
    prctl(PR_SET_NAME, "sonde-counters");
    if (!background.shares_descriptors)
        leave_descriptors();
    for (uint64_t cost = 0;;) {
        uint64_t rest = cost * REST_PER_WORK;
        rest = rest > background.interval_ns ? rest : background.interval_ns;
        struct timespec nap = sonde_timespec_of(rest);
        syscall(SYS_futex, &background.must_stop, FUTEX_WAIT_PRIVATE, 0, &nap, NULL, 0);
        if (background.must_stop)
            return unused;
        uint64_t start = sonde_ns_of_clock(CLOCK_THREAD_CPUTIME_ID);
        background.work();
        cost = sonde_ns_of_clock(CLOCK_THREAD_CPUTIME_ID) - start;
    }
}

void sonde_background_start(void (*work)(void), uint64_t interval_ms, bool shares_descriptors)
{
    if (background.work)
        return;
    background.work = work;
    background.interval_ns = interval_ms * 1000000;
    background.shares_descriptors = shares_descriptors;
    /* The C library's own, so that no wrapper gives the thread a place in the record. */
    __typeof__(pthread_create) *create = NULL;
    *(void **)&create = sonde_dlsym(RTLD_NEXT, "pthread_create");

    uint64_t mask = sonde_signals_block_program();
    int failure = create ? create(&background.thread, NULL, run, NULL) : ENOSYS;
    sonde_signals_restore(mask);
    if (failure)
        sonde_store_note("some counters were read only at the start and the end: no thread: %s",
                         strerror(failure));
    else
        background.pid = getpid();
}

/* Also at exit, before the libraries behind the sources are taken down. The wait is bounded, since
 * exit may have been called by a signal handler that interrupted the holder of a lock. */
__attribute__((destructor)) void sonde_background_stop(void)
{
    pid_t self = background.pid ? getpid() : -1;
    if (!atomic_compare_exchange_strong(&background.pid, &self, 0))
        return;
    struct sonde_visit visit = sonde_visit_begin();
    background.must_stop = 1;
    syscall(SYS_futex, &background.must_stop, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
    struct timespec deadline = {0};
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += 2;
    /* The kernel still counts a thread for a moment after it can be joined. */
    if (pthread_timedjoin_np(background.thread, NULL, &deadline) == 0) {
        for (int i = 0; i < PATIENCE && syscall(SYS_tgkill, self, background.tid, 0) == 0; i++)
            syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 100000}, NULL);
    }
    sonde_visit_end(visit);
}

/* The kernel refuses these two to a process with a second thread. */

SONDE_EXPORT int unshare(int flags)
{
    static void *real;
    if (flags & (CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM))
        sonde_background_stop();
    return ((int (*)(int))sonde_next(&real, "unshare"))(flags);
}

SONDE_EXPORT int setns(int fd, int nstype)
{
    static void *real;
    if (!nstype || (nstype & ~(CLONE_NEWNET | CLONE_NEWUTS | CLONE_NEWIPC)))
        sonde_background_stop();
    return ((int (*)(int, int))sonde_next(&real, "setns"))(fd, nstype);
}

void sonde_background_forget(void)
{
    memset(&background, 0, sizeof background);
}
