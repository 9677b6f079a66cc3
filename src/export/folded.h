/* Folded stacks, the input of flame graph tools. */
#ifndef SONDE_EXPORT_FOLDED_H
#define SONDE_EXPORT_FOLDED_H

#include "export/export.h"

/* One line for each call path: its names joined by ';', a blank, and its self time in whole
 * microseconds, summed over ranks and threads. */
bool sonde_export_folded(const struct sonde_export_job *job, struct sonde_error *error);

#endif
