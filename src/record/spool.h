/* A spool: the folder in host-local memory that holds one host's live records while their run
 * directory is on a network file system. See docs/storage.md. Never calls malloc.
 *
 * A spool has three locks. Processes hold the folder's own, shared, while they join, which keeps it
 * from being removed. That of the file `run` is held by whoever copies records to the run, and that
 * of the file `keeper` by the process that does so at intervals. */
#ifndef SONDE_RECORD_SPOOL_H
#define SONDE_RECORD_SPOOL_H

#include "base/diag.h"
#include "base/file.h"

#define SONDE_KEEPER "sonde-keeper" /* in lib/sonde */

enum {
    SONDE_KEEPER_LOCK_FD = 3 /* where a new keeper finds its lock */
};

struct sonde_spool {
    char path[PATH_MAX];
    /* The content of the file `run`. */
    struct sonde_spool_label {
        uint64_t identity; /* of the run: a later one of the same name has another */
        uint64_t interval; /* seconds between checkpoints */
        char host[HOST_NAME_MAX + 1];
        char run[PATH_MAX];
    } label;
};

/* Names the spool of `host` for the run `run`, an absolute path, in the folder `base`. */
bool sonde_spool_name(struct sonde_spool *spool, const char *base, const char *run,
                      const char *host, struct sonde_error *error);

/* Gives that folder back. */
const char *sonde_spool_base(const struct sonde_spool *spool, char base[PATH_MAX]);

/* Whether spools are safe in the folder `base`, and it is local. */
bool sonde_spool_check_base(const char *base, struct sonde_error *error);

/* Reads the label of the spool at `path`. Fails unless that is this user's private folder. */
bool sonde_spool_open(struct sonde_spool *spool, const char *path);

/* Calls `visit` for each of this user's spools in `base`. */
void sonde_spools_visit(const char *base, void (*visit)(const struct sonde_spool *spool));

/* Whether the run that the spool was made for is still at its place. */
bool sonde_spool_has_run(const struct sonde_spool *spool, struct sonde_error *error);

/* Makes the spool unless it is there, and keeps it from being removed until the result is given to
 * sonde_spool_unlock. Returns -1 on failure. */
int sonde_spool_join(const struct sonde_spool *spool, struct sonde_error *error);

/* These return a descriptor that holds the lock, or -1, as when the spool is gone. */
int sonde_spool_lock_copying(const struct sonde_spool *spool);
int sonde_spool_lock_keeping(const struct sonde_spool *spool, bool wait);

void sonde_spool_unlock(int fd);

/* Removes the spool if it holds no record; with `with_records`, if none of its processes lives. */
void sonde_spool_remove(const struct sonde_spool *spool, bool with_records);

#endif
