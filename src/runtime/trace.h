/* Writes a thread's events, where the run is traced. The runtime traces the start and the end of
 * every measured call by itself; adapters add what the call did. See record/events.h.
 *
 * The guard is busy, and the caller has checked that `thread->trace` is set. Async-signal-safe;
 * never calls malloc; keeps errno. */
#ifndef SONDE_RUNTIME_TRACE_H
#define SONDE_RUNTIME_TRACE_H

#include "record/event_codec.h"
#include "runtime/thread.h"

struct sonde_trace {
    struct sonde_event_coder coder;
    struct sonde_rec_trace_buffer *buffer;
    const uint8_t *shape_mark, *times_mark; /* beyond these, room is low */
    uint64_t origin;                        /* sonde_trace_place of the empty buffer */
    /* The scope of the innermost ENTER that has had no LEAVE, or NULL where the next event cannot
     * simply be appended: a poll is being held back, room is low, or the stream has ended. */
    const struct sonde_scope *ready;
    const struct sonde_scope *innermost;
    const struct sonde_scope *deferred; /* a poll in progress whose ENTER has not been written */
    uint64_t deferred_start;
    struct sonde_trace_output *output;
};

/* A buffer with less room than this is flushed at the next end of a call, so that the time it takes
 * is seldom inside one. */
enum {
    SONDE_TRACE_LOW_WATER = 4096
};

/* Any event from SAMPLE on. One that has a time takes it from `ticks`. One that describes a call
 * comes between sonde_call_stop and sonde_call_end. */
SONDE_EXPORT void sonde_trace_event(struct sonde_thread *thread, const struct sonde_event *event);

/* For the runtime itself. `scope` is the call's. A poll's ENTER waits until it has done something.
 */
SONDE_EXPORT void sonde_trace_enter(struct sonde_thread *thread, const struct sonde_scope *scope,
                                    bool is_poll);
SONDE_EXPORT void sonde_trace_leave(struct sonde_thread *thread, const struct sonde_scope *scope,
                                    uint64_t end);

/* These may be called whether or not the run is traced. The first may call malloc. */
void sonde_trace_start(void);
void sonde_trace_thread_start(struct sonde_thread *thread);
void sonde_trace_thread_end(struct sonde_thread *thread);

SONDE_HOT bool sonde_trace_has_plenty(const struct sonde_trace *trace)
{
    return SONDE_LIKELY(trace->coder.shape <= trace->shape_mark) &&
           SONDE_LIKELY(trace->coder.times <= trace->times_mark);
}

/* The difference between two of these is a union sonde_trace_fill. */
SONDE_HOT uint64_t sonde_trace_place(const struct sonde_event_coder *coder)
{
    return (uintptr_t)coder->shape + ((uint64_t)(uintptr_t)coder->times << 32);
}

SONDE_HOT void sonde_trace_append(struct sonde_trace *trace, const struct sonde_event *event)
{
    sonde_event_encode(&trace->coder, event);
    __atomic_store_n(&trace->buffer->fill.word, sonde_trace_place(&trace->coder) - trace->origin,
                     __ATOMIC_RELEASE);
}

/* The hot path's forms of the three functions above, with the usual case inline. */

SONDE_HOT bool sonde_trace_is_ready(const struct sonde_trace *trace,
                                    const struct sonde_scope *scope)
{
    return SONDE_LIKELY(trace->ready == scope) && sonde_trace_has_plenty(trace);
}

/* Only for events that describe a call, which have no time. */
SONDE_HOT void sonde_trace_event_inline(struct sonde_thread *thread, struct sonde_event event)
{
    struct sonde_trace *trace = thread->trace;
    if (SONDE_LIKELY(trace->ready == thread->scope) &&
        SONDE_LIKELY(trace->coder.shape <= trace->shape_mark)) {
        sonde_event_encode(&trace->coder, &event); /* the call's LEAVE publishes it */
        return;
    }
    /* Field by field, so that the usual case need not put the event into memory. */
    sonde_trace_event(thread,
                      &(struct sonde_event){event.type, event.node, event.ticks, event.duration,
                                            event.count, event.id, event.comm, event.peer,
                                            event.tag, event.sent, event.received});
}

SONDE_HOT void sonde_trace_enter_inline(struct sonde_thread *thread,
                                        const struct sonde_scope *scope, bool is_poll)
{
    struct sonde_trace *trace = thread->trace;
    if (is_poll || !sonde_trace_is_ready(trace, scope - 1)) {
        sonde_trace_enter(thread, scope, is_poll);
        return;
    }
    trace->ready = trace->innermost = scope;
    sonde_trace_append(trace, &(struct sonde_event){.type = SONDE_EVENT_ENTER,
                                                    .node = scope->node,
                                                    .ticks = scope->start});
}

SONDE_HOT void sonde_trace_leave_inline(struct sonde_thread *thread,
                                        const struct sonde_scope *scope, uint64_t end)
{
    struct sonde_trace *trace = thread->trace;
    if (SONDE_UNLIKELY(trace->ready != scope)) { /* whatever was written last has left room */
        sonde_trace_leave(thread, scope, end);
        return;
    }
    trace->ready = trace->innermost = scope - 1;
    sonde_trace_append(trace, &(struct sonde_event){.type = SONDE_EVENT_LEAVE, .ticks = end});
}

#endif
