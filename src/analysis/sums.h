/* The first visit of a run. It builds the call tree, divides each rank's time, and adds up the
 * overview and the measures. Private to the analysis.
 *
 * It needs to know which processes make a rank, and so comes after the first reading. But a run
 * that is too large to keep would then be unpacked twice. So as long as every record is a rank of
 * MPI by itself, such a run is summed early, a few records at a time while they are in memory. */
#ifndef SONDE_ANALYSIS_SUMS_H
#define SONDE_ANALYSIS_SUMS_H

#include "analysis/measures.h"

enum sonde_summing {
    SONDE_SUM_UNDECIDED, /* all records so far are kept, and each is a rank */
    SONDE_SUM_LATE,
    SONDE_SUM_EARLY,
    SONDE_SUM_SPOILT, /* by a record that may belong with another: the run must be opened anew */
};

struct sonde_sums {
    enum sonde_summing summing;
    struct sonde_overview overview;
    struct sonde_measures measures;
    struct sonde_rank_measures *rank_measures; /* by the arrival of a rank's first process */
    size_t rank_measure_count;
    struct sonde_rank *early; /* by arrival: the stand-ins for the ranks that were summed early */
    size_t early_count, waiting_bytes;
};

/* Takes note of the process that was read last. Unless that is kept, its `copy` is freed, now or
 * once it has been summed. */
void sonde_sums_offer(struct sonde_run *run, struct sonde_process *process);

/* At the end of the first reading. */
void sonde_sums_flush(struct sonde_run *run);

/* Once the run has its ranks: makes the visit, or gives them the results of the early one. */
bool sonde_sums_complete(struct sonde_run *run, struct sonde_error *error);

void sonde_sums_free(struct sonde_sums *sums);

#endif
