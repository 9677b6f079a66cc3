/* The file of one live record, as other processes see it. Never calls malloc. */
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

/* Takes a file name apart. Returns false if it is not that of a live record. */
bool sonde_live_parse_name(const char *name, char host[NAME_MAX + 1], uint64_t *id);

/* Whether `folder` holds a live record, or cannot be read. */
bool sonde_live_any(const char *folder);

/* Opens a record and checks its header. If the file is gone, fails with an empty message. */
bool sonde_live_open(struct sonde_live *live, const char *path, struct sonde_error *error);

/* Returns a checked copy of the record, to be released with sonde_record_free, or NULL. */
struct sonde_rec_header *sonde_live_load(const struct sonde_live *live, struct sonde_error *error);

void sonde_live_close(struct sonde_live *live);

#endif
