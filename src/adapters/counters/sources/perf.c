/* The kernel's perf events, by the names of the perf tool. */
#include "adapters/counters/sources/perf_names.h"
#include "adapters/counters/sources/perf_set.h"

struct listing {
    sonde_offer_visitor *visit;
    void *context;
};

static void offer(void *context, const char *name, const char *about)
{
    const struct listing *listing = context;
    struct perf_event_attr event;
    struct sonde_error error;
    if (sonde_perf_parse(name, &event))
        listing->visit(listing->context, name, about,
                       sonde_perf_admit(&event, &error) ? NULL : error.text);
}

static void list(sonde_offer_visitor *visit, void *context)
{
    sonde_perf_names(offer, &(struct listing){visit, context});
}

static enum sonde_open_result open_event(const char *name, struct sonde_error *error)
{
    struct sonde_perf_recipe recipe = {.count = 1, .weights = {1}};
    if (!sonde_perf_parse(name, recipe.events))
        return SONDE_OPEN_UNKNOWN;
    return sonde_perf_set_add(SONDE_SET_PERF, name, &recipe, error);
}

/* The usual set is what this machine has of these. */
static enum sonde_open_result open_counters(const char *name, struct sonde_error *error)
{
    static const char *const usual[] = {"cycles",       "instructions", "cache-references",
                                        "cache-misses", "task-clock",   "page-faults"};
    if (*name)
        return open_event(name, error);
    bool has_any = false;
    for (size_t i = 0; i < SONDE_COUNT_OF(usual); i++)
        has_any |= open_event(usual[i], error) == SONDE_OPENED;
    return has_any ? SONDE_OPENED : SONDE_OPEN_UNAVAILABLE;
}

static void *open_thread(void)
{
    return sonde_perf_set_open_thread(SONDE_SET_PERF);
}

const struct sonde_counter_source sonde_perf_source = {
    .name = "perf",
    .about = "The kernel's hardware and software events, for each thread and call path",
    .list = list,
    .open = open_counters,
    .thread_open = open_thread,
    SONDE_PERF_SET_HOOKS,
};
