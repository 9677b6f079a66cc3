#include "adapters/sampling/sampler.h"

#include "adapters/sampling/action.h"
#include "adapters/sampling/life.h"
#include "adapters/sampling/mask.h"
#include "adapters/sampling/source.h"
#include "adapters/sampling/stack.h"
#include "runtime/adapter.h"
#include "runtime/clock.h"
#include "runtime/store.h"
#include "runtime/tally.h"
#include "runtime/trace.h"
#include "runtime/tree.h"

#include <errno.h>
#include <pthread.h>

enum {
    MAX_LISTENERS = 4,
    REST_MICROS = 20,
    SAMPLES_PER_REFRESH = 32, /* of what changes slowly: the tick's length, the affinity */
};

struct listener {
    int tag;
    sonde_overflow_handler *handler;
    void *argument;
};

static _Thread_local struct own {
    bool receives;
    uint8_t listener_count;
    uint32_t samples;
    int next_tag;
    uint64_t rest_until;
    struct sonde_source source;
    struct listener listeners[MAX_LISTENERS];
} own;

static bool started;
static atomic_bool gave_up;

uint32_t sonde_sampler_locate(struct sonde_thread *thread, const void *context)
{
    /* A stack pointer on a signal stack says nothing about the calls on the thread's own. */
    uintptr_t sp = sonde_arch_register(context, SONDE_REG_SP);
    if (!sonde_stack_holds(&((const ucontext_t *)context)->uc_stack, sp) &&
        !sonde_frame_encloses(thread->scope->frame, thread->scope->return_address, sp))
        sonde_thread_drop_left_scopes(thread, sp);
    const struct sonde_scope *scope = thread->scope;
    if (!scope->holds_work) {
        /* Another thread may have changed this, to say that an OpenMP worker is now idle. */
        uint32_t inside = __atomic_load_n(&thread->live->inside, __ATOMIC_RELAXED);
        return inside ? inside : scope->node;
    }
    sonde_unwind_signal(thread->unwinder, context, scope->frame.sp, &thread->stack);
    uint32_t node = sonde_tree_stack(scope->node, &thread->stack);
    return node ? node : scope->node;
}

static void count(struct sonde_thread *thread, enum sonde_rec_type type, uint32_t node,
                  uint64_t key, uint64_t weight)
{
    struct sonde_rec_samples *samples = sonde_tally(thread, type, node, key, sizeof *samples);
    samples->cpu_ns += weight;
    samples->count++;
}

void sonde_sampler_take(struct sonde_thread *thread, const void *context, enum sonde_rec_type type,
                        uint64_t key, uint64_t weight)
{
    if (!thread->paused)
        count(thread, type, sonde_sampler_locate(thread, context), key, weight);
}

static void sample_time(struct sonde_thread *thread, const void *context)
{
    uint64_t now = sonde_clock_ticks();
    thread->live->last_ticks = now;
    if (own.samples++ % SAMPLES_PER_REFRESH == 0) {
        sonde_clock_refresh(sonde_store_header());
        sonde_life_read_affinity(thread);
    }
    if (thread->paused)
        return;
    uint32_t node = sonde_sampler_locate(thread, context);
    bool works = thread->scope->holds_work;
    count(thread, (enum sonde_rec_type)SONDE_REC_SAMPLES, node,
          works ? SONDE_SAMPLE_WORK : SONDE_SAMPLE_IN_CALL, sonde_life_sample(thread));
    if (works && node && thread->trace)
        sonde_trace_event(
            thread, &(struct sonde_event){.type = SONDE_EVENT_SAMPLE, .node = node, .ticks = now});
    sonde_adapters_sample(thread, node);
}

static const struct listener *find_listener(const siginfo_t *info)
{
    for (size_t i = 0; info->si_code != SI_TIMER && i < own.listener_count; i++) {
        if (own.listeners[i].tag == info->si_fd)
            return &own.listeners[i];
    }
    return NULL;
}

static void sample(const siginfo_t *info, const void *context)
{
    struct sonde_thread *thread = sonde_thread_attend();
    const struct listener *listener = find_listener(info);
    if (listener)
        listener->handler(thread, context, listener->argument);
    else
        sample_time(thread, context);
}

static void sample_guarded(const siginfo_t *info, const void *context)
{
    uint64_t start = sonde_clock_ticks();
    if (sonde_local.guard == SONDE_GUARD_BUSY || start < own.rest_until) {
        if (!find_listener(info))
            sonde_life_skip(sonde_local.thread);
        return;
    }
    /* Meeting a new library opens files, where a pending cancellation would take effect. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    enum sonde_guard guard = sonde_guard_enter();
    sonde_stack_run(sample, info, context);
    sonde_guard_set(guard);
    /* However slow samples are, the program gets a turn between them. */
    own.rest_until = sonde_clock_ticks() + REST_MICROS * sonde_clock.ticks_per_micros;
    pthread_setcancelstate(cancel_state, NULL);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    int saved_errno = errno;
    if (sonde_source_sent(info)) {
        if (own.receives && sonde_thread_is_known())
            sample_guarded(info, context);
        errno = saved_errno;
    } else if (sonde_mask_is_held() && !sonde_action_is_preemption(info)) {
        sonde_sampler_give_up_thread();
        sonde_mask_defer(info, context);
        errno = saved_errno;
    } else {
        sonde_action_forward(info, context);
    }
}

static bool receive_signals(void)
{
    if (started && !own.receives && sonde_stack_install()) {
        own.receives = true;
        sonde_mask_open();
    }
    return own.receives;
}

bool sonde_sampler_listen(int fd, sonde_overflow_handler *handler, void *argument)
{
    if (!receive_signals() || own.listener_count == MAX_LISTENERS)
        return false;
    int tag = sonde_source_route(fd, &own.next_tag);
    if (tag >= 0)
        own.listeners[own.listener_count++] = (struct listener){tag, handler, argument};
    return tag >= 0;
}

void sonde_sampler_start(void)
{
    sonde_sources_start();
    started = sonde_action_claim(SONDE_SAMPLE_SIGNAL, on_signal);
    if (!started)
        sonde_store_note("Nothing was sampled: the kernel refused a handler for SIGURG.");
}

void sonde_sampler_start_thread(struct sonde_thread *thread)
{
    if (receive_signals())
        sonde_life_set_source(thread, sonde_source_open(&own.source, &own.next_tag));
    else if (started)
        gave_up = true;
}

/* The handler may run between any two of these steps. */
void sonde_sampler_end_thread(void)
{
    if (!own.receives)
        return;
    own.receives = false;
    atomic_signal_fence(memory_order_seq_cst);
    sonde_source_close(&own.source);
    sonde_mask_restore();
    sonde_stack_remove();
    own = (struct own){0};
}

void sonde_sampler_give_up_thread(void)
{
    sonde_source_close(&own.source);
    sonde_mask_restore();
    gave_up = true;
}

void sonde_sampler_finish(void)
{
    if (gave_up)
        sonde_store_note("Some threads were not sampled to their end: the program sent SIGURG to "
                         "them while it was blocked, or they had no room for a signal stack.");
}

/* The child of a fork has neither the timers nor the mappings of its parent's sources. */
void sonde_sampler_forget(void)
{
    if (!started)
        return;
    sonde_mask_restore();
    sonde_stack_forget();
    sonde_action_release(SONDE_SAMPLE_SIGNAL);
    own = (struct own){0};
    started = false;
    gave_up = false;
}
