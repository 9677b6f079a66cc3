/* The parts of `sonde score`. */
#ifndef SONDE_CLI_SCORE_H
#define SONDE_CLI_SCORE_H

#include "analysis/score.h"
#include "views/view.h"

/* score_table.c */

struct sonde_score_layout {
    bool regions; /* and not only types */
    bool mangled;
    bool filtered;
    size_t order; /* an index into sonde_score_orders */
    const struct sonde_renderer *renderer;
};

/* Ends with NULL. */
extern const char *const sonde_score_orders[];

/* Prints on standard output. */
void sonde_score_show(const struct sonde_run *run, const struct sonde_score *score,
                      struct sonde_score_layout layout);

/* score_filter.c */

/* A region is excluded if it meets all of these. */
struct sonde_score_criteria {
    bool maximal;          /* then the others do not count */
    double share, bytes;   /* at least, of the largest rank's trace */
    double visits;         /* at least */
    double time_per_visit; /* at most */
    bool usr, com;
};

/* Reads scorep-score's "all" or "NAME=VALUE,...". NULL is the default. */
bool sonde_score_criteria_parse(struct sonde_score_criteria *criteria, const char *text,
                                struct sonde_error *error);

/* The text of a filter, to be freed, that also has the regions which the score's own filter
 * removed. `count` gets the number of regions in it. */
char *sonde_score_filter_text(const struct sonde_score *score,
                              const struct sonde_score_criteria *criteria, size_t *count);

#endif
