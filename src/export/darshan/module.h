/* A module of a Darshan log. A new one is a file here and a line in log.c. */
#ifndef SONDE_EXPORT_DARSHAN_MODULE_H
#define SONDE_EXPORT_DARSHAN_MODULE_H

#include "analysis/run.h"

#include <stdio.h>

/* Where a module puts its part of the log, uncompressed. One that writes no record is left out. */
struct sonde_darshan_output {
    FILE *records;
    FILE *names;
};

/* Every record id in use needs a name. */
void sonde_darshan_name(const struct sonde_darshan_output *output, uint64_t id, const char *name);

bool sonde_darshan_apmpi(struct sonde_run *run, const struct sonde_darshan_output *output,
                         struct sonde_error *error);

#endif
