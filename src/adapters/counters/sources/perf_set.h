/* Counters that are made of perf events, and read on each thread. The sources perf and papi have
 * one set each; the functions serve their hooks of source.h. */
#ifndef SONDE_ADAPTERS_COUNTERS_SOURCES_PERF_SET_H
#define SONDE_ADAPTERS_COUNTERS_SOURCES_PERF_SET_H

#include "adapters/counters/source.h"
#include "adapters/counters/sources/perf_group.h"

enum sonde_perf_set {
    SONDE_SET_PERF,
    SONDE_SET_PAPI,
    SONDE_PERF_SETS
};

enum {
    SONDE_PERF_TERMS = 12
};

/* A counter as a weighted sum of events. */
struct sonde_perf_recipe {
    size_t count;
    struct perf_event_attr events[SONDE_PERF_TERMS];
    double weights[SONDE_PERF_TERMS];
};

/* What a name has led to. Without a recipe, this machine lacks or forbids the counter. */
struct sonde_perf_choice {
    char name[128];
    struct sonde_perf_recipe recipe;
};

/* Adds a counter. A NULL `recipe` notes one that is unavailable, for the cause in `error`. */
enum sonde_open_result sonde_perf_set_add(enum sonde_perf_set which, const char *name,
                                          const struct sonde_perf_recipe *recipe,
                                          struct sonde_error *error);

/* The counter of any set that `item` names, with its source or without; or NULL. */
const struct sonde_perf_choice *sonde_perf_sets_find(const char *item);

void *sonde_perf_set_open_thread(enum sonde_perf_set which);
void sonde_perf_set_read_thread(void *state, struct sonde_counter_reading *reading);
void sonde_perf_set_close_thread(void *state);

/* These two concern every set, and may be called once for each. */
void sonde_perf_sets_moment(enum sonde_moment moment);
void sonde_perf_sets_forget(void);

/* The members that the sources of all sets have alike. */
#define SONDE_PERF_SET_HOOKS                                                                       \
    .thread_read = sonde_perf_set_read_thread, .thread_close = sonde_perf_set_close_thread,        \
    .reads_in_handler = true, .reads_from_outside = true, .moment = sonde_perf_sets_moment,        \
    .forget = sonde_perf_sets_forget

#endif
