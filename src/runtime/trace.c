#include "runtime/trace.h"

#include "base/file.h"
#include "base/pages.h"
#include "record/chunks.h"
#include "runtime/clock.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <errno.h>

struct sonde_trace_output {
    struct sonde_compressor compressor;
    struct sonde_stored_chunk chunk;
    struct sonde_trace trace; /* here, so that one allocation serves both */
    /* By depth: the scopes up to `innermost` that have had no ENTER, having begun in a pause. */
    bool unwritten[SONDE_MAX_SCOPES];
};

static char trace_path[PATH_MAX]; /* empty unless the run is traced */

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
    sonde_chunk_pack(&trace->output->chunk, sonde_store_header()->id, trace->buffer,
                     &trace->output->compressor);
    int failure =
        sonde_chunk_append(trace_path, &trace->output->chunk, sonde_process_options()->trace_limit);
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
        sonde_trace_append(trace, &(struct sonde_event){.type = SONDE_EVENT_FLUSH,
                                                        .ticks = start,
                                                        .duration = sonde_clock_ticks() - start});
    }
    return true;
}

static bool has_room_for_event(const struct sonde_trace *trace)
{
    const size_t spare = SONDE_TRACE_LOW_WATER - SONDE_MAX_EVENT_BYTES;
    return trace->coder.shape <= trace->shape_mark + spare &&
           trace->coder.times <= trace->times_mark + spare && !trace->buffer->cut_ticks;
}

/* A flush forced upon the middle of a call's events has no FLUSH event, which would put off the
 * times that are still to be written. */
static void write_event(struct sonde_thread *thread, const struct sonde_event *event)
{
    struct sonde_trace *trace = thread->trace;
    if (has_room_for_event(trace) || flush(thread, trace, false))
        sonde_trace_append(trace, event);
}

static void end_polls(struct sonde_thread *thread)
{
    struct sonde_rec_trace_buffer *buffer = thread->trace->buffer;
    if (!buffer->poll_count)
        return;
    struct sonde_event polls = {.type = SONDE_EVENT_POLLS,
                                .node = (uint32_t)buffer->poll_node,
                                .ticks = buffer->poll_start,
                                .duration = buffer->poll_end - buffer->poll_start,
                                .count = buffer->poll_count};
    __atomic_store_n(&buffer->poll_count, 0, __ATOMIC_RELEASE);
    write_event(thread, &polls);
}

static void flush_if_low(struct sonde_thread *thread)
{
    if (sonde_trace_has_plenty(thread->trace))
        return;
    end_polls(thread);
    flush(thread, thread->trace, true);
}

static void write_enter(struct sonde_thread *thread, const struct sonde_scope *scope,
                        uint64_t start)
{
    write_event(thread, &(struct sonde_event){
                            .type = SONDE_EVENT_ENTER, .node = scope->node, .ticks = start});
    struct sonde_trace *trace = thread->trace;
    while (++trace->innermost < scope)
        trace->output->unwritten[trace->innermost - thread->scopes] = true;
}

static void write_leave(struct sonde_thread *thread, uint64_t end)
{
    struct sonde_trace *trace = thread->trace;
    bool *unwritten = &trace->output->unwritten[trace->innermost - thread->scopes];
    if (!*unwritten)
        write_event(thread, &(struct sonde_event){.type = SONDE_EVENT_LEAVE, .ticks = end});
    *unwritten = false;
    trace->innermost--;
}

/* Writes what has been held back, and the ends of calls that an exception or a longjmp left, so
 * that the next event stands directly inside `scope`. */
static void settle(struct sonde_thread *thread, const struct sonde_scope *scope, uint64_t now)
{
    struct sonde_trace *trace = thread->trace;
    end_polls(thread);
    if (trace->deferred && trace->deferred <= scope)
        write_enter(thread, trace->deferred, trace->deferred_start);
    trace->deferred = NULL;
    while (trace->innermost > scope)
        write_leave(thread, now);
}

static void update_readiness(struct sonde_trace *trace)
{
    bool held = trace->deferred || trace->buffer->poll_count || trace->buffer->cut_ticks;
    trace->ready = held || !sonde_trace_has_plenty(trace) ? NULL : trace->innermost;
}

