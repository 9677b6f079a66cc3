/* The entries that describe UCX's endpoints, and the names of its counters. See format.h for the
 * rules of all entries, and docs/ucx.md for what they mean to a user. */
#ifndef SONDE_RECORD_FORMAT_UCX_H
#define SONDE_RECORD_FORMAT_UCX_H

#include "record/format.h"

#define SONDE_REC_UCX_WORKER ((enum sonde_rec_type)SONDE_REC_UCX_TYPES)
#define SONDE_REC_UCX_DESCRIPTION ((enum sonde_rec_type)(SONDE_REC_UCX_TYPES + 1))
#define SONDE_REC_UCX_ENDPOINTS ((enum sonde_rec_type)(SONDE_REC_UCX_TYPES + 2))

#define SONDE_UCX_SOURCE "ucx"

/* Properties. The first is there if UCX was to be measured, and says how many counters at most; 0
 * is for all. The second is there if the process used UCX, whether or not it could be measured. */
#define SONDE_UCX_LIMIT_PROPERTY "ucx.limit"
#define SONDE_UCX_VERSION_PROPERTY "ucx.version"

/* The counters of each transport and device, in the order in which a limit keeps them. */
enum sonde_ucx_counter {
    SONDE_UCX_BYTES_SHORT,
    SONDE_UCX_BYTES_BCOPY,
    SONDE_UCX_BYTES_ZCOPY,
    SONDE_UCX_AM,
    SONDE_UCX_PUT,
    SONDE_UCX_GET,
    SONDE_UCX_ATOMIC,
    SONDE_UCX_TAG,
    SONDE_UCX_RX_AM,
    SONDE_UCX_RX_AM_BYTES,
    SONDE_UCX_COUNTERS
};

static inline const char *sonde_ucx_counter_name(enum sonde_ucx_counter counter)
{
    static const char *const names[SONDE_UCX_COUNTERS] = {
        "bytes_short", "bytes_bcopy", "bytes_zcopy", "am",    "put",
        "get",         "atomic",      "tag",         "rx_am", "rx_am_bytes"};
    return names[counter];
}

/* A UCP worker of this process. */
struct sonde_rec_ucx_worker {
    struct sonde_rec_entry entry;
    uint32_t reserved;
    uint64_t uid; /* as in its address, so that other processes' endpoints can name it */
};

/* What ucp_ep_print_info says of an endpoint, less the peer's name; empty for a connection through
 * a socket address. Each text is stored once. */
struct sonde_rec_ucx_description {
    struct sonde_rec_entry entry;
    uint32_t id;
    char text[];
};

/* The endpoints, open or closed, that have one peer and one description. An endpoint moves to
 * another entry when its description changes. */
struct sonde_rec_ucx_endpoints {
    struct sonde_rec_entry entry;
    uint32_t description;
    uint64_t peer; /* a worker's uid; 0 for a connection that was made through a socket address */
    uint64_t count;
};

#endif
