#include "adapters/counters/sources/perf_set.h"

#include "base/pages.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_COUNTERS = 32,
    MAX_GROUPS = 16,
};

/* The events of one group, the same on every thread. */
struct plan {
    size_t size;
    struct perf_event_attr events[SONDE_PERF_GROUP_SIZE];
    atomic_bool has_waited, has_run; /* for the hardware and on it, on any thread */
};

struct place {
    uint8_t group, member;
};

struct counter {
    struct sonde_perf_choice choice;
    struct place places[SONDE_PERF_TERMS];
    struct sonde_counter *counter;
};

struct set {
    size_t counter_count, plan_count;
    struct counter counters[MAX_COUNTERS];
    struct plan plans[MAX_GROUPS];
};

/* One thread's part of a set. Those of threads that have ended are used again. */
struct share {
    struct share *next;
    atomic_bool taken;
    struct set *set;
    pid_t tid;
    struct sonde_perf_group groups[MAX_GROUPS];
    double highest[MAX_COUNTERS];
};

static const char *const source_names[SONDE_PERF_SETS] = {"perf", "papi"};
static struct set *sets[SONDE_PERF_SETS];
static _Atomic(struct share *) shares;

/* Events of one unit can share a group. Software events get their own, which never has to wait. */
static uint32_t unit_of(const struct perf_event_attr *event)
{
    bool is_of_core = event->type == PERF_TYPE_HW_CACHE || event->type == PERF_TYPE_RAW;
    return is_of_core ? PERF_TYPE_HARDWARE : event->type;
}

/* The kernel accepts a group that needs a counter which its watchdog holds, and never runs it. */
static bool has_room(struct plan *plan, const struct perf_event_attr *event)
{
    if (plan->size == SONDE_PERF_GROUP_SIZE || unit_of(plan->events) != unit_of(event))
        return false;
    struct sonde_perf_group trial = {0};
    plan->events[plan->size] = *event;
    bool runs = sonde_perf_group_open(&trial, plan->events, plan->size + 1, 0) &&
                sonde_perf_group_read(&trial) && trial.totals.last.running;
    sonde_perf_group_close(&trial);
    return runs;
}

static bool find_place(struct set *set, const struct perf_event_attr *event, struct place *place)
{
    size_t group = 0;
    while (group < set->plan_count && !has_room(&set->plans[group], event))
        group++;
    if (group == MAX_GROUPS)
        return false;
    set->plan_count += group == set->plan_count;
    struct plan *plan = &set->plans[group];
    *place = (struct place){(uint8_t)group, (uint8_t)plan->size};
    plan->events[plan->size++] = *event;
    return true;
}

static bool is_plain(const struct sonde_perf_recipe *recipe)
{
    return recipe->count == 1 && recipe->weights[0] == 1;
}

static bool prepare(struct set *set, struct counter *counter, const char *source,
                    struct sonde_perf_recipe recipe, struct sonde_error *error)
{
    bool excluded_kernel = recipe.events[0].exclude_kernel;
    for (size_t i = 0; i < recipe.count; i++) {
        if (!sonde_perf_admit(&recipe.events[i], error))
            return false;
    }
    for (size_t i = 0; i < recipe.count; i++) {
        if (!find_place(set, &recipe.events[i], &counter->places[i]))
            return sonde_fail(error, "the counters need more than %d groups of events", MAX_GROUPS);
    }
    bool is_clock = is_plain(&recipe) && sonde_perf_is_clock(recipe.events);
    bool was_narrowed = recipe.events[0].exclude_kernel && !excluded_kernel && !is_clock;
    counter->choice.recipe = recipe;
    counter->counter = sonde_counter_define(
        &(struct sonde_counter_info){.source = source,
                                     .name = counter->choice.name,
                                     .object = was_narrowed ? "user code" : NULL,
                                     .unit = is_clock ? "s" : NULL,
                                     .scale = is_clock ? 1e-9 : 1,
                                     .scope = SONDE_SCOPE_THREAD});
    return true;
}

static struct counter *find_counter(struct set *set, const char *name)
{
    for (size_t i = 0; set && i < set->counter_count; i++) {
        if (strcmp(set->counters[i].choice.name, name) == 0)
            return &set->counters[i];
    }
    return NULL;
}

enum sonde_open_result sonde_perf_set_add(enum sonde_perf_set which, const char *name,
                                          const struct sonde_perf_recipe *recipe,
                                          struct sonde_error *error)
{
    if (!sets[which] && !(sets[which] = sonde_pages_alloc(sizeof(struct set)))) {
        sonde_fail(error, "out of memory");
        return SONDE_OPEN_UNAVAILABLE;
    }
    struct set *set = sets[which];
    struct counter *counter = find_counter(set, name);
    if (counter && counter->choice.recipe.count)
        return SONDE_OPENED;
    if (!counter &&
        (set->counter_count == MAX_COUNTERS || strlen(name) >= sizeof counter->choice.name)) {
        sonde_fail(error, "%s takes at most %d counters, with names of at most %zu characters",
                   source_names[which], MAX_COUNTERS, sizeof counter->choice.name - 1);
        return SONDE_OPEN_UNKNOWN;
    }
    if (!counter) {
        counter = &set->counters[set->counter_count++];
        snprintf(counter->choice.name, sizeof counter->choice.name, "%s", name);
    }
    bool ready = recipe && prepare(set, counter, source_names[which], *recipe, error);
    return ready ? SONDE_OPENED : SONDE_OPEN_UNAVAILABLE;
}

