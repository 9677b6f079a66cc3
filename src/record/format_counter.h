/* The entries that hold counters. See format.h for the rules of all entries, and docs/counters.md
 * for what the numbers mean to a user. */
#ifndef SONDE_RECORD_FORMAT_COUNTER_H
#define SONDE_RECORD_FORMAT_COUNTER_H

#include "record/format.h"

#define SONDE_REC_COUNTER ((enum sonde_rec_type)SONDE_REC_COUNTER_TYPES)
#define SONDE_REC_SERIES ((enum sonde_rec_type)(SONDE_REC_COUNTER_TYPES + 1))
#define SONDE_REC_CHARGE ((enum sonde_rec_type)152)

/* The files of a run through which a host's processes choose who reads its counters. They mean
 * nothing once the job has ended. */
#define SONDE_BOARD_PREFIX ".counters."

/* Whose doing a counter counts. */
enum sonde_counter_scope {
    SONDE_SCOPE_PROCESS,
    SONDE_SCOPE_THREAD, /* it is also charged to threads and call paths */
    SONDE_SCOPE_HOST,   /* one process of the host reads it at a time */
};

enum sonde_counter_flag {
    SONDE_COUNTER_GAUGE = 1 << 0,   /* a level, such as resident memory; otherwise it accumulates */
    SONDE_COUNTER_REAL = 1 << 1,    /* its raw values are `real`, and not `integer` */
    SONDE_COUNTER_TROUBLE = 1 << 2, /* errors, drops or pauses: the summary shows any rise */
    SONDE_COUNTER_BUILT_IN = 1 << 3, /* nobody asked for it */
    SONDE_COUNTER_PEAK = 1 << 4, /* a gauge that is itself a highest level: no series, no mean */

    /* These are set while measuring. */
    SONDE_COUNTER_MEASURED = 1 << 8,   /* without this its value is unknown, and not 0 */
    SONDE_COUNTER_FAILED = 1 << 9,     /* likewise with this: a part could not be measured */
    SONDE_COUNTER_SATURATED = 1 << 10, /* it stuck at its limit, so it rose by `value` or more */
    /* A host's counter, read by one of its MPI ranks. Processes outside the MPI job elect a reader
     * of their own, whose values count only where no rank has any. */
    SONDE_COUNTER_OF_RANKS = 1 << 11,
    SONDE_COUNTER_ESTIMATED = 1 << 12, /* it shared the hardware with others, and was scaled */
};

union sonde_counter_raw {
    uint64_t integer;
    double real;
};

/* The texts that follow a counter, in this order. Each ends with NUL; a label may be empty. */
enum sonde_counter_text {
    SONDE_COUNTER_SOURCE,
    SONDE_COUNTER_NAME,
    SONDE_COUNTER_UNIT,
    SONDE_COUNTER_DEVICE,
    SONDE_COUNTER_TRANSPORT,
    SONDE_COUNTER_OBJECT,
    SONDE_COUNTER_TEXTS
};

/* A counter and its state at the last reading, in its unit, without pauses and since the reset. */
struct sonde_rec_counter {
    struct sonde_rec_entry entry;
    uint32_t id;
    uint32_t scope; /* enum sonde_counter_scope */
    uint32_t flags; /* enum sonde_counter_flag */
    double scale;   /* units per raw count */
    double value;   /* the whole rise, or a gauge's last level. Charges may be more recent */

    /* Of a gauge. Its mean is area / span, or `value` while the span is 0. */
    double min, max;
    double area, span;
    char texts[];
};

struct sonde_rec_point {
    uint64_t ticks; /* the process's clock, pauses included */
    double value;   /* the rise so far, or a gauge's level */
};

enum {
    SONDE_SERIES_POINTS = 256,
    SONDE_DEFAULT_SERIES_POINTS = 64 /* in a run that asks for neither counters nor a trace */
};

/* A counter's values over time. When it is full, every other point is dropped, in place: a reader
 * skips each point that is no later than the one before, or whose `ticks` is 0. */
struct sonde_rec_series {
    struct sonde_rec_entry entry;
    uint32_t counter;
    uint64_t count;
    struct sonde_rec_point points[];
};

/* What a counter rose by on one thread, at one node: below it is not included. The key is the
 * counter's id. Node 0 has what belongs to no known path. */
struct sonde_rec_charge {
    struct sonde_rec_tally tally;
    union sonde_counter_raw amount;
};

#endif
