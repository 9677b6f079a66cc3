#include "runtime/runtime.h"

#include "runtime/adapter.h"
#include "runtime/clock.h"
#include "runtime/control.h"
#include "runtime/process.h"
#include "runtime/store.h"
#include "runtime/stretch.h"
#include "runtime/thread.h"
#include "runtime/trace.h"
#include "runtime/tree.h"
#include "runtime/unwind/modules.h"

void sonde_runtime_stamp(struct sonde_rec_header *header)
{
    sonde_clock_start(header);
}

void sonde_runtime_start(struct sonde_writer *writer)
{
    enum sonde_guard guard = sonde_guard_enter();
    sonde_store_attach(writer);
    sonde_modules_start();
    sonde_control_start(sonde_process_options()->pcontrol == SONDE_PCONTROL_PAUSED);
    sonde_trace_start();
    sonde_adapters_start();
    sonde_threads_start();
    sonde_guard_set(guard);
}

void sonde_runtime_finish(void)
{
    enum sonde_guard guard = sonde_guard_enter();
    /* A signal handler that exits may have interrupted code that holds one of our locks. */
    if (guard == SONDE_GUARD_BUSY) {
        sonde_store_note_abandonment();
    } else {
        if (sonde_thread_is_known())
            sonde_stretches_end_within(sonde_thread_attend(), sonde_local.thread->scopes);
        sonde_adapters_tell(SONDE_MOMENT_FINISH);
    }
    sonde_clock_refresh(sonde_store_header());
    sonde_guard_set(guard);
}

void sonde_runtime_forget(void)
{
    sonde_threads_forget();
    sonde_store_attach(NULL);
    sonde_control_forget();
    sonde_tree_forget();
    sonde_stretch_names_unlock();
    sonde_modules_forget();
    sonde_adapters_forget();
}
