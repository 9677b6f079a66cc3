/* The life of the measured process: whether it is recorded, and its start, fork, exec and exit. */
#ifndef SONDE_RUNTIME_PROCESS_H
#define SONDE_RUNTIME_PROCESS_H

#include "base/options.h"

#include <limits.h>
#include <stdbool.h>

/* The settings, read from the environment on first use. */
SONDE_EXPORT const struct sonde_options *sonde_process_options(void);

/* Starts recording if that has not happened yet, and says whether the process is being recorded.
 * An adapter calls it when the program first uses the adapter's interface, which may be before
 * sonde's constructor has run, or in a process that the constructor had left alone. It may call
 * malloc. A failure is reported once and is final. */
bool sonde_process_start(void);

/* Names a file that the host's processes share: RUN/HOST and `suffix`. */
bool sonde_process_host_file(char path[PATH_MAX], const char *suffix);

/* A folder of the run in which the host's processes may map files. */
const char *sonde_process_shared_folder(void);

/* Saves a copy of the data so far as the run's next snapshot, numbered from 1. */
SONDE_EXPORT void sonde_process_snapshot(bool concise);

#endif
