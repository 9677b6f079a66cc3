/* Follows a record's call path into the run's tree, and decides which of its frames get a node.
 * Private to the analysis. */
#ifndef SONDE_ANALYSIS_POSITION_H
#define SONDE_ANALYSIS_POSITION_H

#include "analysis/frames.h"
#include "analysis/run.h"

/* Why a record's node has no node of its own: the library whose hidden frames end in it. */
struct sonde_hiding {
    uint32_t module;
    enum sonde_frame_role role; /* SONDE_FRAME_SHOWN if it has one */
};

/* How far a path has come. */
struct sonde_path_position {
    uint32_t node;
    struct sonde_hiding hiding;
    uint32_t walked; /* the chain of all frames since the last region, hidden ones included */
    uint32_t own;    /* that region's own frames, for as long as `walked` follows them */
};

/* Adds the nodes that the entry needs. `ref` is the entry's, in the run's terms. */
struct sonde_path_position sonde_position_after(struct sonde_run *run,
                                                struct sonde_path_position at,
                                                const struct sonde_rec_node *entry, uint32_t ref);

#endif
