/* What the views of waits.h share: the waits, and their sums over ranks. */
#ifndef SONDE_VIEWS_WAIT_ROWS_H
#define SONDE_VIEWS_WAIT_ROWS_H

#include "analysis/waits/waits.h"
#include "views/view.h"
#include "views/wait_shares.h"

/* From the trace if there is one, else estimated. `omitted` is as in a query. `waits` is to be
 * freed whatever the result. */
bool sonde_find_waits(const struct sonde_request *request, unsigned omitted,
                      struct sonde_waits *waits, struct sonde_error *error);

/* The rows of the waits view. */
struct sonde_wait_rows {
    bool ignore_trace;
    struct sonde_waits waits;
    struct sonde_shares sites;
    struct sonde_shares *causes; /* for each site, with activities' keys */
};

/* `rows` is zeroed at first but for `ignore_trace`, and is to be freed whatever the result. */
bool sonde_wait_rows_collect(const struct sonde_request *request, struct sonde_wait_rows *rows,
                             struct sonde_error *error);
void sonde_wait_rows_free(struct sonde_wait_rows *rows);

/* The one cause to name; NULL if there is none. It is the largest, unless that is time which no
 * sample places and sampled work of the same rank has a third as much: on a crowded machine, time
 * without a core would otherwise hide the work that it interrupted. */
const struct sonde_share *sonde_main_cause(const struct sonde_shares *causes);

struct sonde_wait_site sonde_site_of(const struct sonde_share *share);
struct sonde_activity sonde_activity_of(const struct sonde_share *share);

struct sonde_pattern_words {
    const char *name, *phrase;
};

extern const struct sonde_pattern_words sonde_patterns[SONDE_PATTERN_COUNT];

#endif
