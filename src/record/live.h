/* The files of live records, as other processes see them. Never calls malloc. */
#ifndef SONDE_RECORD_LIVE_H
#define SONDE_RECORD_LIVE_H

#include "base/diag.h"
#include "base/file.h"
#include "record/format.h"

#define SONDE_LIVE_SUFFIX ".live"

struct sonde_live {
    int fd;
    const char *path;
    struct sonde_rec_header header;
    bool alive; /* its process has neither ended nor begun to */
};

/* Makes RUN/HOST.ID.live. */
bool sonde_live_path(char path[PATH_MAX], const char *run, const char *host, uint64_t id);

struct sonde_live_name {
    char path[PATH_MAX];
    char host[NAME_MAX + 1];
    uint64_t id;
};

/* Calls `visit` for the live records of `host`, or if that is NULL of any host, until it returns
 * false. Fails only if `folder` cannot be read. */
bool sonde_lives_visit(const char *folder, const char *host,
                       bool (*visit)(void *context, const struct sonde_live_name *name),
                       void *context);

/* Whether a process of `host`, or if that is NULL of any host, is still recording. */
bool sonde_run_is_active(const char *run, const char *host);

/* Names in `path` the record of such a process. */
bool sonde_run_find_active(const char *run, const char *host, char path[PATH_MAX]);

/* Whether `folder` holds a live record, or cannot be read. */
bool sonde_live_any(const char *folder);

/* Opens a record and checks its header. If the file is gone, fails with an empty message. */
bool sonde_live_open(struct sonde_live *live, const char *path, struct sonde_error *error);

/* Returns a checked copy of the record, to be released with sonde_record_free, or NULL. */
struct sonde_rec_header *sonde_live_load(const struct sonde_live *live, struct sonde_error *error);

void sonde_live_close(struct sonde_live *live);

#endif
