/* Other tools' variables that choose counters, for the rows of option_table.c. Their meanings
 * depend on one another, so each function reads all of its variables, whichever one is set. */
#ifndef SONDE_BASE_OPTION_COUNTERS_H
#define SONDE_BASE_OPTION_COUNTERS_H

#include "base/diag.h"
#include "base/options.h"

typedef bool sonde_variable_applier(struct sonde_options *options, const char *value,
                                    struct sonde_error *error);

sonde_variable_applier sonde_apply_counter_lists, sonde_apply_overflow_event,
    sonde_apply_metric_plugins, sonde_apply_ucx_limit, sonde_apply_nic_device;

#endif
