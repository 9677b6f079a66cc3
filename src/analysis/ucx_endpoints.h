/* UCX's endpoints, with the ranks at their other ends. */
#ifndef SONDE_ANALYSIS_UCX_ENDPOINTS_H
#define SONDE_ANALYSIS_UCX_ENDPOINTS_H

#include "analysis/rank_list.h"
#include "analysis/run.h"
#include "analysis/store.h"
#include "analysis/ucx_description.h"

enum sonde_ucx_reach {
    SONDE_UCX_OTHER_HOST,
    SONDE_UCX_SAME_HOST,
    SONDE_UCX_SAME_RANK,
    SONDE_UCX_UNKNOWN_PEER, /* it left no record, or was reached through a socket address */
};

/* How UCX set an endpoint up. Equal setups are one object. */
struct sonde_ucx_setup {
    const char *lanes;              /* as in "sysv/memory (am), cma/memory (rma_bw#0)" */
    const char *lane_names;         /* the same without the roles */
    const char *transport, *device; /* of the lane for active messages, or NULL */
    const char *bulk_transport;     /* of the first lane for rendezvous, or NULL */
    uint64_t rendezvous[SONDE_UCX_SENDS];
};

/* The endpoints of one rank that agree in their reach and setup. */
struct sonde_ucx_group {
    const struct sonde_rank *rank;
    enum sonde_ucx_reach reach;
    const struct sonde_ucx_setup *setup;
    uint64_t count;
    struct sonde_rank_list peers;
};

/* A zeroed struct is empty. */
struct sonde_ucx_endpoints {
    struct sonde_ucx_group *groups; /* by rank, reach and lanes */
    size_t count;
    struct sonde_pool pool;
};

/* Visits the run twice. Free the result after a failure too. */
bool sonde_ucx_endpoints_read(struct sonde_ucx_endpoints *endpoints, struct sonde_run *run,
                              struct sonde_error *error);

void sonde_ucx_endpoints_free(struct sonde_ucx_endpoints *endpoints);

#endif
