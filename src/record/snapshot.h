/* Copies of a record as it stands, saved at the program's request. */
#ifndef SONDE_RECORD_SNAPSHOT_H
#define SONDE_RECORD_SNAPSHOT_H

#include "base/diag.h"
#include "record/format.h"

#include <limits.h>

struct sonde_snapshot {
    unsigned number; /* from 1 */
    bool concise;
    uint64_t ticks;    /* now */
    const char *spool; /* where it waits for the next checkpoint; NULL without one */
};

/* Adds `record`, which other threads may go on writing, to the run directory RUN/snapshots/N, or to
 * the folder SPOOL/N. */
bool sonde_snapshot_save(const char *run, const char *host, const struct sonde_rec_header *record,
                         const struct sonde_snapshot *snapshot, struct sonde_error *error);

/* Makes or joins the run directory RUN/snapshots/N, and names it in `path`. */
bool sonde_snapshot_claim(const char *run, unsigned number, char path[PATH_MAX],
                          struct sonde_error *error);

/* Names snapshot `number` of the run. False if there is none. */
bool sonde_snapshot_find(char path[PATH_MAX], const char *run, unsigned number);

/* Packs every snapshot of a run that has ended. */
bool sonde_snapshots_pack(const char *run, struct sonde_error *error);

#endif
