/* Warns of hosts whose data ends at a checkpoint. */
#include "analysis/loader.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_NAMED = 8
};

static double seconds_into_run(const struct sonde_process *process, double start)
{
    return sonde_process_realtime(process, process->end_ticks) - start;
}

/* Takes one process for each host, or NULL. */
static void warn_of_lost(struct sonde_run *run, const struct sonde_process **lost, double start)
{
    size_t count = 0;
    for (size_t i = 0; i < run->host_count; i++) {
        if (lost[i] && ++count <= MOST_NAMED)
            sonde_run_warn(
                run,
                "host %s was lost: its data ends at its last checkpoint, %.1f s into the "
                "run; up to %" PRIu64 " s are missing",
                lost[i]->host, seconds_into_run(lost[i], start), lost[i]->checkpoint.interval);
    }
    if (count > MOST_NAMED)
        sonde_run_warn(run, "%zu more of the hosts were lost; the view ranks has their names",
                       count - MOST_NAMED);
}

void sonde_warn_of_checkpoints(struct sonde_run *run)
{
    const struct sonde_process **lost = (void *)sonde_calloc(run->host_count + 1, sizeof(void *));
    const struct sonde_process *oldest = NULL;
    double start = 0;
    for (size_t i = 0; i < run->rank_count; i++) {
        for (const struct sonde_process *p = run->ranks[i].process; p; p = p->next) {
            double started = sonde_process_realtime(p, p->header.start_ticks);
            start = start > 0 && start < started ? start : started;
            if (!p->checkpoint.interval)
                continue;
            if (!p->alive)
                lost[run->ranks[i].host] = p;
            else if (!oldest || p->checkpoint.age > oldest->checkpoint.age)
                oldest = p;
        }
    }
    warn_of_lost(run, lost, start);
    if (oldest)
        sonde_run_warn(run,
                       "the data of running ranks is up to %.1f s old (host %s); hosts save it "
                       "every %" PRIu64 " s",
                       oldest->checkpoint.age, oldest->host, oldest->checkpoint.interval);
    free((void *)lost);
}
