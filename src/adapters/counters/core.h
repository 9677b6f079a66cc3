/* What the files of the counters' core share. All of it runs with the guard busy. */
#ifndef SONDE_ADAPTERS_COUNTERS_CORE_H
#define SONDE_ADAPTERS_COUNTERS_CORE_H

#include "adapters/counters/charge.h"

/* The raw value that a rise is counted from. */
struct sonde_baseline {
    union sonde_counter_raw raw;
    bool known;
};

struct sonde_counter {
    struct sonde_rec_counter *entry;
    struct sonde_counter *next;
    uint64_t key; /* a hash of its texts; never 0 */
    uint64_t limit;
    bool saturates, gives_increments;

    struct sonde_baseline baseline;
    uint64_t read_at; /* ticks; 0 before the first reading */
    double rise;      /* in raw counts */
    struct sonde_rec_series *series;
    uint64_t spacing;
    bool lacks_room; /* for a series */

    /* Of a counter of threads. */
    bool has_own_total;
    _Atomic(struct sonde_cell_link *) cells;
    double uncharged;     /* raw counts for which there was no cell */
    uint32_t thread_slot; /* from 1, once a thread has read it */
};

struct sonde_counter_reading {
    uint64_t ticks;
    bool recording; /* now */
    bool counts;    /* and all the time since the previous reading */

    /* For `thread_read` only. */
    struct sonde_thread_counters *part;
    const struct sonde_counter_source *source;
    uint32_t node;
    enum sonde_occasion {
        SONDE_AT_CALL,
        SONDE_AT_SAMPLE,
        SONDE_AT_MOMENT,
        SONDE_FROM_OUTSIDE,
    } occasion;
};

/* counter.c */

/* Moves the baseline to `raw`, and gives the rise. False if there was no baseline. */
bool sonde_counter_advance(struct sonde_counter *counter, struct sonde_baseline *baseline,
                           union sonde_counter_raw raw, union sonde_counter_raw *rise);

/* Adds to what is counted, but charged to no thread. */
void sonde_counter_add_uncharged(struct sonde_counter *counter, union sonde_counter_raw amount);

/* Brings the totals and series of the threads' counters up to date. */
void sonde_counters_sum_threads(uint64_t ticks);

/* Remembers when recording stopped or went on, for values that arrive late. */
void sonde_counters_mark_pause(uint64_t ticks, bool paused);

void sonde_counters_clear(void);
void sonde_counters_forget(void);

/* threads.c */

/* Before any thread has state. */
void sonde_thread_counters_use(const struct sonde_counter_source *source);
bool sonde_thread_counters_are_used(void);

/* Waits for the source's readings in progress. No hook of a thread is called afterwards. */
void sonde_thread_counters_drop(const struct sonde_counter_source *source);

void sonde_thread_counters_start(struct sonde_thread *thread);
void sonde_thread_counters_end(struct sonde_thread *thread);

/* Reads the calling thread's counters, and charges their rise to `node`. */
void sonde_thread_counters_read(struct sonde_thread *thread, uint32_t node,
                                enum sonde_occasion occasion);

/* Does so for the calling thread, and for the others as far as their sources allow. */
void sonde_thread_counters_settle(void);

/* Makes every thread count from its next reading, or with `paused` not at all. */
void sonde_thread_counters_restart(bool paused);

void sonde_thread_counters_put(const struct sonde_counter_reading *reading,
                               struct sonde_counter *counter, union sonde_counter_raw raw);
void sonde_thread_counters_forget(void);

/* host.c: one caller at a time */

/* The process has begun to record, or with `paused` has stopped and passes the lead on. */
void sonde_host_restart(bool paused);

/* Ends a round of readings. */
void sonde_host_note_reading(void);

/* Trades `raw` for the value that the host's last reader saw, if a rise can be counted from it. */
struct sonde_baseline sonde_host_exchange(uint64_t key, union sonde_counter_raw raw,
                                          struct sonde_baseline own);

bool sonde_host_is_of_ranks(void);
void sonde_host_resign(void);
void sonde_host_forget(void);

/* background.c */

/* Calls `work` at intervals on a thread that neither signals nor sonde's reports reach. */
void sonde_background_start(void (*work)(void), uint64_t interval_ms, bool shares_descriptors);

/* For good. */
void sonde_background_stop(void);
void sonde_background_forget(void);

#endif