const struct sonde_perf_choice *sonde_perf_sets_find(const char *item)
{
    for (size_t i = 0; i < SONDE_PERF_SETS; i++) {
        size_t length = strlen(source_names[i]);
        const struct counter *counter = find_counter(sets[i], item);
        if (!counter && !strncasecmp(item, source_names[i], length) && item[length] == ':')
            counter = find_counter(sets[i], item + length + 1);
        if (counter)
            return &counter->choice;
    }
    return NULL;
}

static bool uses_group(const struct counter *counter, size_t group)
{
    for (size_t i = 0; i < counter->choice.recipe.count; i++) {
        if (counter->places[i].group == group)
            return true;
    }
    return false;
}

/* Without a `cause`, the counters of the group become estimates. */
static void discredit(const struct set *set, size_t group, const char *cause)
{
    for (size_t i = 0; i < set->counter_count; i++) {
        if (!uses_group(&set->counters[i], group))
            continue;
        if (cause)
            sonde_counter_fail(set->counters[i].counter, cause);
        else
            sonde_counter_mark_estimated(set->counters[i].counter);
    }
}

static void open_group(struct share *share, size_t group)
{
    const struct plan *plan = &share->set->plans[group];
    if (!sonde_perf_group_open(&share->groups[group], plan->events, plan->size, share->tid))
        discredit(share->set, group,
                  errno == EMFILE ? "the threads need more descriptors than 'ulimit -n' leaves"
                                  : "the kernel refused it to a thread");
}

static struct share *take_share(void)
{
    struct share *share = shares;
    while (share && atomic_exchange(&share->taken, true))
        share = share->next;
    if (share || !(share = sonde_pages_alloc(sizeof *share)))
        return share;
    share->taken = true;
    while (!atomic_compare_exchange_weak(&shares, &share->next, share))
        continue;
    return share;
}

void *sonde_perf_set_open_thread(enum sonde_perf_set which)
{
    struct set *set = sets[which];
    struct share *share = take_share();
    if (!share) {
        for (size_t group = 0; group < set->plan_count; group++)
            discredit(set, group, "out of memory");
        return NULL;
    }
    share->set = set;
    share->tid = (pid_t)syscall(SYS_gettid);
    memset(share->groups, 0, sizeof share->groups);
    memset(share->highest, 0, sizeof share->highest);
    for (size_t group = 0; group < set->plan_count; group++)
        open_group(share, group);
    return share;
}

static void read_group(struct share *share, size_t index)
{
    struct sonde_perf_group *group = &share->groups[index];
    struct plan *plan = &share->set->plans[index];
    if (group->size && !sonde_perf_group_read(group)) {
        sonde_counters_warn("the program closed the descriptors of perf events; they were opened "
                            "again, and lack what they counted since the reading before");
        discredit(share->set, index, NULL);
        sonde_perf_group_close(group);
        open_group(share, index);
    }
    if (group->totals.last.running && !plan->has_run)
        plan->has_run = true;
    if (group->totals.scaled && !plan->has_waited) {
        plan->has_waited = true;
        discredit(share->set, index, NULL);
    }
}

/* A difference of events can dip, which must not be counted again when it rises back. */
static uint64_t total_of(const struct share *share, const struct counter *counter, double *highest)
{
    const struct sonde_perf_recipe *recipe = &counter->choice.recipe;
    double sum = 0;
    for (size_t i = 0; i < recipe->count; i++) {
        struct place place = counter->places[i];
        sum += recipe->weights[i] * (double)share->groups[place.group].totals.counts[place.member];
    }
    *highest = sum > *highest ? sum : *highest;
    return (uint64_t)*highest;
}

void sonde_perf_set_read_thread(void *state, struct sonde_counter_reading *reading)
{
    struct share *share = state;
    const struct set *set = share->set;
    for (size_t group = 0; group < set->plan_count; group++)
        read_group(share, group);
    for (size_t i = 0; i < set->counter_count; i++)
        sonde_counter_put(reading, set->counters[i].counter,
                          total_of(share, &set->counters[i], &share->highest[i]));
}

void sonde_perf_set_close_thread(void *state)
{
    struct share *share = state;
    for (size_t group = 0; group < MAX_GROUPS; group++)
        sonde_perf_group_close(&share->groups[group]);
    share->taken = false;
}

void sonde_perf_sets_moment(enum sonde_moment moment)
{
    for (size_t i = 0; moment == SONDE_MOMENT_FINISH && i < SONDE_PERF_SETS; i++) {
        for (size_t group = 0; sets[i] && group < sets[i]->plan_count; group++) {
            const struct plan *plan = &sets[i]->plans[group];
            if (plan->has_waited && !plan->has_run)
                discredit(sets[i], group, "other events held the hardware all the time");
        }
    }
}

/* The child's descriptors stand for the parent's threads, which go on counting. */
void sonde_perf_sets_forget(void)
{
    for (struct share *share = shares; share; share = share->next)
        sonde_perf_set_close_thread(share);
    for (size_t i = 0; i < SONDE_PERF_SETS; i++) {
        sonde_pages_free(sets[i], sizeof(struct set));
        sets[i] = NULL;
    }
}
