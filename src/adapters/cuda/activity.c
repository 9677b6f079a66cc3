#include "adapters/cuda/activity.h"

#include "adapters/cuda/calls.h"
#include "adapters/cuda/library.h"
#include "adapters/cuda/memory.h"
#include "adapters/cuda/records.h"
#include "adapters/device/device.h"
#include "adapters/inject/inject.h"
#include "base/pages.h"
#include "base/signals.h"
#include "runtime/clock.h"
#include "runtime/store.h"
#include "runtime/thread.h"
#include "runtime/visit.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* CUPTI takes a buffer for each thread that launches. Beyond the limit it drops records. */
enum {
    BUFFER_SIZE = 256 * 1024,
    MAX_BUFFERS = 256,
    FLUSH_SECONDS = 1
};

static struct sonde_lock loans_lock;
static struct loan {
    uint8_t *buffer; /* NULL for a free place */
    uint64_t since_ns;
} loans[MAX_BUFFERS];

static atomic_bool stopped;
static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER; /* at intervals, or at exit */
static pid_t owner;

static struct loan *free_place(void)
{
    for (struct loan *loan = loans; loan < loans + MAX_BUFFERS; loan++) {
        if (!loan->buffer)
            return loan;
    }
    return NULL;
}

static void lend_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    struct sonde_visit visit = sonde_visit_lock(&loans_lock);
    struct loan *loan = free_place();
    if (loan)
        *loan = (struct loan){sonde_pages_alloc(BUFFER_SIZE), sonde_clock_monotonic_ns()};
    *buffer = loan ? loan->buffer : NULL;
    *size = *buffer ? BUFFER_SIZE : 0;
    *max_records = 0;
    sonde_visit_unlock(&loans_lock, visit);
}

/* Returns the time before which every record has now been delivered. */
static uint64_t end_loan(uint8_t *buffer)
{
    uint64_t complete_ns = UINT64_MAX;
    sonde_lock(&loans_lock);
    for (struct loan *loan = loans; loan < loans + MAX_BUFFERS; loan++) {
        if (loan->buffer == buffer)
            loan->buffer = NULL;
        if (loan->buffer && loan->since_ns < complete_ns)
            complete_ns = loan->since_ns;
    }
    sonde_unlock(&loans_lock);
    sonde_pages_free(buffer, BUFFER_SIZE);
    return complete_ns;
}

static void count_drops(void)
{
    size_t dropped = 0;
    if (sonde_cupti.dropped(NULL, 0, &dropped) == CUPTI_SUCCESS && dropped)
        sonde_device_drop(SONDE_MODEL_CUDA, dropped);
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t used)
{
    (void)context, (void)stream, (void)size;
    struct sonde_visit visit = sonde_visit_begin();
    if (!sonde_thread_is_known()) /* ours, or CUPTI's worker */
        sonde_inject_announce_courier();
    CUpti_Activity *record = NULL;
    CUptiResult result = CUPTI_SUCCESS;
    while (used && (result = sonde_cupti.next_record(buffer, used, &record)) == CUPTI_SUCCESS)
        sonde_cuda_translate(record);
    if (result == CUPTI_ERROR_INVALID_KIND) /* an incomplete record */
        sonde_device_drop(SONDE_MODEL_CUDA, 1);
    count_drops();
    sonde_cuda_memory_settle(end_loan(buffer));
    sonde_visit_end(visit);
}

void sonde_cuda_flush(void)
{
    struct sonde_visit visit = sonde_visit_begin();
    if (!stopped)
        sonde_cupti.flush(0);
    sonde_visit_end(visit);
}

/* CUPTI's own periodic flush returns only full buffers, which a killed program might never fill. */
static void *flush_at_intervals(void *unused)
{
    sonde_guard_enter();
    while (!stopped) {
        sleep(FLUSH_SECONDS);
        pthread_mutex_lock(&flushing);
        sonde_cuda_flush();
        pthread_mutex_unlock(&flushing);
    }
    return unused;
}

static void start_flusher(void)
{
    pthread_t thread;
    uint64_t mask = sonde_signals_block_program();
    if (pthread_create(&thread, NULL, flush_at_intervals, NULL) == 0)
        pthread_detach(thread);
    sonde_signals_restore(mask);
}

static void flush_for_good(void)
{
    pthread_mutex_lock(&flushing);
    sonde_cupti.flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    pthread_mutex_unlock(&flushing);
    sonde_cuda_memory_settle(UINT64_MAX);
    count_drops();
    if (!sonde_cuda_has_device())
        sonde_store_note("No work on a CUDA device was measured: the driver reported no device");
}

/* An exit handler, so that it runs before CUPTI's and the driver's destructors. A signal handler
 * that exits may have interrupted code that holds a lock of ours or of CUDA's. */
static void finish(void)
{
    if (getpid() != owner)
        return;
    stopped = true;
    if (sonde_local.guard == SONDE_GUARD_BUSY)
        return;
    enum sonde_guard guard = sonde_guard_enter();
    if (sonde_cuda_is_in_call())
        sonde_store_note("The latest work on CUDA devices is missing: the program exited from "
                         "inside a call of CUDA's");
    else
        flush_for_good();
    sonde_guard_set(guard);
}

static void enable_records(void)
{
    static const struct {
        CUpti_ActivityKind kind;
        const char *action;
    } kinds[] = {
        {CUPTI_ACTIVITY_KIND_DEVICE, "describe devices"},
        /* The plain kind would make kernels run one at a time. */
        {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, "record kernels"},
        {CUPTI_ACTIVITY_KIND_MEMCPY, "record copies"},
        {CUPTI_ACTIVITY_KIND_MEMCPY2, "record copies between devices"},
        {CUPTI_ACTIVITY_KIND_MEMSET, "record fills"},
        {CUPTI_ACTIVITY_KIND_MEMORY2, "record allocations"},
    };
    for (size_t i = 0; i < SONDE_COUNT_OF(kinds); i++) {
        struct sonde_error error;
        if (!sonde_cupti_check(sonde_cupti.enable(kinds[i].kind), kinds[i].action, &error))
            sonde_store_note("CUDA was measured only in part: %s", error.text);
    }
}

bool sonde_cuda_activity_start(struct sonde_error *error)
{
    /* CUPTI's own clock is CLOCK_REALTIME, which can step. */
    if (!sonde_cupti_check(sonde_cupti.register_clock(sonde_clock_monotonic_ns), "take a clock",
                           error) ||
        !sonde_cupti_check(sonde_cupti.register_buffers(lend_buffer, take_buffer), "take buffers",
                           error))
        return false;
    enable_records();
    owner = getpid();
    atexit(finish);
    start_flusher();
    return true;
}
