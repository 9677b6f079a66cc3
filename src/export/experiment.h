/* What `sonde run` does for users of Score-P who set SCOREP_EXPERIMENT_DIRECTORY. Without that
 * variable, neither function does anything. */
#ifndef SONDE_EXPORT_EXPERIMENT_H
#define SONDE_EXPORT_EXPERIMENT_H

#include "base/diag.h"

/* Before the program starts: whether the directory can be had. Changes nothing. */
bool sonde_experiment_check(struct sonde_error *error);

/* Fills the directory from the finished run; an earlier experiment there is renamed, never lost.
 * Says on standard error where the files went, or why they did not. */
void sonde_experiment_leave(const char *run);

#endif
