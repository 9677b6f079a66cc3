/* The state of an export to Cube, shared by its parts. Private to this folder.
 *
 *     archive.c    the container, and the files of values
 *     values.c     metrics and their values
 *     bytes.c      Score-P's metrics of bytes
 *     anchor.c     the definitions of metrics and of the call tree
 *     regions.c    what Score-P calls each sort of function
 *     system.c     locations and topologies
 *
 * A cnode's id is its path's, and a region's its function's. Number 0 of both is the program. */
#ifndef SONDE_EXPORT_CUBEX_CUBE_H
#define SONDE_EXPORT_CUBEX_CUBE_H

#include "analysis/annotations.h"
#include "analysis/counters.h"
#include "analysis/devices.h"
#include "analysis/store.h"

#include <stdio.h>

/* The metrics of counters follow these. */
enum sonde_cube_metric_id {
    SONDE_CUBE_VISITS,
    SONDE_CUBE_TIME,
    SONDE_CUBE_MIN_TIME,
    SONDE_CUBE_MAX_TIME,
    SONDE_CUBE_SENT,
    SONDE_CUBE_RECEIVED,
    SONDE_CUBE_PUT,
    SONDE_CUBE_GET,
    SONDE_CUBE_WRITTEN,
    SONDE_CUBE_READ,
    SONDE_CUBE_HITS,
    SONDE_CUBE_FIXED_METRICS
};

enum sonde_cube_type {
    SONDE_CUBE_UINT64,
    SONDE_CUBE_DOUBLE,
    SONDE_CUBE_MINDOUBLE,
    SONDE_CUBE_MAXDOUBLE,
};

struct sonde_cube_cell {
    uint32_t path, location;
    double value; /* exact for whole numbers up to 2^53 */
};

struct sonde_cube_metric {
    const char *name, *title, *unit, *about;
    enum sonde_cube_type type;
    bool inclusive;
    struct sonde_cube_cell *cells; /* in no order; an absent one is 0, and equal ones add up */
    size_t cell_count;
};

/* Zeroed for a function that is no work of a device. */
struct sonde_cube_work {
    enum sonde_device_model model;
    enum sonde_work_type type;
};

struct sonde_cube {
    struct sonde_run *run;
    struct sonde_counters *counters;
    struct sonde_topologies topologies;
    struct sonde_devices devices;
    struct sonde_cube_work *works; /* by function */
    struct sonde_pool pool;

    /* Only those with cells are written, numbered without gaps. */
    struct sonde_cube_metric *metrics;
    size_t metric_count;
    struct sonde_map cells; /* 1 + the index of each cell of the rank being read */

    uint32_t *preorder; /* the paths, each before its subtree, and siblings by id */

    /* A rank has a location for each thread, then one for its devices if the run has any. */
    const struct sonde_rank **ranks; /* by host, then number */
    uint32_t *first_location;        /* by index among the run's ranks */
    uint32_t location_count;
    bool has_devices;
};

static inline uint32_t sonde_cube_location(const struct sonde_cube *cube,
                                           const struct sonde_rank *rank, uint32_t thread)
{
    return cube->first_location[rank - cube->run->ranks] + thread;
}

/* values.c */
bool sonde_cube_read_values(struct sonde_cube *cube, struct sonde_error *error);
/* Folds `value` into one cell, as the metric's type says. */
void sonde_cube_add(struct sonde_cube *cube, size_t metric, struct sonde_cube_cell cell);

/* bytes.c */
void sonde_cube_add_bytes(struct sonde_cube *cube, const struct sonde_rank_data *data);

/* anchor.c */
void sonde_cube_write_anchor(const struct sonde_cube *cube, FILE *out);
/* Writes any bytes, or NULL, as XML's text between two pieces of markup. */
void sonde_cube_text(FILE *out, const char *before, const char *text, const char *after);

/* regions.c */
const char *sonde_cube_paradigm(const struct sonde_function *function, struct sonde_cube_work work);
const char *sonde_cube_role(const struct sonde_function *function, struct sonde_cube_work work);

/* system.c */
void sonde_cube_number_locations(struct sonde_cube *cube);
void sonde_cube_write_system(const struct sonde_cube *cube, FILE *out);

#endif
