/* The entries of a record that describe communication. */
#ifndef SONDE_RECORD_FORMAT_COMM_H
#define SONDE_RECORD_FORMAT_COMM_H

#include "record/format.h"

/* How a communicator came to be, which says how to recognise it in other processes' records. No
 * message is exchanged for this. Two entries are one communicator when their origin, `sequence` and
 * `tag` agree, and so does what is named here. */
enum sonde_comm_origin {
    SONDE_COMM_WORLD = 1,    /* the world */
    SONDE_COMM_SELF,         /* the process */
    SONDE_COMM_DERIVED,      /* the parent; made by a call that is collective over it */
    SONDE_COMM_GROUPED,      /* the world; made from its members alone, which `tag` digests */
    SONDE_COMM_SPAWN,        /* like DERIVED; the other side is a spawned world's SPAWN_PARENT */
    SONDE_COMM_SPAWN_PARENT, /* the world */
    SONDE_COMM_OVERFLOW,     /* the size; stands for all those past the limit, and has no ranks */
};

struct sonde_rec_dimension {
    int32_t size, periodic, coordinate;
};

struct sonde_rec_comm {
    struct sonde_rec_entry entry;
    uint32_t id;
    uint32_t origin; /* enum sonde_comm_origin */
    uint32_t parent; /* a communicator, or 0 */
    uint64_t sequence;
    uint64_t tag;
    uint64_t created; /* ticks */
    uint32_t creator; /* the region of the function that made it, or 0 */
    int32_t size;
    int32_t remote_size;      /* 0 unless it is an intercommunicator */
    int32_t rank;             /* this process's, in the local group */
    int32_t leader;           /* the world rank of the local group's rank 0; -1 in another world */
    uint32_t dimension_count; /* 0 unless it is Cartesian */
    struct sonde_rec_dimension dimensions[];
};

/* The name that the program gave a communicator. The last one counts. */
struct sonde_rec_comm_name {
    struct sonde_rec_entry entry;
    uint32_t comm;
    char name[];
};

/* Size bins are 0, 1, 2, 3, 4, 5-7, 8, 9-15, 16, 17-31 and so on. A power of two has a bin to
 * itself, so that bins which end just before one and bins which end on one can both be formed.
 * Bin 2 would lie between 1 and 2, and is never used. */
static inline unsigned sonde_size_bin(uint64_t size)
{
    if (!size)
        return 0;
    return 2 * (63 - (unsigned)__builtin_clzll(size)) + 1 + ((size & (size - 1)) != 0);
}

enum {
    SONDE_LAST_SIZE_BIN = 128
};

static inline uint64_t sonde_size_bin_min(unsigned bin)
{
    return bin ? (UINT64_C(1) << ((bin - 1) / 2)) + (bin % 2 == 0) : 0;
}

static inline uint64_t sonde_size_bin_max(unsigned bin)
{
    return bin == SONDE_LAST_SIZE_BIN ? UINT64_MAX
           : bin % 2 || !bin          ? sonde_size_bin_min(bin)
                                      : sonde_size_bin_min(bin + 1) - 1;
}

/* The key of a TRANSFERS tally. */
union sonde_transfer_key {
    uint64_t word;
    struct {
        uint32_t comm; /* of the call, or of its window or file; 0 if unknown */
        uint8_t size_bin;
        uint8_t volume_bin;
        uint8_t flags; /* enum sonde_transfer_flag */
        uint8_t reserved;
    };
};

enum sonde_transfer_flag {
    SONDE_TRANSFER_NO_DATA = 1 << 0,        /* a barrier, probe or fence: it has no size */
    SONDE_TRANSFER_INBOUND = 1 << 1,        /* a receive, get or read */
    SONDE_TRANSFER_OVER_THRESHOLD = 1 << 2, /* the size is at least the option size-threshold */
    SONDE_TRANSFER_ON_DEVICE = 1 << 3,      /* a buffer of the call is in a device's memory */
};

/* The successful operations of one REGION node, by communicator and size. A non-blocking receive
 * is added when it completes, since only then is its size known; MPI_Startall adds one for each
 * request and shares its time among them.
 *
 * The size is that of the message: what a send takes or a receive delivers; in a Sendrecv, what is
 * sent; in a collective, the caller's own block; in Alltoallv, Alltoallw and Reduce_scatter, all
 * that it sends. The volume differs from the size only in Sendrecv (both directions together) and
 * in the Alltoall family (all that arrives). */
struct sonde_rec_transfers {
    struct sonde_rec_tally tally;
    uint64_t count;
    uint64_t ticks;
    uint64_t size; /* sums */
    uint64_t volume;
    uint64_t inverted_min_size;
    uint64_t max_size;
};

/* The part of a Wait, Test or Start node's time that went to one class of request; the key is the
 * enum sonde_class. A call that serves several classes shares its time by their requests. The rest
 * of the node's time was spent in calls that completed nothing. */
struct sonde_rec_completions {
    struct sonde_rec_tally tally;
    uint64_t requests;
    uint64_t ticks;
};

enum sonde_peer_kind {
    SONDE_PEER_P2P,     /* messages sent to the peer */
    SONDE_PEER_RMA_PUT, /* data moved to the peer */
    SONDE_PEER_RMA_GET, /* data moved from the peer */
    SONDE_PEER_SHMEM_PUT,
    SONDE_PEER_SHMEM_GET,
};

/* The key of a PEER tally. */
union sonde_peer_key {
    uint64_t word;
    struct {
        int32_t rank;
        /* 0: `rank` is a rank of this process's world. Otherwise the peer lives in another world,
         * and `rank` is its rank in this communicator (in the remote group, if there is one). */
        uint32_t comm : 28;
        uint32_t kind : 4; /* enum sonde_peer_kind */
    };
};

/* Traffic with one peer, counted by the side that starts it. The node is 0. */
struct sonde_rec_peer {
    struct sonde_rec_tally tally;
    uint64_t messages;
    uint64_t bytes;
};

/* With --sync-time: the part of a blocking collective's time that went to the barrier before it,
 * and the extremes of the remainder, the transfer. */
struct sonde_rec_sync {
    struct sonde_rec_tally tally;
    uint64_t wait_ticks;
    uint64_t inverted_min_transfer;
    uint64_t max_transfer;
};

#endif
