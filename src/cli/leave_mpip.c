/* Not for users. Where no `sonde run` waits for the job, each host's last process runs this. */
#include "analysis/run.h"
#include "cli/args.h"
#include "cli/commands.h"
#include "export/experiment.h"
#include "export/mpip.h"

int sonde_command_leave_mpip(int argc, char **argv)
{
    struct sonde_error error;
    struct sonde_run *run = argc == 2 ? sonde_run_open(argv[1], &error) : NULL;
    if (!run)
        return SONDE_EXIT_FAILURE;
    bool ended = true;
    for (size_t i = 0; i < run->rank_count; i++)
        ended = ended && run->ranks[i].state != SONDE_RANK_RUNNING;
    sonde_run_close(run);
    if (ended) {
        sonde_mpip_leave_reports(argv[1]);
        sonde_experiment_leave(argv[1]);
    }
    return SONDE_EXIT_OK;
}
