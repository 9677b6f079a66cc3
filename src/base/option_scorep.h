/* Score-P's variables, other than those for counters. Never calls malloc. */
#ifndef SONDE_BASE_OPTION_SCOREP_H
#define SONDE_BASE_OPTION_SCOREP_H

#include "base/diag.h"
#include "base/options.h"

#define SONDE_SCOREP_PREFIX "SCOREP_"
#define SONDE_EXPERIMENT_VARIABLE "SCOREP_EXPERIMENT_DIRECTORY"

/* The value of SCOREP_`name`, or NULL if it is unset or empty. */
const char *sonde_scorep_text(const char *name);

/* As Score-P reads it: true, yes, on and a number other than 0 are true, and all else is false. */
bool sonde_scorep_switch(const char *name, bool usual);

/* For rows of sonde_foreign_variables. These variables depend on one another, so each function
 * applies all that it knows, whichever of them is set. */
bool sonde_apply_scorep(struct sonde_options *options, const char *value,
                        struct sonde_error *error);
bool sonde_apply_scorep_sampling(struct sonde_options *options, const char *value,
                                 struct sonde_error *error);

/* Names, in one message, those of Score-P's settings that are set and mean nothing here. */
void sonde_scorep_note_unused(void (*complain)(const char *message));

#endif
