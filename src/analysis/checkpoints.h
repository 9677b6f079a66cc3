/* What a report must say of records that were copied while their processes ran. */
#ifndef SONDE_ANALYSIS_CHECKPOINTS_H
#define SONDE_ANALYSIS_CHECKPOINTS_H

#include "analysis/run.h"

/* Names the hosts that were lost, and gives the age of the others' data. Needs the ranks. */
void sonde_warn_of_checkpoints(struct sonde_run *run);

#endif
