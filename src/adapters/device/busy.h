/* Measures the union of spans of time that come in any order, in bounded memory. */
#ifndef SONDE_ADAPTERS_DEVICE_BUSY_H
#define SONDE_ADAPTERS_DEVICE_BUSY_H

#include <stddef.h>
#include <stdint.h>

struct sonde_busy_span {
    uint64_t start, end;
};

/* Set `spans` and `capacity` (at least 2), and zero the rest.
 *
 * The latest disjoint spans are kept in order, around a gap at the place of the last change: each
 * stream's work comes in order, so the next change is seldom far away. */
struct sonde_busy {
    struct sonde_busy_span *spans;
    size_t capacity;
    size_t before, after; /* spans at the array's start, and at its end */
    uint64_t first;       /* the earliest start of those that have been forgotten */
    uint64_t horizon;     /* and their latest end */
    uint64_t forgotten;   /* their length */
    uint64_t total;
    uint64_t unsure; /* of the total: came from before the horizon, and was taken to be new */
};

void sonde_busy_add(struct sonde_busy *busy, uint64_t start, uint64_t end);

#endif
