/* A host file: the records of one host, as checksummed sections. See docs/format.md. */
#ifndef SONDE_RECORD_HOSTFILE_H
#define SONDE_RECORD_HOSTFILE_H

#include "record/atomic.h"
#include "record/format.h"

#define SONDE_HOSTFILE_SUFFIX ".host"
#define SONDE_LOST_SUFFIX ".lost" /* after a host file's name: its checkpoint is the last */
#define SONDE_HOSTFILE_MAGIC "SONDEHST"

struct sonde_hostfile_header {
    char magic[8];
    uint64_t version;
};

enum sonde_section_type {
    SONDE_SECTION_END = 1, /* always last, so that a cut between two sections is noticed */
    SONDE_SECTION_RECORD,
    SONDE_SECTION_CHECKPOINT, /* first, in the file of a host whose processes had not all ended */
    SONDE_SECTION_RUNNING,    /* the record of such a process, as it stood */
};

struct sonde_checkpoint {
    uint64_t realtime_ns; /* by its host's clock */
    uint64_t interval;    /* seconds until the next is due */
};

/* Followed by `stored_size` bytes. */
struct sonde_section {
    uint32_t type;  /* enum sonde_section_type */
    uint32_t codec; /* enum sonde_codec */
    uint64_t id;    /* of the process that it belongs to */
    uint64_t size;  /* once decompressed */
    uint64_t stored_size;
    uint64_t checksum; /* of the fields above and the stored bytes */
};

/* Makes RUN/HOST.host. */
bool sonde_hostfile_path(char path[PATH_MAX], const char *run, const char *host);

uint64_t sonde_section_checksum(const struct sonde_section *section, const void *stored);

void sonde_hostfile_write_start(struct sonde_atomic *file);
void sonde_hostfile_write_checkpoint(struct sonde_atomic *file,
                                     const struct sonde_checkpoint *checkpoint);
void sonde_hostfile_write_record(struct sonde_atomic *file, const struct sonde_rec_header *record,
                                 bool compress);
void sonde_hostfile_write_running(struct sonde_atomic *file, const struct sonde_rec_header *record,
                                  bool compress);
void sonde_hostfile_write_section(struct sonde_atomic *file, const struct sonde_section *section,
                                  const void *stored);
void sonde_hostfile_write_end(struct sonde_atomic *file);

struct sonde_hostfile {
    int fd;
    const char *path;
    uint64_t size;
    uint64_t offset; /* of the next section */
    bool ended;      /* no section follows, or none can be found */
    struct sonde_section section;
    void *stored;
};

bool sonde_hostfile_open(struct sonde_hostfile *file, const char *path, struct sonde_error *error);

/* Loads the next section, which may be the END, and checks it. Fails if it is damaged; reading can
 * go on until `ended` is set. */
bool sonde_hostfile_next(struct sonde_hostfile *file, struct sonde_error *error);

/* Returns the checked record in the current section, for sonde_record_free to release, or NULL. */
struct sonde_rec_header *sonde_hostfile_record(const struct sonde_hostfile *file,
                                               struct sonde_error *error);

/* Whether the current section is a checkpoint, which it then copies. */
bool sonde_hostfile_checkpoint(const struct sonde_hostfile *file,
                               struct sonde_checkpoint *checkpoint);

/* Whether the file at `path` begins with a checkpoint. Reads only the start of the file. */
bool sonde_hostfile_is_checkpoint(const char *path);

void sonde_hostfile_close(struct sonde_hostfile *file);

#endif
