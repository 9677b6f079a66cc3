#include "analysis/waits/route.h"

#include "analysis/waits/books.h"
#include "base/alloc.h"

#include <stdlib.h>

enum {
    MOST_JUNCTIONS = 1 << 23
};

struct sonde_junction {
    uint32_t stream, from;
    int64_t time;
};

void sonde_route_join(struct sonde_route *route, uint32_t stream, uint32_t from, int64_t time)
{
    if (route->junction_count == MOST_JUNCTIONS) {
        route->is_too_long = true;
        return;
    }
    route->junctions =
        sonde_grow(route->junctions, route->junction_count, sizeof *route->junctions);
    route->junctions[route->junction_count++] = (struct sonde_junction){stream, from, time};
}

static void add_leg(struct sonde_route *route, const struct sonde_ledger *ledger, int64_t start,
                    int64_t end)
{
    if (start >= end)
        return;
    route->legs = sonde_grow(route->legs, route->leg_count, sizeof *route->legs);
    route->legs[route->leg_count++] = (struct sonde_leg){ledger->stream, ledger->rank, start, end};
}

/* The junction that a trail came through was made before those that it leads to, so one sweep
 * backwards finds them all. */
void sonde_route_finish(struct sonde_route *route, const struct sonde_books *books, uint32_t stream,
                        int64_t end)
{
    for (size_t i = route->junction_count; i && !route->is_too_long; i--) {
        const struct sonde_junction *junction = &route->junctions[i - 1];
        if (junction->stream != stream || junction->time > end)
            continue;
        add_leg(route, &books->ledgers[stream], junction->time, end);
        stream = junction->from;
        end = junction->time;
    }
    if (!route->is_too_long)
        add_leg(route, &books->ledgers[stream], books->ledgers[stream].begin, end);
    free(route->junctions);
    route->junctions = NULL;
    route->junction_count = 0;
}
