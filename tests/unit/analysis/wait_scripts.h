/* Writes a traced run as a script: for each rank, and each of its threads, the calls in order.
 * Times are milliseconds. The tests of waits keep one script at a time, in `script`. */
#ifndef SONDE_TESTS_ANALYSIS_WAIT_SCRIPTS_H
#define SONDE_TESTS_ANALYSIS_WAIT_SCRIPTS_H

#include "analysis/waits/waits.h"
#include "base/alloc.h"
#include "traces.h"

#include <math.h>

enum {
    WORLD = 1,
    MOST_NAMES = 32
};

static struct script {
    struct test_run files;
    int size, ranks;
    struct test_rank rank;
    const char *names[MOST_NAMES + 1]; /* by node */
    struct sonde_event *events;
    size_t event_count;
    uint64_t now;
    struct sonde_run *run;
    struct sonde_waits waits;
} script;

static inline uint64_t ticks_of(double ms)
{
    return (uint64_t)llround(ms * 1e6);
}

static inline void script_start(int size)
{
    script = (struct script){.files = test_run_create(), .size = size};
}

static inline void next_rank(void)
{
    script.rank = test_rank_begin(&script.files, script.ranks++, script.size, "host", 0);
}

static inline void end_thread(void)
{
    test_rank_stream(&script.rank, script.events, script.event_count);
    free(script.events);
    script.events = NULL;
    script.event_count = script.now = 0;
}

static inline void end_rank(double ms)
{
    end_thread();
    test_rank_end(&script.rank, ticks_of(ms));
}

/* A name without a prefix stands for a function of the program. */
static inline uint32_t node_named(const char *name)
{
    for (uint32_t node = 1; node <= script.rank.nodes; node++) {
        if (strcmp(script.names[node], name) == 0)
            return node;
    }
    assert_true(script.rank.nodes < MOST_NAMES);
    script.names[script.rank.nodes + 1] = name;
    if (strncmp(name, "MPI_", 4) == 0) {
        bool collective = strstr("MPI_Barrier MPI_Allreduce MPI_Bcast MPI_Reduce", name);
        return test_rank_call(&script.rank, name,
                              collective ? SONDE_CLASS_COLLECTIVE : SONDE_CLASS_P2P);
    }
    return test_rank_region(&script.rank, 0, name, SONDE_KIND_OPENMP,
                            strstr(name, "barrier") ? SONDE_CLASS_BARRIER : SONDE_CLASS_WORK);
}

/* An event that has no time of its own. */
static inline void say(struct sonde_event event)
{
    event.ticks = script.now;
    script.events = sonde_grow(script.events, script.event_count, sizeof event);
    script.events[script.event_count++] = event;
}

static inline void say_at(double ms, struct sonde_event event)
{
    script.now = ticks_of(ms);
    say(event);
}

static inline void enter(const char *name, double ms)
{
    say_at(ms, (struct sonde_event){.type = SONDE_EVENT_ENTER, .node = node_named(name)});
}

static inline void leave(double ms)
{
    say_at(ms, (struct sonde_event){.type = SONDE_EVENT_LEAVE});
}

static inline void sample(const char *name, double ms)
{
    say_at(ms, (struct sonde_event){.type = SONDE_EVENT_SAMPLE, .node = node_named(name)});
}

static inline struct sonde_event op(enum sonde_event_type type, int peer, uint64_t id)
{
    return (struct sonde_event){.type = type, .comm = WORLD, .peer = peer, .id = id};
}

static inline struct sonde_event done(uint64_t id)
{
    return (struct sonde_event){.type = SONDE_EVENT_DONE, .id = id};
}

static inline void call(const char *name, double from, double to, struct sonde_event event)
{
    enter(name, from);
    say(event);
    leave(to);
}

static inline void send_to(int peer, double from, double to)
{
    call("MPI_Send", from, to, op(SONDE_EVENT_SEND, peer, 0));
}

static inline void receive_from(int peer, double from, double to)
{
    call("MPI_Recv", from, to, op(SONDE_EVENT_RECEIVE, peer, 0));
}

static inline void collective(const char *name, int root, double from, double to)
{
    call(name, from, to, op(SONDE_EVENT_COLLECTIVE, root, 0));
}

static inline void barrier(double from, double to)
{
    collective("MPI_Barrier", SONDE_NO_ROOT, from, to);
}

static inline void window_call(const char *name, int peer, double from, double to)
{
    call(name, from, to, op(SONDE_EVENT_RMA_SYNC, peer, 0));
}

static inline void analyse_with(bool (*find)(const struct sonde_wait_query *, struct sonde_waits *,
                                             struct sonde_error *))
{
    struct sonde_error error;
    script.run = sonde_run_open(script.files.path, &error);
    assert_non_null(script.run);
    struct sonde_wait_query query = {script.run, &(struct sonde_rank_list){0}, true, 0};
    if (!find(&query, &script.waits, &error))
        fail_msg("%s", error.text);
}

static inline int script_remove(void **state)
{
    (void)state;
    sonde_waits_free(&script.waits);
    sonde_run_close(script.run);
    test_run_remove(&script.files);
    return 0;
}

/* NULL stands for any. */
static inline bool ends_in(uint32_t path, const char *name)
{
    const struct sonde_run *run = script.run;
    return !name || (path && strcmp(run->functions[run->paths[path].function].name, name) == 0);
}

static inline double waited(uint32_t rank, enum sonde_pattern pattern, const char *name)
{
    double time = 0;
    for (size_t i = 0; i < script.waits.wait_count; i++) {
        struct sonde_wait_site site = script.waits.waits[i].site;
        if (site.rank == rank && site.pattern == pattern && ends_in(site.path, name))
            time += script.waits.waits[i].time;
    }
    return 1e3 * time;
}

static inline double all_waited(void)
{
    double time = 0;
    for (size_t i = 0; i < script.waits.wait_count; i++)
        time += script.waits.waits[i].time;
    return 1e3 * time;
}

/* Work that has no samples goes by the name of the call after it. */
static inline bool is_work(struct sonde_activity activity, const char *name)
{
    return !name || (activity.kind != SONDE_DOING_CALL && ends_in(activity.path, name));
}

/* How much of the waiter's waiting is charged to this work of `rank`. */
static inline double caused(uint32_t waiter, uint32_t rank, const char *work)
{
    double time = 0;
    for (size_t i = 0; i < script.waits.cause_count; i++) {
        const struct sonde_cause *cause = &script.waits.causes[i];
        if (cause->site.rank == waiter && cause->rank == rank && is_work(cause->activity, work))
            time += cause->time;
    }
    return 1e3 * time;
}

static inline double critical(uint32_t rank, const char *work)
{
    double time = 0;
    for (size_t i = 0; i < script.waits.effort_count; i++) {
        const struct sonde_effort *effort = &script.waits.efforts[i];
        if (effort->rank == rank && is_work(effort->activity, work))
            time += effort->critical;
    }
    return 1e3 * time;
}

#define assert_ms(actual, expected)                                                                \
    do {                                                                                           \
        if (!(fabs((actual) - (expected)) <= 1e-5))                                                \
            fail_msg("%s is %.6f ms, not %.6f", #actual, (double)(actual), (double)(expected));    \
    } while (0)

#endif
