/* The start and the end of a call on a thread that is traced, or whose calls an adapter follows. */
#include "runtime/adapter.h"
#include "runtime/call.h"
#include "runtime/trace.h"

bool sonde_observe_enter(struct sonde_thread *thread, struct sonde_path *path,
                         enum sonde_timing timing)
{
    if (timing == SONDE_TIME_SOME && path->polls_to_skip) {
        path->polls_to_skip--;
        return false;
    }
    if (SONDE_UNLIKELY(thread->observers & SONDE_OBSERVER_ADAPTERS))
        sonde_adapters_call(thread, path, true);
    thread->live->entered = thread->scope->start = sonde_clock_ticks();
    if (thread->observers & SONDE_OBSERVER_TRACE)
        sonde_trace_enter(thread, thread->scope, timing == SONDE_TIME_SOME);
    return true;
}

void sonde_observe_leave(struct sonde_thread *thread, struct sonde_path *path,
                         const struct sonde_scope *scope, bool timed)
{
    if (!timed)
        return;
    if (SONDE_UNLIKELY(thread->observers & SONDE_OBSERVER_ADAPTERS))
        sonde_adapters_call(thread, path, false);
    if (thread->observers & SONDE_OBSERVER_TRACE)
        sonde_trace_leave(thread, scope, thread->live->last_ticks);
}
