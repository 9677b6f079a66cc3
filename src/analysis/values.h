/* Every value that a traced program gave its metrics, and every floating-point exception. */
#ifndef SONDE_ANALYSIS_VALUES_H
#define SONDE_ANALYSIS_VALUES_H

#include "analysis/counters.h"
#include "analysis/trace.h"

bool sonde_counter_is_metric(const struct sonde_run_counter *counter);

/* As sonde_counters_visit_series, for metrics alone, with a point for each value. */
void sonde_values_visit(const struct sonde_counters *counters, struct sonde_trace_files *trace,
                        const struct sonde_rank_data *data, sonde_series_visitor *visit,
                        void *context);

#endif