void sonde_trace_enter(struct sonde_thread *thread, const struct sonde_scope *scope, bool is_poll)
{
    struct sonde_trace *trace = thread->trace;
    if (!is_poll || trace->deferred || trace->innermost >= scope)
        settle(thread, scope - 1, scope->start);
    if (is_poll) {
        trace->deferred = scope;
        trace->deferred_start = scope->start;
    } else {
        write_enter(thread, scope, scope->start);
    }
    update_readiness(trace);
}

static void add_poll(struct sonde_thread *thread, uint32_t node, uint64_t end)
{
    struct sonde_trace *trace = thread->trace;
    struct sonde_rec_trace_buffer *buffer = trace->buffer;
    trace->deferred = NULL;
    if (buffer->poll_node != node)
        end_polls(thread);
    if (!buffer->poll_count) {
        buffer->poll_node = node;
        buffer->poll_start = trace->deferred_start;
    }
    buffer->poll_end = end > buffer->poll_start ? end : buffer->poll_start;
    __atomic_store_n(&buffer->poll_count, buffer->poll_count + 1, __ATOMIC_RELEASE);
}

void sonde_trace_leave(struct sonde_thread *thread, const struct sonde_scope *scope, uint64_t end)
{
    struct sonde_trace *trace = thread->trace;
    if (trace->deferred == scope) {
        add_poll(thread, scope->node, end);
    } else {
        settle(thread, scope, end);
        if (trace->innermost == scope) /* else it has been given up for left */
            write_leave(thread, end);
    }
    flush_if_low(thread);
    update_readiness(trace);
}

void sonde_trace_event(struct sonde_thread *thread, const struct sonde_event *event)
{
    if (!(thread->observers & SONDE_OBSERVER_TRACE))
        return;
    settle(thread, thread->scope, event->ticks);
    write_event(thread, event);
    if (event->type == SONDE_EVENT_SAMPLE)
        flush_if_low(thread);
    update_readiness(thread->trace);
}

void sonde_trace_start(void)
{
    if (sonde_process_options()->trace && sonde_process_host_file(trace_path, SONDE_TRACE_SUFFIX))
        sonde_compressors_prepare();
}

static struct sonde_trace *create_trace(const struct sonde_thread *thread)
{
    struct sonde_trace_output *output = sonde_pages_alloc(sizeof *output);
    struct sonde_rec_trace_buffer *buffer =
        output ? sonde_store_begin(SONDE_REC_TRACE_BUFFER, sizeof *buffer, NULL) : NULL;
    if (!buffer) {
        sonde_pages_free(output, sizeof *output);
        sonde_store_note("A thread has no trace, for want of memory or of room in its record "
                         "(--record-limit)");
        return NULL;
    }
    buffer->thread = thread->live->id;
    buffer->base_ticks = sonde_store_header()->start_ticks;
    sonde_store_commit();
    struct sonde_trace *trace = &output->trace;
    *trace = (struct sonde_trace){.buffer = buffer, .innermost = thread->scopes, .output = output};
    trace->coder = (struct sonde_event_coder){buffer->shape, buffer->times, buffer->base_ticks, 0};
    trace->shape_mark = &buffer->shape[SONDE_SHAPE_BYTES - SONDE_TRACE_LOW_WATER];
    trace->times_mark = &buffer->times[SONDE_TIME_BYTES - SONDE_TRACE_LOW_WATER];
    trace->origin = sonde_trace_place(&trace->coder);
    return trace;
}

void sonde_trace_thread_start(struct sonde_thread *thread)
{
    if (trace_path[0] && !thread->trace && (thread->trace = create_trace(thread)))
        thread->observers |= SONDE_OBSERVER_TRACE;
}

void sonde_trace_thread_end(struct sonde_thread *thread)
{
    if (!(thread->observers & SONDE_OBSERVER_TRACE))
        return;
    settle(thread, thread->scopes, sonde_clock_ticks());
    update_readiness(thread->trace);
}
