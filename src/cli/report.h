/* What `sonde run` needs of `sonde report`. */
#ifndef SONDE_CLI_REPORT_H
#define SONDE_CLI_REPORT_H

#include <stdbool.h>
#include <stdio.h>

/* Resolves every address, saves the names in the run and, unless `quiet`, prints the summary and
 * the run's path. Returns false after saying why on standard error. */
bool sonde_report_finished_run(const char *run, bool quiet, FILE *out);

#endif
