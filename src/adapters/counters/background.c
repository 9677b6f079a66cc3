/* The thread that polls sources which a signal handler cannot read. Only counters that the user
 * asked for start it. */
#include "adapters/counters/core.h"

#include "base/file.h"
#include "runtime/next.h"
#include "runtime/store.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    LONGEST_SLEEP_MS = 250
};

static struct background {
    void (*work)(void);
    uint64_t interval_ms;
} background;

static atomic_bool is_exiting;

/* A program that ends its main thread lives until its last thread ends, and this one would never.
 */
static bool is_last_thread(void)
{
    char status[4096];
    return sonde_file_text("/proc/self/status", status, sizeof status) > 0 &&
           strstr(status, "\nState:\tZ") && strstr(status, "\nThreads:\t2\n");
}

static void *run(void *unused)
{
    sonde_guard_set(SONDE_GUARD_BUSY);
    prctl(PR_SET_NAME, "sonde-counters");
    uint64_t now = 0;
    uint64_t work_at = background.interval_ms;
    uint64_t look_at = LONGEST_SLEEP_MS;
    while (!is_exiting) {
        uint64_t wake_at = work_at < look_at ? work_at : look_at;
        struct timespec nap = {0, (long)(wake_at - now) * 1000000};
        syscall(SYS_nanosleep, &nap, NULL);
        now = wake_at;
        if (now == work_at && !is_exiting) {
            background.work();
            work_at += background.interval_ms;
        }
        if (now == look_at && is_last_thread())
            break;
        look_at += now == look_at ? LONGEST_SLEEP_MS : 0;
    }
    /* As the last thread it calls exit, and the runtime must then be free to finish. */
    if (!is_exiting)
        sonde_guard_set(SONDE_GUARD_OPEN);
    return unused;
}

void sonde_background_start(void (*work)(void), uint64_t interval_ms)
{
    if (background.work)
        return;
    background = (struct background){work, interval_ms};
    /* The C library's own, so that no wrapper gives the thread a place in the record. */
    __typeof__(pthread_create) *create = NULL;
    *(void **)&create = sonde_dlsym(RTLD_NEXT, "pthread_create");

    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigemptyset(&before);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, _NSIG / 8);
    pthread_t thread;
    int failure = create ? create(&thread, NULL, run, NULL) : ENOSYS;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, _NSIG / 8);
    if (failure)
        sonde_store_note("some counters were read only at the start and the end: no thread: %s",
                         strerror(failure));
    else
        pthread_detach(thread);
}

void sonde_background_forget(void)
{
    background = (struct background){0};
}

/* The libraries behind the sources are about to be taken down. */
__attribute__((destructor)) static void stop(void)
{
    is_exiting = true;
}
