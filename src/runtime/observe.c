/* The start and the end of a call on a thread that is traced, or whose calls an adapter follows. */
#include "runtime/adapter.h"
#include "runtime/call.h"

bool sonde_observe_enter(struct sonde_thread *thread, struct sonde_path *path,
                         enum sonde_timing timing)
{
    if (timing == SONDE_TIME_SOME && path->polls_to_skip) {
        path->polls_to_skip--;
        return false;
    }
    if (thread->observers & SONDE_OBSERVER_ADAPTERS)
        sonde_adapters_call(thread, path, true);
    thread->live->entered = thread->scope->start = sonde_clock_ticks();
    return true;
}

void sonde_observe_leave(struct sonde_thread *thread, struct sonde_path *path,
                         const struct sonde_scope *scope, bool timed)
{
    (void)scope;
    if (timed && (thread->observers & SONDE_OBSERVER_ADAPTERS))
        sonde_adapters_call(thread, path, false);
}
