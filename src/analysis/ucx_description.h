/* Reads the text that UCX prints about an endpoint, in the older form with a line for each kind of
 * send and in the newer one with tables. Whatever is not understood stays unknown. */
#ifndef SONDE_ANALYSIS_UCX_DESCRIPTION_H
#define SONDE_ANALYSIS_UCX_DESCRIPTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SONDE_UCX_MAX_LANES = 64,
    SONDE_UCX_MAX_WORD = 64
};

#define SONDE_UCX_NO_THRESHOLD UINT64_MAX

/* The kinds of tagged send, for which UCX chooses protocols separately. */
enum sonde_ucx_send {
    SONDE_UCX_SEND_PLAIN,
    SONDE_UCX_SEND_FAST,  /* the caller waits for it to complete */
    SONDE_UCX_SEND_MULTI, /* one of many in flight */
    SONDE_UCX_SENDS
};

struct sonde_ucx_lane {
    char transport[SONDE_UCX_MAX_WORD], device[SONDE_UCX_MAX_WORD];
    char roles[SONDE_UCX_MAX_WORD]; /* UCX's words, such as "am rma_bw#0" */
};

struct sonde_ucx_description {
    struct sonde_ucx_lane lanes[SONDE_UCX_MAX_LANES];
    size_t lane_count;
    /* The smallest message from host memory that goes by rendezvous, or SONDE_UCX_NO_THRESHOLD. */
    uint64_t rendezvous[SONDE_UCX_SENDS];
};

void sonde_ucx_description_parse(struct sonde_ucx_description *description, const char *text);

/* The first lane with this role, or NULL. */
const struct sonde_ucx_lane *sonde_ucx_lane_for(const struct sonde_ucx_description *description,
                                                const char *role);

#endif
