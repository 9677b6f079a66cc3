#include "base/sleep.h"
#include "cli/report.h"
#include "cli/run.h"
#include "export/experiment.h"
#include "export/mpip.h"
#include "record/checkpoint.h"
#include "record/filesystem.h"
#include "record/format_counter.h"
#include "record/manifest.h"
#include "record/pack.h"
#include "record/roll.h"
#include "record/snapshot.h"

#include <stdio.h>
#include <unistd.h>

enum {
    PAUSE_MS = 20,
    PATIENCE = 50, /* pauses */
    HOST_PAUSE_MS = 100,
    HOST_PATIENCE = 10, /* such pauses, for processes that a command may have left running */
    LOST_HOST_PATIENCE = 50,
};

/* On a network file system, the keeper of a host whose ranks were killed is still at work. After a
 * failed launcher, one that stays silent is lost. A rank cannot tell: others may be running. */
static void await_hosts(const struct sonde_run_ending *ending)
{
    for (int i = 0; i < (ending->failed ? LOST_HOST_PATIENCE : HOST_PATIENCE); i++) {
        struct sonde_error ignored; /* the report says it */
        sonde_checkpoint_remains(ending->run, &ignored);
        if (!sonde_checkpoints_are_open(ending->run))
            return;
        sonde_sleep_ms(HOST_PAUSE_MS);
    }
    if (ending->failed && ending->job->rank < 0)
        sonde_checkpoints_give_up(ending->run);
}

int sonde_run_finish(void *context)
{
    const struct sonde_run_ending *ending = context;
    const char *run = ending->run;
    struct sonde_error error;
    sonde_checkpoint_remains(run, &error); /* the keeper may not outlive this process */
    if (ending->job->rank >= 0 && !sonde_roll_is_last(run, ending->job->size, ending->failed))
        return 0;
    /* A launcher that gives up may return before the ranks that it killed are gone. */
    for (int i = 0; ending->failed && i < PATIENCE && sonde_run_is_active(run, NULL); i++)
        sonde_sleep_ms(PAUSE_MS);
    await_hosts(ending);

    sonde_remove_files(run, SONDE_BOARD_PREFIX);
    if (!sonde_run_pack(run, NULL, true, &error) || !sonde_snapshots_pack(run, &error) ||
        !sonde_manifest_list_files(run, &error))
        sonde_say("%s", error.text);
    if (access(run, F_OK) != 0)
        return 0;
    sonde_report_finished_run(run, ending->quiet);
    sonde_mpip_leave_reports(run);
    sonde_experiment_leave(run);
    return 0;
}
