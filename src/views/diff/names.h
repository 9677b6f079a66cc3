/* Ids for functions and call paths that hold across runs, and so across rebuilds. */
#ifndef SONDE_VIEWS_DIFF_NAMES_H
#define SONDE_VIEWS_DIFF_NAMES_H

#include "analysis/run.h"
#include "analysis/store.h"

/* A zeroed struct is empty. */
struct sonde_names {
    /* Has only functions, paths, warnings and `complete`, which is what a table needs of a run. A
     * function is as the last run that had it describes it. */
    struct sonde_run run;
    struct sonde_pool pool;

    struct sonde_map function_ids, path_ids; /* the rest is private */
    struct sonde_construct *constructs;
    size_t construct_count;
};

/* The shared ids by a run's own. Free both with free. */
struct sonde_name_ids {
    uint32_t *functions, *paths;
};

struct sonde_name_ids sonde_names_add(struct sonde_names *names, const struct sonde_run *run);

/* Adds a warning, unless it is there already. */
void sonde_names_warn(struct sonde_names *names, const char *format, ...) SONDE_PRINTF(2, 3);

void sonde_names_free(struct sonde_names *names);

#endif
