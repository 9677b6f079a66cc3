/* Brings a spool's records to their run, and judges what other hosts have brought there. */
#ifndef SONDE_RECORD_CHECKPOINT_H
#define SONDE_RECORD_CHECKPOINT_H

#include "record/hostfile.h"
#include "record/reader.h"
#include "record/spool.h"

/* The clock of checkpoints. */
uint64_t sonde_realtime_ns(void);

/* Replaces the host's file in the run, and those in its snapshots. Removes the spool if its
 * processes have all ended; one that is gone already is no failure. If their last
 * records cannot be saved, the host is marked as lost until they are. Any number of processes may
 * do this at once, and any may be killed. Calls malloc only if it is to compress. */
bool sonde_checkpoint(const struct sonde_spool *spool, bool compress, struct sonde_error *error);

/* Saves what this host's processes have left in their spool for `run`, if none of them runs any
 * more. */
bool sonde_checkpoint_remains(const char *run, struct sonde_error *error);

/* Does so for all of this user's spools in `base`. Removes what cannot be saved, once it is a day
 * old. */
void sonde_checkpoint_sweep(const char *base);

/* Whether some host has yet to replace its checkpoint with its final file. */
bool sonde_checkpoints_are_open(const char *run);

/* Marks each such host but this one as lost, until it is heard from again. */
void sonde_checkpoints_give_up(const char *run);

/* The state of the host whose file `path` holds this checkpoint. */
struct sonde_host_state sonde_checkpoint_judge(const char *path,
                                               const struct sonde_checkpoint *checkpoint);

#endif
