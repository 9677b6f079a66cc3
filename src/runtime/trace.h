/* Writes a thread's events, where the run is traced. The runtime traces the start and the end of
 * every measured call by itself; adapters add what the call did. See record/events.h.
 *
 * The guard is busy, and the caller has checked that `thread->trace` is set. Async-signal-safe;
 * never calls malloc; keeps errno. */
#ifndef SONDE_RUNTIME_TRACE_H
#define SONDE_RUNTIME_TRACE_H

#include "record/events.h"
#include "runtime/thread.h"

/* Any event from SAMPLE on. One that has a time takes it from `ticks`. One that describes a call
 * comes between sonde_call_stop and sonde_call_end. */
SONDE_EXPORT void sonde_trace_event(struct sonde_thread *thread, const struct sonde_event *event);

/* For the runtime itself. `scope` is the call's. A poll's ENTER waits until it has done something.
 */
void sonde_trace_enter(struct sonde_thread *thread, const struct sonde_scope *scope, bool is_poll);
void sonde_trace_leave(struct sonde_thread *thread, const struct sonde_scope *scope, uint64_t end);

/* These may be called whether or not the run is traced. The first may call malloc. */
void sonde_trace_start(void);
void sonde_trace_thread_start(struct sonde_thread *thread);
void sonde_trace_thread_end(struct sonde_thread *thread);

#endif
