/* What a source of counters provides, and what it may use.
 *
 * A file sources/NAME.c, where NAME has no underscore, defines
 *     const struct sonde_counter_source sonde_NAME_source
 * and the build finds it. Files sources/NAME_*.c are its helpers. All are linked both into
 * libsonde.so and into the sonde command, which calls `list` and `open` only. So they use nothing
 * but this header and src/base, and load any library with dlopen.
 *
 * In a measured process every hook runs with the guard busy, and need not keep errno. */
#ifndef SONDE_ADAPTERS_COUNTERS_SOURCE_H
#define SONDE_ADAPTERS_COUNTERS_SOURCE_H

#include "base/diag.h"
#include "base/options.h"
#include "record/format_counter.h"
#include "runtime/adapter.h"

/* The texts are copied. Counters whose texts all agree are one counter, across ranks too. */
struct sonde_counter_info {
    const char *source;
    const char *name;
    const char *unit;                        /* "B", "s", "J" and so on; NULL for a plain count */
    const char *device, *transport, *object; /* labels, or NULL */
    enum sonde_counter_scope scope;
    uint32_t flags; /* SONDE_COUNTER_GAUGE, _REAL, _TROUBLE, _BUILT_IN, _PEAK */
    double scale;   /* units per raw count; 0 means 1 */

    /* Of a counter that accumulates. With a `limit`, its largest raw value, it wraps to 0 or else
     * `saturates`. Without one, a fall counts as no rise. */
    uint64_t limit;
    bool saturates;
    bool gives_increments; /* each value is the rise since the last, and not a running total */
};

struct sonde_counter;
struct sonde_counter_reading; /* the occasion of a reading: its time, thread and call path */

enum sonde_open_result {
    SONDE_OPENED,
    /* No such name: the run is refused. `error` may stay empty, and then `list` gives the hint. */
    SONDE_OPEN_UNKNOWN,
    /* This machine lacks or forbids it, and `error` has the bare cause. The core warns once and
     * shows null. */
    SONDE_OPEN_UNAVAILABLE,
};

/* Where `poll` may run. It also runs at each moment, on the thread that caused it. */
enum sonde_poll_place {
    SONDE_POLL_BACKGROUND, /* on a thread of sonde's, which is started for it */
    SONDE_POLL_CALLS,      /* on the program's threads, as they leave a measured call */
    SONDE_POLL_SAMPLES,    /* in the sampler's signal handler, or on that thread if there is one */
};

/* `problem` is NULL, or why the counter cannot be measured here. */
typedef void sonde_offer_visitor(void *context, const char *name, const char *about,
                                 const char *problem);

/* Each function may be NULL. */
struct sonde_counter_source {
    const char *name;
    const char *about;

    /* Names all that `open` accepts, as far as that can be listed. May be slow. */
    void (*list)(sonde_offer_visitor *visit, void *context);

    /* Prepares to measure `name`, and usually defines its counters. It gets NAME from
     * `--counters SOURCE:NAME`; "" from `--counters SOURCE`, which asks for its usual set; and any
     * name that came without a source, unless `needs_prefix`. All calls come before any other hook,
     * at the start of the process; a name may come twice. The other hooks are called only if a name
     * was opened. */
    enum sonde_open_result (*open)(const char *name, struct sonde_error *error);
    bool needs_prefix;

    /* Puts the values of its process-wide and host-wide counters, at intervals and at each moment.
     * Never runs twice at once. A counter with the scope of a thread may be put here too, which
     * then gives its total. */
    void (*poll)(struct sonde_counter_reading *reading);
    enum sonde_poll_place poll_place;
    bool keeps_no_descriptor; /* `poll` uses only those that it opens, and closes again */

    /* Counters of a thread. `thread_open` runs on each new thread, perhaps inside the program's
     * allocator, and returns its state, or NULL to leave it out. `thread_read` puts the values
     * around each timed call, at each moment and at the thread's end; the core charges the rise to
     * the right call path. */
    void *(*thread_open)(void);
    void (*thread_read)(void *state, struct sonde_counter_reading *reading);
    void (*thread_close)(void *state);
    bool reads_in_handler;   /* `thread_read` is async-signal-safe: it is also charged to samples */
    bool reads_from_outside; /* it works on any thread, so others' counts are exact at a moment */

    /* Comes before the moment's poll for PARALLEL_STARTED and RESUME, and otherwise after it. After
     * FINISH nothing more is read. Never runs at the same time as `poll`. */
    void (*moment)(enum sonde_moment moment);

    /* In the child of a fork: drops all state, since `open` may be called afresh. */
    void (*forget)(void);
};

/* Defines a counter, or finds the one with these texts. It may be called at any time, also from a
 * signal handler. NULL if there is no room, and always in the sonde command; every function here
 * accepts that and does nothing. */
SONDE_EXPORT struct sonde_counter *sonde_counter_define(const struct sonde_counter_info *info);

/* Give a raw value, from `poll` or `thread_read`. The first value of a running total is its zero.
 */
SONDE_EXPORT void sonde_counter_put(struct sonde_counter_reading *reading,
                                    struct sonde_counter *counter, uint64_t raw);
SONDE_EXPORT void sonde_counter_put_real(struct sonde_counter_reading *reading,
                                         struct sonde_counter *counter, double raw);

/* Gives a value that was taken earlier, at `ticks` of sonde_counter_ticks. They must come in order.
 * It is charged to no call path. From any hook, but not in a signal handler. */
SONDE_EXPORT void sonde_counter_put_at(struct sonde_counter *counter, uint64_t ticks,
                                       union sonde_counter_raw raw);

/* The counter could not be measured, or not on every thread: warns once, and makes it null. */
SONDE_EXPORT void sonde_counter_fail(struct sonde_counter *counter, const char *cause);

/* Its values were scaled up from a part of the time. Async-signal-safe. */
SONDE_EXPORT void sonde_counter_mark_estimated(struct sonde_counter *counter);

/* Leaves a warning for the reports. */
SONDE_EXPORT void sonde_counters_warn(const char *sentence);

/* Whether this process is the one that reads the host's counters. That passes to another when it
 * ends or pauses, so ask each time. From `open`, `poll` or `moment`. */
SONDE_EXPORT bool sonde_counters_lead_host(void);

/* Has the source's FINISH come early, from an atexit handler that is registered now: before the
 * destructors of whatever it has made so far. From any hook, any number of times. */
SONDE_EXPORT void sonde_counters_finish_at_exit(const struct sonde_counter_source *source);

/* The header of the process's record, which has its rank. NULL in the sonde command. */
SONDE_EXPORT const struct sonde_rec_header *sonde_counters_process(void);

SONDE_EXPORT const struct sonde_options *sonde_counters_options(void);
SONDE_EXPORT uint64_t sonde_counter_ticks(void);

/* A function or object of a library that the process has loaded, in any scope; or NULL. Of an
 * object it is the library's own copy, even where the program has one by a copy relocation. */
SONDE_EXPORT void *sonde_counters_symbol(const char *name);

#endif
