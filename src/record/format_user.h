/* The entries of a program's own annotations. See format.h for the rules of all entries.
 *
 * Regions and parameters are nodes of the call tree. Metrics are counters (format_counter.h) whose
 * source is SONDE_USER_SOURCE; a trace has a VALUE event for each value, with the counter's id in
 * `comm` and the bits of a double in `tag`. Metadata are properties. */
#ifndef SONDE_RECORD_FORMAT_USER_H
#define SONDE_RECORD_FORMAT_USER_H

#include "record/format.h"

#define SONDE_USER_SOURCE "user"
#define SONDE_METADATA_PREFIX "user."

/* Beside those of enum sonde_process_flag: the process has used annotations or an accelerator, and
 * is kept however briefly it lived. */
#define SONDE_PROCESS_WORTH_KEEPING (1U << 16)

#define SONDE_REC_TOPOLOGY ((enum sonde_rec_type)SONDE_REC_USER_TYPES)
#define SONDE_REC_POSITION ((enum sonde_rec_type)(SONDE_REC_USER_TYPES + 1))

enum {
    SONDE_MAX_AXES = 8,
    SONDE_AXIS_NAME_SIZE = 64
};

struct sonde_rec_axis {
    uint32_t size; /* at least 1 */
    uint32_t periodic;
    char name[SONDE_AXIS_NAME_SIZE]; /* ends with NUL */
};

/* A Cartesian grid. */
struct sonde_rec_topology {
    struct sonde_rec_entry entry;
    uint32_t id;
    uint32_t axis_count; /* from 1 to SONDE_MAX_AXES */
    uint32_t reserved;
    struct sonde_rec_axis axes[SONDE_MAX_AXES];
    char name[];
};

/* Where a thread is in a grid. It is updated in place. */
struct sonde_rec_position {
    struct sonde_rec_entry entry;
    uint32_t topology;
    uint32_t thread;
    uint32_t coordinates[SONDE_MAX_AXES]; /* each below its axis's size */
};

#endif
