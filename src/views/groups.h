/* Adds up the profile under keys that a view gives to the nodes of the call tree. */
#ifndef SONDE_VIEWS_GROUPS_H
#define SONDE_VIEWS_GROUPS_H

#include "views/totals.h"

struct sonde_key {
    uint64_t a, b; /* both 0 leaves the node out */
};

/* A node within another of the same key adds its self time and calls, but not its time again. */
struct sonde_groups {
    struct sonde_totals totals; /* set `request` and `by_self`; its rows are the result */
    /* It may get a copy of this struct, so it finds further data through `totals.context`. */
    struct sonde_key (*key)(const struct sonde_groups *groups, uint32_t node);
    const bool *chosen; /* for `key`: by function */
    bool with_devices;  /* also adds device work, which has a time but no self time */
    /* Of the smallest and largest rank, only `most.self` is needed, and only if the keys are
     * functions. That can spare a visit. */
    bool sums_only;

    struct sonde_grouped *nodes; /* the rest is private */
    struct sonde_map parts;
    double *wholes;
};

bool sonde_groups_collect(struct sonde_groups *groups, struct sonde_error *error);
void sonde_groups_free(struct sonde_groups *groups);

/* Lets one visit serve several views. `list` ends with a zeroed element; of the others, set `key`
 * and `with_devices`. With the list as a request's `ahead`, sonde_groups_collect takes over the one
 * that is set alike. Or use the elements themselves, after sonde_totals_finish. Free each, whatever
 * the result. */
bool sonde_groups_collect_ahead(const struct sonde_request *request, struct sonde_groups *list,
                                struct sonde_error *error);

/* The time of all threads in the rank or thread of this row, or without --by in the run. */
double sonde_groups_whole(const struct sonde_groups *groups, const struct sonde_total *row);

/* Text shows only the first rows of each rank or thread unless --top is given. Call this for each
 * row in turn, with a zeroed `shown`. */
struct sonde_shown {
    uint64_t part;
    size_t rows;
};

bool sonde_row_is_shown(const struct sonde_request *request, struct sonde_table *table,
                        const struct sonde_total *row, struct sonde_shown *shown);

/* The self time, its share, its spread over the ranks and the whole time; and their cells. */
void sonde_self_columns(const struct sonde_request *request, struct sonde_table *table);
void sonde_put_self(const struct sonde_groups *groups, struct sonde_table *table,
                    const struct sonde_total *row);

/* Says below the text what the times are sums of. */
void sonde_note_sums(const struct sonde_groups *groups, struct sonde_table *table);

/* As in the field `kind`. */
const char *sonde_kind_name(const struct sonde_function *function);

#endif
