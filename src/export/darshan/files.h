/* What the POSIX, MPI-IO and STDIO modules have in common: which records there are. */
#ifndef SONDE_EXPORT_DARSHAN_FILES_H
#define SONDE_EXPORT_DARSHAN_FILES_H

#include "analysis/files.h"
#include "export/darshan/module.h"

/* How the ranks of a shared file differ, as the last counters of each kind. Else all 0. */
struct sonde_darshan_spread {
    struct sonde_darshan_extremes {
        int64_t fastest, fastest_bytes, slowest, slowest_bytes;
    } ranks;
    struct sonde_darshan_variation {
        double fastest, slowest, time_variance, bytes_variance;
    } times;
};

/* One rank's use of a file, or that of all ranks if each of them used it. */
struct sonde_darshan_file {
    struct sonde_darshan_key {
        uint64_t id;
        int64_t rank; /* -1 for all */
    } key;
    const struct sonde_file_use *use;
    struct sonde_darshan_spread spread;
};

typedef void sonde_darshan_file_writer(const struct sonde_darshan_file *file,
                                       const struct sonde_darshan_output *output);

/* Calls `write` for each record of the interface, and gives the log their names and mounts. */
bool sonde_darshan_files(struct sonde_run *run, enum sonde_io_interface interface,
                         sonde_darshan_file_writer *write,
                         const struct sonde_darshan_output *output, struct sonde_error *error);

#endif
