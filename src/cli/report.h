/* What `sonde run` needs of `sonde report`. */
#ifndef SONDE_CLI_REPORT_H
#define SONDE_CLI_REPORT_H

#include <stdbool.h>

/* Resolves every address, saves the names in the run and, unless `quiet`, prints the summary and
 * the run's path on standard error. */
void sonde_report_finished_run(const char *run, bool quiet);

#endif
