/* The events of a trace, as the runtime is given them and as the reader hands them out.
 *
 * Each thread slot has one stream. Events that describe a call (SEND to TEAM_BARRIER) have no time
 * of their own: they come last within the call's ENTER and LEAVE, once it has succeeded. Where one
 * stands directly inside no MPI call, its call was not recorded (a pause, a reset, a group that is
 * off): it is there only to keep matching in step, and nothing may be shown of it.
 *
 * Nodes and communicators are the record's own ids. Ranks are within the communicator (its remote
 * group, if it has one). Nothing is traced for MPI_PROC_NULL. */
#ifndef SONDE_RECORD_EVENTS_H
#define SONDE_RECORD_EVENTS_H

#include <stdint.h>

enum sonde_event_type {
    SONDE_EVENT_ENTER = 1, /* node */
    SONDE_EVENT_LEAVE,     /* node; of the innermost open ENTER */
    SONDE_EVENT_POLLS,     /* node, count, duration: calls in a row that completed nothing */
    SONDE_EVENT_SAMPLE,    /* node */
    SONDE_EVENT_FLUSH,     /* duration: the thread was writing out its buffer */
    SONDE_EVENT_PAUSE,     /* of the whole process */
    SONDE_EVENT_RESUME,    /* the first has no PAUSE if the process started paused */

    /* `id` is 0 in a blocking call. Otherwise it names a request within the process, anew for each
     * start of a persistent one, and another thread's stream may have the event that ends it. */
    SONDE_EVENT_SEND,       /* id, comm, peer, tag, sent */
    SONDE_EVENT_POST,       /* id, comm, peer, tag: a receive or matched probe takes its turn */
    SONDE_EVENT_RECEIVE,    /* id, comm, peer, tag, received: the true source and tag */
    SONDE_EVENT_COLLECTIVE, /* id, comm, peer (the root), sent, received */
    SONDE_EVENT_RMA,        /* id, comm, peer, tag (the window), sent, received */
    SONDE_EVENT_DONE,       /* id: ends a SEND, COLLECTIVE or RMA; both parts of an Isendrecv have
                               an id, and an end, of their own */
    SONDE_EVENT_CANCELLED,  /* id: ends any request without effect */
    SONDE_EVENT_ABANDONED,  /* id: freed or failed, so its effect is not known */
    /* comm, peer, tag (the window, numbered from 0 on its communicator). The call's name says what
     * it is: making or freeing the window, a fence, a lock, a flush and so on. The peer is the
     * target, or SONDE_ALL_RANKS; Win_post and Win_start have one event for each group member. */
    SONDE_EVENT_RMA_SYNC,
    SONDE_EVENT_TEAM_BARRIER, /* id (the team): each member's Nth one is the same barrier */

    /* `id` names the thread, team or lock within the process. These have a time. */
    SONDE_EVENT_THREAD_CREATE, /* id; in the parent */
    SONDE_EVENT_THREAD_BEGIN,  /* id, which is 0 if sonde did not see it being created */
    SONDE_EVENT_THREAD_END,    /* id */
    SONDE_EVENT_THREAD_JOIN,   /* id; in the thread that waited */
    SONDE_EVENT_TEAM_FORK,     /* id, count (the threads asked for); in the opening thread */
    SONDE_EVENT_TEAM_BEGIN,    /* id, peer (the thread's number), count (the team's size) */
    SONDE_EVENT_TEAM_END,      /* id */
    SONDE_EVENT_TEAM_JOIN,     /* id; in the opening thread */

    /* These describe a call. The named header says what their fields mean. */
    SONDE_EVENT_FILE,   /* id, comm, peer, tag, sent, received, count: format_io.h */
    SONDE_EVENT_MEMORY, /* id, peer, sent, received: format_memory.h */
    SONDE_EVENT_LAUNCH, /* id, comm: work for a device is queued; format_device.h */

    /* node, id, comm, peer, tag, sent, count: work that a device has done. It has no time in the
     * stream, and may stand anywhere in any stream of the process; format_device.h */
    SONDE_EVENT_DEVICE_WORK,
    SONDE_EVENT_VALUE, /* node, comm, tag: a value of the program's, with a time; format_user.h */
    SONDE_EVENT_TYPES
};

enum {
    SONDE_ANY_RANK = -1,   /* in a POST */
    SONDE_ANY_TAG = -1,    /* in a POST */
    SONDE_ALL_RANKS = -1,  /* in an RMA_SYNC */
    SONDE_NO_ROOT = -1,    /* a COLLECTIVE without a root */
    SONDE_IS_ROOT = -2,    /* MPI_ROOT, across an intercommunicator */
    SONDE_BESIDE_ROOT = -3 /* MPI_PROC_NULL as the root */
};

/* Fields that a type does not list are 0. */
struct sonde_event {
    enum sonde_event_type type;
    uint32_t node;
    uint64_t ticks; /* never less than in the event before; one without a time repeats that */
    uint64_t duration;
    uint64_t count;
    uint64_t id;
    uint32_t comm;
    int32_t peer;
    int64_t tag;
    uint64_t sent, received;
};

#endif
