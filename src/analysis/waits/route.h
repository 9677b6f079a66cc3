/* The course of the critical path: which thread it is on, from when to when. */
#ifndef SONDE_ANALYSIS_WAITS_ROUTE_H
#define SONDE_ANALYSIS_WAITS_ROUTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sonde_books;

struct sonde_leg {
    uint32_t stream, rank;
    int64_t start, end; /* times of the replay */
};

/* A zeroed struct is an empty one. Free `legs` with free. */
struct sonde_route {
    struct sonde_leg *legs; /* the last first */
    size_t leg_count;
    bool is_too_long; /* the trace has too many waits to remember, so there are no legs */
    struct sonde_junction *junctions; /* private */
    size_t junction_count;
};

/* The trail of `stream` now continues the one that `from` had at `time`. */
void sonde_route_join(struct sonde_route *route, uint32_t stream, uint32_t from, int64_t time);

/* Finds the legs of the trail that `stream` has at `end`. */
void sonde_route_finish(struct sonde_route *route, const struct sonde_books *books, uint32_t stream,
                        int64_t end);

#endif
