/* What is recorded of files. Calls of the C library are regions of SONDE_KIND_IO, whose writes are
 * `bytes_sent` and whose reads are `bytes_received`. The tallies here have no node. */
#ifndef SONDE_RECORD_FORMAT_IO_H
#define SONDE_RECORD_FORMAT_IO_H

#include "record/format.h"

/* A record has this PROPERTY if its I/O was measured. */
#define SONDE_IO_PROPERTY "io"

enum {
    SONDE_REC_FILE = SONDE_REC_IO_TYPES,
    SONDE_REC_FILE_SYSTEM,
    SONDE_REC_FILE_DATA = 184,
    SONDE_REC_FILE_CALLS,
};

enum sonde_file_kind {
    SONDE_FILE_NAMED,
    SONDE_FILE_OTHER, /* all files beyond the limit */
    SONDE_FILE_NONE,  /* calls whose name led to no file: failures, directories */
};

struct sonde_rec_file {
    struct sonde_rec_entry entry;
    uint32_t id;
    uint8_t kind; /* enum sonde_file_kind */
    char path[];  /* absolute, and of any bytes; "other" or "no file" unless it is NAMED */
};

/* Where a file lies. One that was never opened has none. */
struct sonde_rec_file_system {
    struct sonde_rec_entry entry;
    uint32_t file;
    uint32_t block_size;
    uint32_t stripe_size, stripe_count; /* on Lustre; else 0 */
    char text[];                        /* the type, NUL, the mount point, NUL */
};

enum sonde_io_interface {
    SONDE_IO_POSIX,
    SONDE_IO_STDIO,
    SONDE_IO_MPI,
    SONDE_IO_INTERFACES
};

enum sonde_io_operation {
    SONDE_IO_READ,
    SONDE_IO_WRITE,
    SONDE_IO_DIRECTIONS, /* those two are in FILE_DATA, and the rest in FILE_CALLS */

    /* The time of these three counts as time spent on data; that of the rest is on metadata. */
    SONDE_IO_FLUSH = SONDE_IO_DIRECTIONS, /* of a stream */
    SONDE_IO_SYNC,
    SONDE_IO_AWAIT, /* starts or awaits an asynchronous transfer, or ends a split one */

    SONDE_IO_OPEN,
    SONDE_IO_CLOSE,
    SONDE_IO_DUPLICATE, /* dup and fdopen */
    SONDE_IO_SEEK,
    SONDE_IO_STAT,
    SONDE_IO_RESIZE,
    SONDE_IO_RENAME, /* on the old name */
    SONDE_IO_REMOVE,
    SONDE_IO_VIEW, /* MPI_File_set_view */
    SONDE_IO_OTHER,
    SONDE_IO_OPERATIONS
};

/* How a transfer is made. An OPEN of MPI-IO on more than one rank is COLLECTIVE. */
enum sonde_io_manner {
    SONDE_IO_INDEPENDENT,
    SONDE_IO_COLLECTIVE,
    SONDE_IO_SPLIT,
    SONDE_IO_NONBLOCKING, /* also aio, and nonblocking collectives */
    SONDE_IO_MANNERS
};

enum sonde_io_flag {
    SONDE_IO_BENEATH_MPI = 1 << 0, /* the MPI library's call on a file of MPI-IO */
    SONDE_IO_OUTSIDE = 1 << 1,     /* not between MPI_Init and MPI_Finalize */
};

/* The key of both tallies. */
union sonde_io_key {
    uint64_t word;
    struct {
        uint32_t file;
        uint8_t operation; /* enum sonde_io_operation */
        uint8_t interface; /* enum sonde_io_interface */
        uint8_t manner;    /* enum sonde_io_manner */
        uint8_t flags;     /* enum sonde_io_flag */
    };
};

enum {
    SONDE_IO_BINS = 10,
    SONDE_IO_COMMON_SIZES = 4
};

/* The largest size in a bin. These are Darshan's. */
static inline uint64_t sonde_io_bin_limit(unsigned bin)
{
    static const uint64_t limits[SONDE_IO_BINS] = {100,     1 << 10,   10 << 10, 100 << 10,
                                                   1 << 20, 4 << 20,   10 << 20, 100 << 20,
                                                   1 << 30, UINT64_MAX};
    return limits[bin];
}

struct sonde_io_size {
    uint64_t bytes, count;
};

/* Reads or writes; one that failed moved 0 bytes. A transfer is sequential if it starts at or after
 * the end of the last in its direction through the same handle (at first 0), and consecutive if it
 * starts right there. One at a shared file pointer of MPI's, whose offset is unknown, is both. */
struct sonde_rec_file_data {
    struct sonde_rec_tally tally;
    uint64_t bytes;
    uint64_t ticks;
    uint64_t first_start, last_end; /* by the clock */
    uint64_t max_ticks, max_ticks_bytes;
    uint64_t extent;            /* the offset after the highest byte */
    uint64_t backward, forward; /* transfers that were not sequential; and not consecutive only */
    uint64_t switches;          /* those that followed one in the other direction */
    uint64_t unaligned;         /* those whose offset is no multiple of the block size */
    uint64_t bins[SONDE_IO_BINS];
    /* Sizes that came early and came again, with counts that may lack some early uses. */
    struct sonde_io_size common[SONDE_IO_COMMON_SIZES];
};

/* Any other operation. */
struct sonde_rec_file_calls {
    struct sonde_rec_tally tally;
    uint64_t count;
    uint64_t ticks;
    uint64_t first_start, last_end;
};

/* In a trace, each call that these tallies count has a SONDE_EVENT_FILE, failed ones too:
 *   comm             the file
 *   id               the handle: a number that the process gives anew to each descriptor and each
 *                    open file of MPI; a stream has its descriptor's. 0 for a call on a name.
 *                    A handle that was inherited, or opened in a pause, has no OPEN.
 *   peer             the upper half of the key; see sonde_io_event_key
 *   tag              the offset of a transfer, or after a SEEK; -1 where unknown.
 *                    In a DUPLICATE, the handle of the original
 *   sent, received   the bytes written, and read
 *   count            in an OPEN and a DUPLICATE, enum sonde_io_access */
enum sonde_io_access {
    SONDE_IO_MAY_READ = 1 << 0,
    SONDE_IO_MAY_WRITE = 1 << 1,
    SONDE_IO_APPENDS = 1 << 2,
};

static inline union sonde_io_key sonde_io_event_key(uint32_t comm, int32_t peer)
{
    return (union sonde_io_key){(uint64_t)(uint32_t)peer << 32 | comm};
}

#endif
