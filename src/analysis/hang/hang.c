#include "analysis/hang/hang.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

static int by_rank_and_thread(const void *left, const void *right)
{
    const struct sonde_waiter *a = left;
    const struct sonde_waiter *b = right;
    return SONDE_COMPARE(sonde_pair(a->rank->number, a->thread),
                         sonde_pair(b->rank->number, b->thread));
}

bool sonde_hang_diagnose(struct sonde_run *run, struct sonde_hang *hang, struct sonde_error *error)
{
    *hang = (struct sonde_hang){.run = run};
    for (size_t i = 0; i < run->rank_count; i++)
        hang->running |= run->ranks[i].state == SONDE_RANK_RUNNING;
    if (!sonde_run_visit(run, sonde_hang_read_rank, hang, error))
        return false;
    qsort(hang->waiters, hang->waiter_count, sizeof *hang->waiters, by_rank_and_thread);
    for (size_t i = 0; i < hang->waiter_count; i++)
        hang->last_seen = fmax(hang->last_seen, hang->waiters[i].seen);
    sonde_hang_find_parties(hang);
    sonde_hang_judge(hang);
    return true;
}

const struct sonde_waiter *sonde_hang_waiter(const struct sonde_hang *hang, uint32_t rank)
{
    size_t low = 0;
    for (size_t high = hang->waiter_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (hang->waiters[middle].rank->number < rank)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < hang->waiter_count && hang->waiters[low].rank->number == rank;
    return found ? &hang->waiters[low] : NULL;
}

void sonde_hang_free(struct sonde_hang *hang)
{
    for (size_t i = 0; i < hang->waiter_count; i++)
        free(hang->waiters[i].needs);
    for (size_t i = 0; i < hang->party_count; i++)
        free(hang->parties[i].ranks.ranges);
    for (size_t i = 0; i < hang->knot_count; i++)
        free((void *)hang->knots[i].steps);
    free(hang->waiters);
    free(hang->parties);
    free(hang->knots);
    sonde_map_free(&hang->started);
}
