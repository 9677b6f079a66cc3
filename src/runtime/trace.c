#include "runtime/trace.h"

#include "base/file.h"
#include "base/pages.h"
#include "record/chunks.h"
#include "record/event_codec.h"
#include "runtime/clock.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <errno.h>

/* A buffer with less room than this is flushed at the next end of a call, so that the time it takes
 * is seldom inside one. */
enum {
    LOW_WATER = 4096
};

struct sonde_trace {
    struct sonde_event_coder coder;
    struct sonde_rec_trace_buffer *buffer;
    size_t depth;                       /* ENTER events that have had no LEAVE */
    const struct sonde_scope *deferred; /* a poll in progress whose ENTER has not been written */
    uint64_t deferred_start;
    struct sonde_compressor compressor;
    struct sonde_stored_chunk chunk;
};

static char trace_path[PATH_MAX]; /* empty unless the run is traced */

SONDE_HOT union sonde_trace_fill fill_of(const struct sonde_trace *trace)
{
    return (union sonde_trace_fill){.shape = (uint32_t)(trace->coder.shape - trace->buffer->shape),
                                    .times = (uint32_t)(trace->coder.times - trace->buffer->times)};
}

SONDE_HOT bool has_room(const struct sonde_trace *trace, size_t bytes)
{
    return trace->coder.shape <= &trace->buffer->shape[SONDE_SHAPE_BYTES - bytes] &&
           trace->coder.times <= &trace->buffer->times[SONDE_TIME_BYTES - bytes];
}

SONDE_HOT void append(struct sonde_trace *trace, const struct sonde_event *event)
{
    sonde_event_encode(&trace->coder, event);
    __atomic_store_n(&trace->buffer->fill.word, fill_of(trace).word, __ATOMIC_RELEASE);
}

static void restart_buffer(struct sonde_trace *trace)
{
    struct sonde_rec_trace_buffer *buffer = trace->buffer;
    __atomic_store_n(&buffer->fill.word, 0, __ATOMIC_RELEASE);
    __atomic_store_n(&buffer->base_ticks, trace->coder.ticks, __ATOMIC_RELEASE);
    __atomic_store_n(&buffer->sequence, buffer->sequence + 1, __ATOMIC_RELEASE);
    trace->coder = (struct sonde_event_coder){buffer->shape, buffer->times, trace->coder.ticks, 0};
}

/* False if the stream has ended, now or earlier. What is in its buffer stays readable. */
static bool flush(struct sonde_thread *thread, struct sonde_trace *trace, bool shows_time)
{
    if (trace->buffer->cut_ticks)
        return false;
    int saved_errno = errno;
    uint64_t start = sonde_clock_ticks();
    sonde_chunk_pack(&trace->chunk, sonde_store_header()->id, trace->buffer, &trace->compressor);
    int failure =
        sonde_chunk_append(trace_path, &trace->chunk, sonde_process_options()->trace_limit);
    sonde_clock_refresh(sonde_store_header());
    errno = saved_errno;
    if (failure) {
        trace->buffer->cut_errno = (uint64_t)failure;
        trace->buffer->cut_ticks = start;
        thread->observers &= ~SONDE_OBSERVER_TRACE;
        return false;
    }
    restart_buffer(trace);
    if (shows_time) {
        append(trace, &(struct sonde_event){.type = SONDE_EVENT_FLUSH,
                                            .ticks = start,
                                            .duration = sonde_clock_ticks() - start});
    }
    return true;
}

/* A flush forced upon the middle of a call's events has no FLUSH event, which would put off the
 * times that are still to be written. */
SONDE_HOT void write_event(struct sonde_thread *thread, struct sonde_trace *trace,
                           const struct sonde_event *event)
{
    if (SONDE_UNLIKELY(!has_room(trace, SONDE_MAX_EVENT_BYTES) || trace->buffer->cut_ticks) &&
        !flush(thread, trace, false))
        return;
    append(trace, event);
}

static __attribute__((noinline)) void
write_any(struct sonde_thread *thread, struct sonde_trace *trace, const struct sonde_event *event)
{
    write_event(thread, trace, event);
}

SONDE_HOT void flush_if_low(struct sonde_thread *thread, struct sonde_trace *trace)
{
    if (SONDE_UNLIKELY(!has_room(trace, LOW_WATER)))
        flush(thread, trace, true);
}

static void end_polls(struct sonde_thread *thread, struct sonde_trace *trace)
{
    struct sonde_rec_trace_buffer *buffer = trace->buffer;
    struct sonde_event polls = {.type = SONDE_EVENT_POLLS,
                                .node = (uint32_t)buffer->poll_node,
                                .ticks = buffer->poll_start,
                                .duration = buffer->poll_end - buffer->poll_start,
                                .count = buffer->poll_count};
    if (!polls.count)
        return;
    __atomic_store_n(&buffer->poll_count, 0, __ATOMIC_RELEASE);
    write_any(thread, trace, &polls);
}

/* Writes what has been held back, and the ends of calls that an exception or a longjmp left, so
 * that the next event stands inside `depth` calls. */
