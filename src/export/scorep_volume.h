/* Score-P counts a collective's bytes as if each block went straight to each of its receivers,
 * oneself included. */
#ifndef SONDE_EXPORT_SCOREP_VOLUME_H
#define SONDE_EXPORT_SCOREP_VOLUME_H

#include "analysis/run.h"

enum sonde_fanout {
    SONDE_FANOUT_NONE, /* Score-P's count is sonde's */
    SONDE_FANOUT_BCAST,
    SONDE_FANOUT_REDUCE,
    SONDE_FANOUT_ALLREDUCE,
    SONDE_FANOUT_ALLGATHER,
    SONDE_FANOUT_SCAN,
    SONDE_FANOUT_EXSCAN,
};

struct sonde_volume {
    uint64_t sent, received;
};

/* The caller's place in the communicator. */
struct sonde_company {
    uint64_t rank;
    uint64_t peers; /* the size of its group, or of the remote one */
    bool is_inter;
};

enum sonde_fanout sonde_fanout_of(const struct sonde_function *function);

/* From sonde's count to Score-P's. The result is linear in `own`. */
struct sonde_volume sonde_scorep_volume(enum sonde_fanout fanout, struct sonde_company company,
                                        struct sonde_volume own);

#endif
