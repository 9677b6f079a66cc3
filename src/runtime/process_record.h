/* The file behind a measured process: where it lies, how it begins and where it goes at the end.
 * For process.c, process_exec.c and process_exit.c. */
#ifndef SONDE_RUNTIME_PROCESS_RECORD_H
#define SONDE_RUNTIME_PROCESS_RECORD_H

#include "base/options.h"
#include "record/job.h"
#include "record/spool.h"
#include "record/writer.h"

struct sonde_process_record {
    struct sonde_writer *writer;
    char run[PATH_MAX]; /* empty until it is known; a forked child keeps it */
    char host[HOST_NAME_MAX + 1];
    struct sonde_spool spool;     /* its path is empty unless the run is on a network file system */
    struct sonde_error no_keeper; /* why the spool has none, or empty */
    bool keep_if_brief;           /* the user or a launcher started this very process */
};

/* Whether this process is of a program that is not worth measuring. */
bool sonde_process_is_bystander(void);

/* Finds the run directory and creates the record. Says why if it cannot. */
bool sonde_process_record_open(struct sonde_process_record *record,
                               const struct sonde_options *options, bool forked);

/* The folder of the record's file: the run directory, or the host's spool. */
const char *sonde_process_record_folder(const struct sonde_process_record *record);

/* Stores the program, its host and its settings, once the runtime has started. */
void sonde_process_record_describe(const struct sonde_process_record *record,
                                   const struct sonde_options *options);

/* Marks the record as that of a process that exited. The last one on its host packs them all. */
void sonde_process_record_close(const struct sonde_process_record *record);

/* The header of the calling process's record. NULL without one, and in the child of a vfork. */
struct sonde_rec_header *sonde_process_own_header(void);

/* Ends the recording, once. It has the form of a handler for __cxa_atexit. */
void sonde_process_finish(void *unused);

/* A handler that exits may have interrupted malloc. Its own signal is blocked meanwhile. */
bool sonde_may_be_in_signal_handler(void);

#endif
