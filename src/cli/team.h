/* A command that a launcher has started several times. */
#ifndef SONDE_CLI_TEAM_H
#define SONDE_CLI_TEAM_H

#include "analysis/run.h"
#include "analysis/team.h"

typedef bool sonde_assistance(struct sonde_run *run, const void *context,
                              struct sonde_error *error);

/* Opens the run, calls `work`, and returns the exit status. Only the leader tells of warnings, and
 * of its own failure. */
int sonde_assist(struct sonde_team *team, const char *directory, sonde_assistance *work,
                 const void *context);

#endif
