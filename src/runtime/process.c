#include "runtime/process.h"

#include "base/file.h"
#include "record/snapshot.h"
#include "runtime/clock.h"
#include "runtime/process_record.h"
#include "runtime/runtime.h"
#include "runtime/store.h"
#include "runtime/visit.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's name */
extern int __cxa_atexit(void (*function)(void *), void *argument, void *module);

enum phase {
    IDLE,
    STARTING,
    RECORDING,
    FAILED
};

static struct {
    _Atomic enum phase phase;
    _Atomic pthread_t starter;
    bool watches_forks;
    bool forked;
    atomic_bool finished;
    pid_t pid;
    atomic_uint snapshots;
    struct sonde_process_record record;
} process;

static struct sonde_options options;

static void load_options(void)
{
    int saved_errno = errno;
    sonde_options_load(&options, NULL, NULL);
    errno = saved_errno;
}

const struct sonde_options *sonde_process_options(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_options);
    return &options;
}

static void leave_parents_record(void)
{
    if (process.record.writer) {
        sonde_writer_abandon(process.record.writer);
        sonde_runtime_forget();
    }
    process.record.writer = NULL;
    process.forked = true;
    process.finished = false;
    process.snapshots = 0;
    process.starter = 0;
    if (process.phase != FAILED)
        process.phase = IDLE;
}

static bool start_recording(void)
{
    if (!process.watches_forks && pthread_atfork(NULL, NULL, leave_parents_record) != 0)
        return false;
    process.watches_forks = true;
    process.pid = getpid();
    if (!sonde_process_record_open(&process.record, sonde_process_options(), process.forked))
        return false;
    sonde_runtime_start(process.record.writer);
    sonde_process_record_describe(&process.record, &options);
    return true;
}

bool sonde_process_start(void)
{
    enum phase idle = IDLE;
    if (atomic_compare_exchange_strong(&process.phase, &idle, STARTING)) {
        struct sonde_visit visit = sonde_visit_begin();
        process.starter = pthread_self();
        process.phase = start_recording() ? RECORDING : FAILED;
        sonde_visit_end(visit);
    }
    /* Starting may itself reach a wrapper, which must not wait for its own thread. */
    while (process.phase == STARTING && !pthread_equal(process.starter, pthread_self()))
        sched_yield();
    return process.phase == RECORDING;
}

struct sonde_rec_header *sonde_process_own_header(void)
{
    if (process.phase != RECORDING || process.pid != getpid())
        return NULL;
    return sonde_writer_header(process.record.writer);
}

bool sonde_process_host_file(char path[PATH_MAX], const char *suffix)
{
    return sonde_path(path, "%s/%s%s", process.record.run, process.record.host, suffix);
}

const char *sonde_process_shared_folder(void)
{
    return sonde_process_record_folder(&process.record);
}

void sonde_process_snapshot(bool concise)
{
    struct sonde_rec_header *header = sonde_process_own_header();
    if (!header)
        return;
    struct sonde_visit visit = sonde_visit_begin();
    sonde_clock_refresh(header);
    const char *spool = process.record.spool.path;
    struct sonde_snapshot snapshot = {++process.snapshots, concise, header->last_ticks,
                                      spool[0] ? spool : NULL};
    struct sonde_error error;
    if (!sonde_snapshot_save(process.record.run, process.record.host, header, &snapshot, &error))
        sonde_store_note("A snapshot was not saved: %s.", error.text);
    sonde_visit_end(visit);
}

void sonde_process_finish(void *unused)
{
    (void)unused;
    if (!sonde_process_own_header() || atomic_exchange(&process.finished, true))
        return;
    sonde_runtime_finish();
    enum sonde_guard guard = sonde_guard_enter();
    sonde_process_record_close(&process.record);
    sonde_guard_set(guard);
}

__attribute__((constructor)) static void on_load(void)
{
    int saved_errno = errno;
    if (!sonde_process_is_bystander())
        sonde_process_start();
    errno = saved_errno;
}

/* Other libraries' destructors may yet call MPI. A handler that is registered during exit, and for
 * no module, runs after them all. */
__attribute__((destructor)) static void on_unload(void)
{
    if (__cxa_atexit(sonde_process_finish, NULL, NULL) != 0)
        sonde_process_finish(NULL);
}
