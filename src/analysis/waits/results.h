/* Draws the result from books that have been kept to the end of the trace. */
#ifndef SONDE_ANALYSIS_WAITS_RESULTS_H
#define SONDE_ANALYSIS_WAITS_RESULTS_H

#include "analysis/waits/books.h"
#include "analysis/waits/profile.h"

/* Completes the books' `waits`. */
void sonde_draw_results(struct sonde_books *books, const struct sonde_trace_files *trace,
                        const struct sonde_wait_profile *profile);

#endif
