/* A module of a Darshan log. A new one is a file here and a line in log.c. */
#ifndef SONDE_EXPORT_DARSHAN_MODULE_H
#define SONDE_EXPORT_DARSHAN_MODULE_H

#include "analysis/run.h"

#include <stdio.h>

/* Where a module puts its part of the log, uncompressed. One that writes no record is left out. */
struct sonde_darshan_output {
    FILE *records;
    FILE *names;
    struct sonde_darshan_mounts *mounts;
    double start; /* of the job, in seconds since 1970 */
};

/* Every record id in use needs a name. */
void sonde_darshan_name(const struct sonde_darshan_output *output, uint64_t id, const char *name);

/* Adds to the mount table, unless it has the entry or is full. */
void sonde_darshan_mount(const struct sonde_darshan_output *output, const char *type,
                         const char *path);

typedef bool sonde_darshan_module(struct sonde_run *run, const struct sonde_darshan_output *output,
                                  struct sonde_error *error);

sonde_darshan_module sonde_darshan_posix, sonde_darshan_mpi_io, sonde_darshan_stdio,
    sonde_darshan_apmpi;

#endif
