/* Whether and how a run used UCX. */
#ifndef SONDE_ANALYSIS_UCX_H
#define SONDE_ANALYSIS_UCX_H

#include "analysis/counters.h"
#include "analysis/rank_list.h"
#include "record/format_ucx.h"

/* The version of UCX that the run used; NULL if it used none, or UCX was not measured. */
const char *sonde_ucx_version(const struct sonde_run *run);

/* Whether the user's limit on UCX's counters let this one be recorded. */
bool sonde_ucx_keeps(const struct sonde_run *run, enum sonde_ucx_counter counter);

/* Which of a transport's counters this is; SONDE_UCX_COUNTERS for any other counter. */
enum sonde_ucx_counter sonde_ucx_counter_kind(const struct sonde_run_counter *counter);

/* Adds the ranks that used TCP to reach others of their own host. Quick for a run without UCX. */
bool sonde_ucx_find_local_tcp(struct sonde_run *run, struct sonde_rank_list *ranks,
                              struct sonde_error *error);

/* Warns if UCX was to be measured and was not used, or if it sent over TCP within a host. Does
 * nothing, quickly, for a run in which UCX was not measured. */
bool sonde_ucx_warn(struct sonde_run *run, struct sonde_error *error);

#endif
