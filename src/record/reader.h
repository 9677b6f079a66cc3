/* Reads the records of a run directory, whether they are live or packed into host files. */
#ifndef SONDE_RECORD_READER_H
#define SONDE_RECORD_READER_H

#include "base/diag.h"
#include "record/format.h"

#include <stddef.h>

/* What is known of a host whose file was written while some of its processes ran. */
struct sonde_host_state {
    uint64_t realtime_ns; /* of its last checkpoint, by its own clock */
    uint64_t interval;    /* seconds between checkpoints */
    double age;           /* seconds since then, by the reader's clock */
    bool lost;            /* no further checkpoint is to be expected */
};

/* One process's record, in memory. Its magic and version are right, `header->size` bytes are there,
 * and its entries tile them exactly. What is inside the entries has not been checked. */
struct sonde_record {
    const struct sonde_rec_header *header;
    const char *file;                          /* where it came from, for messages */
    bool alive;                                /* its process still runs */
    const struct sonde_host_state *checkpoint; /* NULL unless it was copied while its process ran */
};

struct sonde_record_visitor {
    /* Called once for each process. The record is valid during the call only. Returning false,
     * with `error` filled in, ends the reading. */
    bool (*record)(void *context, const struct sonde_record *record, struct sonde_error *error);
    /* Called for a file, or a part of one, that is damaged and was left out. */
    void (*damage)(void *context, const char *message);
    /* If set, it is offered each host file, and returns whether it has dealt with that itself. */
    bool (*host_file)(void *context, const char *path);
    void *context;
};

/* Fails if `run` is missing, is not a run directory, or is of a newer format. */
bool sonde_records_read(const char *run, const struct sonde_record_visitor *visitor,
                        struct sonde_error *error);

static inline size_t sonde_entry_size(const struct sonde_rec_entry *entry)
{
    return (size_t)entry->words * 8;
}

/* The entry after `entry`, or the first one if that is NULL. NULL at the end. */
static inline const struct sonde_rec_entry *sonde_record_next(const struct sonde_record *record,
                                                              const struct sonde_rec_entry *entry)
{
    const char *start = (const char *)record->header;
    const char *next =
        entry ? (const char *)entry + sonde_entry_size(entry) : start + record->header->header_size;
    __builtin_prefetch(next + 1024); /* the processor's own guess stops at the end of a page */
    return next < start + record->header->size ? (const struct sonde_rec_entry *)next : NULL;
}

#endif
