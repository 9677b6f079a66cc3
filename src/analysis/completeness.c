/* Warns of what a run lacks: ranks, their ends, and what their processes had to leave out. */
#include "analysis/loader.h"

#include "analysis/rank_list.h"

#include <inttypes.h>
#include <stdlib.h>

/* Frees the list. */
static void mark_incomplete(struct sonde_run *run, struct sonde_rank_list *ranks, const char *fate)
{
    if (ranks->count) {
        char *phrase = sonde_rank_list_phrase(ranks);
        sonde_run_warn(run, SONDE_INCOMPLETE "%s %s", phrase, fate);
        run->complete = false;
        free(phrase);
    }
    free(ranks->ranges);
}

void sonde_judge_completeness(struct sonde_run *run)
{
    struct sonde_rank_list missing = {0};
    struct sonde_rank_list died = {0};
    struct sonde_rank_list running = {0};
    uint32_t expected = 0;
    for (size_t i = 0; i < run->rank_count; i++) {
        const struct sonde_rank *rank = &run->ranks[i];
        if (rank->number > expected)
            sonde_rank_list_add(&missing, expected, rank->number - 1);
        expected = rank->number + 1;
        if (rank->state != SONDE_RANK_FINISHED)
            sonde_rank_list_add(rank->state == SONDE_RANK_DIED ? &died : &running, rank->number,
                                rank->number);
    }
    if (run->size > expected)
        sonde_rank_list_add(&missing, expected, run->size - 1);
    run->complete = !run->loader->damaged;
    mark_incomplete(run, &died, "died");
    mark_incomplete(run, &running, "had not ended yet");
    mark_incomplete(run, &missing, "left no usable record");
    if (missing.count && !run->loader->damaged)
        sonde_run_warn(run, "a rank leaves no record if its host cannot see the run directory or "
                            "sonde's install, if its program is static, or if it lost LD_PRELOAD "
                            "on the way; for the last, put 'sonde run' inside the launcher, just "
                            "before the program");
}

void sonde_warn_of_losses(struct sonde_run *run)
{
    uint64_t lost = 0;
    for (size_t i = 0; i < run->rank_count; i++) {
        for (const struct sonde_process *p = run->ranks[i].process; p; p = p->next) {
            lost += p->header.lost;
            if (p->header.flags & SONDE_PROCESS_PATHS_CUT)
                sonde_run_warn(run, "the call tree reached its limit, so later paths start at "
                                    "[cut]; no call was lost");
            for (size_t n = 0; n < p->note_count; n++)
                sonde_run_warn(run, "%s", p->notes[n]);
        }
    }
    if (lost)
        sonde_run_warn(run,
                       "%" PRIu64 " calls or entries were dropped for want of memory or disk "
                       "space, so some numbers are too low",
                       lost);
}