static void settle_slowly(struct sonde_thread *thread, struct sonde_trace *trace, size_t depth,
                          uint64_t now)
{
    end_polls(thread, trace);
    if (trace->deferred && trace->deferred <= &thread->scopes[depth]) {
        write_any(thread, trace,
                  &(struct sonde_event){.type = SONDE_EVENT_ENTER,
                                        .node = trace->deferred->node,
                                        .ticks = trace->deferred_start});
        trace->depth++;
    }
    trace->deferred = NULL;
    for (; trace->depth > depth; trace->depth--)
        write_any(thread, trace, &(struct sonde_event){.type = SONDE_EVENT_LEAVE, .ticks = now});
}

SONDE_HOT void settle(struct sonde_thread *thread, struct sonde_trace *trace, size_t depth,
                      uint64_t now)
{
    if (SONDE_UNLIKELY(trace->buffer->poll_count || trace->deferred || trace->depth > depth))
        settle_slowly(thread, trace, depth, now);
}

void sonde_trace_enter(struct sonde_thread *thread, const struct sonde_scope *scope, bool is_poll)
{
    struct sonde_trace *trace = thread->trace;
    size_t outer_depth = (size_t)(scope - thread->scopes) - 1;
    if (is_poll) {
        if (SONDE_UNLIKELY(trace->deferred || trace->depth > outer_depth))
            settle_slowly(thread, trace, outer_depth, scope->start);
        trace->deferred = scope;
        trace->deferred_start = scope->start;
        return;
    }
    settle(thread, trace, outer_depth, scope->start);
    write_event(thread, trace,
                &(struct sonde_event){
                    .type = SONDE_EVENT_ENTER, .node = scope->node, .ticks = scope->start});
    trace->depth++;
}

static void add_poll(struct sonde_thread *thread, struct sonde_trace *trace, uint32_t node,
                     uint64_t end)
{
    struct sonde_rec_trace_buffer *buffer = trace->buffer;
    trace->deferred = NULL;
    if (buffer->poll_node != node)
        end_polls(thread, trace);
    if (!buffer->poll_count) {
        buffer->poll_node = node;
        buffer->poll_start = trace->deferred_start;
    }
    buffer->poll_end = end > buffer->poll_start ? end : buffer->poll_start;
    __atomic_store_n(&buffer->poll_count, buffer->poll_count + 1, __ATOMIC_RELEASE);
    if (SONDE_UNLIKELY(!has_room(trace, LOW_WATER))) {
        end_polls(thread, trace);
        flush(thread, trace, true);
    }
}

void sonde_trace_leave(struct sonde_thread *thread, const struct sonde_scope *scope, uint64_t end)
{
    struct sonde_trace *trace = thread->trace;
    size_t depth = (size_t)(scope - thread->scopes);
    if (trace->deferred == scope) {
        add_poll(thread, trace, scope->node, end);
        return;
    }
    settle(thread, trace, depth, end);
    if (SONDE_UNLIKELY(trace->depth < depth))
        return; /* it has been given up for left */
    write_event(thread, trace, &(struct sonde_event){.type = SONDE_EVENT_LEAVE, .ticks = end});
    trace->depth--;
    flush_if_low(thread, trace);
}

void sonde_trace_event(struct sonde_thread *thread, const struct sonde_event *event)
{
    struct sonde_trace *trace = thread->trace;
    if (SONDE_UNLIKELY(!(thread->observers & SONDE_OBSERVER_TRACE)))
        return;
    settle(thread, trace, (size_t)(thread->scope - thread->scopes), event->ticks);
    write_event(thread, trace, event);
    if (event->type == SONDE_EVENT_SAMPLE)
        flush_if_low(thread, trace);
}

void sonde_trace_start(void)
{
    if (sonde_process_options()->trace && sonde_process_host_file(trace_path, SONDE_TRACE_SUFFIX))
        sonde_compressors_prepare();
}

static struct sonde_trace *create_trace(const struct sonde_thread *thread)
{
    struct sonde_trace *trace = sonde_pages_alloc(sizeof *trace);
    struct sonde_rec_trace_buffer *buffer =
        trace ? sonde_store_begin(SONDE_REC_TRACE_BUFFER, sizeof *buffer, NULL) : NULL;
    if (!buffer) {
        sonde_pages_free(trace, sizeof *trace);
        sonde_store_note("A thread has no trace, for want of memory or of room in its record "
                         "(--record-limit)");
        return NULL;
    }
    buffer->thread = thread->live->id;
    buffer->base_ticks = sonde_store_header()->start_ticks;
    sonde_store_commit();
    trace->buffer = buffer;
    trace->coder = (struct sonde_event_coder){buffer->shape, buffer->times, buffer->base_ticks, 0};
    return trace;
}

void sonde_trace_thread_start(struct sonde_thread *thread)
{
    if (trace_path[0] && !thread->trace && (thread->trace = create_trace(thread)))
        thread->observers |= SONDE_OBSERVER_TRACE;
}

void sonde_trace_thread_end(struct sonde_thread *thread)
{
    if (thread->observers & SONDE_OBSERVER_TRACE)
        settle(thread, thread->trace, 0, sonde_clock_ticks());
}
