/* Moves the records of ended processes into their hosts' files. Any number of packers and readers
 * may work at once, and any may be killed: a live file goes only after its copy is in place. */
#ifndef SONDE_RECORD_PACK_H
#define SONDE_RECORD_PACK_H

#include "base/diag.h"
#include "record/hostfile.h"
#include "record/live.h"

/* Packs one host, or with NULL every host. Calls malloc only if it is to compress. On failure
 * nothing is lost. */
bool sonde_run_pack(const char *run, const char *host, bool compress, struct sonde_error *error);

struct sonde_transfer {
    const char *spool; /* a folder of live records, which no other process is packing */
    const char *run;
    const char *host;
    bool compress;
    const struct sonde_checkpoint *checkpoint; /* NULL if no process runs, as in a snapshot */
};

/* Packs a host whose records lie elsewhere, and copies those of its running processes too. */
bool sonde_run_transfer(const struct sonde_transfer *transfer, struct sonde_error *error);

/* Whether a process that has ended used no MPI or annotation and lived too briefly to matter. */
bool sonde_record_is_trivial(const struct sonde_rec_header *header);

#endif
