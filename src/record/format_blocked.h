/* What a thread that is blocked in MPI waits for. Ranks are those of the communicator.
 *
 * A blocking call stores its arguments as they are, before it starts. All else costs too much for
 * that, and is written only once a call has lasted: see struct sonde_rec_stall. */
#ifndef SONDE_RECORD_FORMAT_BLOCKED_H
#define SONDE_RECORD_FORMAT_BLOCKED_H

#include "record/format.h"

enum {
    SONDE_REC_HANDLE = 120,
    SONDE_REC_STALL,
};

/* Lies over the first `reserved` words of struct sonde_rec_thread. */
struct __attribute__((may_alias)) sonde_rec_awaited {
    /* The REGION node of the last call that stored `comm`, and what it has of the next four. */
    uint32_t node;
    uint32_t watch_node; /* of the last call that stored `watch` */
    uint64_t comm;       /* the handle of a communicator or window */
    int32_t dest, tag, source, source_tag;
    uint32_t sampled_node; /* of the last sample, which was taken at `sampled_ticks` */
    uint32_t reserved;
    uint64_t sampled_ticks;
    uint64_t watch, stall; /* addresses, which mean nothing to a reader */
};

_Static_assert(sizeof(struct sonde_rec_awaited) <= sizeof((struct sonde_rec_thread *)0)->reserved,
               "it must fit into a thread's entry");

static inline struct sonde_rec_awaited *sonde_rec_awaited(const struct sonde_rec_thread *thread)
{
    return (struct sonde_rec_awaited *)thread->reserved;
}

/* From here on, `handle` stands for the communicator `comm`. An entry with `comm` 0 marks the limit
 * on these entries: after it, only the handle of MPI_COMM_WORLD is sure to keep its meaning. */
struct sonde_rec_handle {
    struct sonde_rec_entry entry;
    uint32_t comm;
    uint64_t handle;
    int32_t any_source; /* MPI_ANY_SOURCE; any other rank below 0 is MPI_PROC_NULL */
    uint32_t reserved;
};

enum sonde_action {
    SONDE_ACTION_UNKNOWN, /* a request for I/O, for one-sided access or of the program's own */
    SONDE_ACTION_SEND,
    SONDE_ACTION_RECEIVE,
    SONDE_ACTION_COLLECTIVE,
    SONDE_ACTION_COUNT
};

struct sonde_rec_operation {
    uint32_t comm;
    int32_t rank; /* below 0 for any source */
    int32_t tag;  /* below 0 for any tag */
    uint8_t action;
    uint8_t
        awaited; /* else it is a receive that has been posted, and that the call does not name */
    uint8_t reserved[2];
};

enum sonde_stall_flag {
    SONDE_STALL_POLLS = 1 << 0,      /* a series of polls, during which nothing has completed */
    SONDE_STALL_WORKS = 1 << 1,      /* the thread computes between those polls */
    SONDE_STALL_PARTIAL = 1 << 2,    /* not all operations had room */
    SONDE_STALL_CONCURRENT = 1 << 3, /* other threads may call MPI meanwhile */
};

enum {
    SONDE_STALL_ROOM = 256
};

/* A thread's latest long wait, updated in place. It describes the call in progress if that has the
 * same `node` and began at `since`, and a series of polls for as long as `seen` is recent. */
struct sonde_rec_stall {
    struct sonde_rec_entry entry;
    uint32_t thread;
    uint32_t node;
    uint32_t flags; /* enum sonde_stall_flag */
    uint64_t since, seen;
    uint64_t transfers, calls, cpu_ns; /* the thread's totals at `seen`, in a series of polls */
    uint32_t count;
    uint32_t reserved;
    struct sonde_rec_operation operations[SONDE_STALL_ROOM];
};

#endif
