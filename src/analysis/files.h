/* The files of a run and what was done to them, one rank at a time. record/format_io.h says what
 * the numbers mean. Texts live until sonde_run_close; equal texts have equal addresses. */
#ifndef SONDE_ANALYSIS_FILES_H
#define SONDE_ANALYSIS_FILES_H

#include "analysis/tallies.h"
#include "record/format_io.h"

struct sonde_file {
    const char *path; /* of any bytes */
    enum sonde_file_kind kind;
    const char *file_system, *mount; /* NULL where unknown */
    uint32_t block_size, stripe_size, stripe_count;
};

/* The calls of one operation. */
struct sonde_file_calls {
    uint64_t count;
    uint64_t by_manner[SONDE_IO_MANNERS];
    double time;
    double first_start, last_end; /* seconds since 1970; 0 if there was no call */
};

/* What reads or writes have besides. */
struct sonde_file_data {
    uint64_t bytes, extent;
    uint64_t sequential, consecutive, switches, unaligned;
    uint64_t bins[SONDE_IO_BINS];
    double max_time;
    uint64_t max_time_bytes;
    struct sonde_io_size common[SONDE_IO_COMMON_SIZES]; /* the most frequent first */
};

/* One file through one interface. A zeroed struct is an empty sum. */
struct sonde_file_use {
    struct sonde_file file;
    enum sonde_io_interface interface;
    bool beneath_mpi; /* so its time and bytes are also in the file's use of SONDE_IO_MPI */
    struct sonde_file_calls calls[SONDE_IO_OPERATIONS];
    struct sonde_file_data data[SONDE_IO_DIRECTIONS];
};

/* Calls `take` once for each file, interface and value of `beneath_mpi` that the rank has used,
 * summed over its threads and processes. For use within a sonde_rank_visitor. */
void sonde_files_visit(struct sonde_run *run, const struct sonde_rank_data *data,
                       void (*take)(void *context, const struct sonde_file_use *use),
                       void *context);

/* The files of one of the rank's processes by the ids that its trace has: element 0 is empty, and
 * is included in `count`. For use within a sonde_rank_visitor. Free the result with free. */
struct sonde_file *sonde_process_files(struct sonde_run *run, const struct sonde_process *process,
                                       size_t *count);

/* One tally as a use without its `file`. False for another type, or one that counted nothing. */
bool sonde_tally_file_use(const struct sonde_tally *tally, struct sonde_file_use *use);

/* Adds the numbers, and takes the file's description if `sum` lacks a file system. */
void sonde_file_use_add(struct sonde_file_use *sum, const struct sonde_file_use *use);

/* The time in reads, writes, flushes and syncs; and in all other calls. */
double sonde_file_data_time(const struct sonde_file_use *use);
double sonde_file_metadata_time(const struct sonde_file_use *use);

#endif
