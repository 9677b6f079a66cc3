/* PAPI's presets and the processor's native events. */
#include "adapters/counters/sources/papi_library.h"

#include <string.h>

struct listing {
    sonde_offer_visitor *visit;
    void *context;
};

static void offer(void *context, const char *name, const char *about)
{
    const struct listing *listing = context;
    struct sonde_perf_recipe recipe;
    struct sonde_error error = {"it needs a mask; see papi_native_avail"};
    bool works = sonde_papi_translate(name, &recipe, &error) == SONDE_OPENED;
    for (size_t i = 0; works && i < recipe.count; i++)
        works = sonde_perf_admit(&recipe.events[i], &error);
    listing->visit(listing->context, name, about, works ? NULL : error.text);
}

static void list(sonde_offer_visitor *visit, void *context)
{
    struct sonde_error error;
    if (sonde_papi_load(&error))
        sonde_papi_names(offer, &(struct listing){visit, context});
    else
        visit(context, "PAPI_TOT_CYC", "Total cycles", error.text);
}

static bool is_surely_papis(const char *name)
{
    return !strncmp(name, "PAPI_", strlen("PAPI_")) || strstr(name, "::");
}

/* Every name without a source comes here, and most must not cost the loading of PAPI. */
static bool may_be_papis(const char *name)
{
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    return is_surely_papis(name) || !name[length] || name[length] == ':' || name[length] == '.';
}

static enum sonde_open_result open_event(const char *name, struct sonde_error *error)
{
    struct sonde_perf_recipe recipe;
    enum sonde_open_result result = SONDE_OPEN_UNKNOWN;
    if (may_be_papis(name) && sonde_papi_load(error))
        result = sonde_papi_translate(name, &recipe, error);
    else if (is_surely_papis(name))
        result = SONDE_OPEN_UNAVAILABLE;
    if (result == SONDE_OPEN_UNKNOWN)
        return result;
    return sonde_perf_set_add(SONDE_SET_PAPI, name, result == SONDE_OPENED ? &recipe : NULL, error);
}

static enum sonde_open_result open_counters(const char *name, struct sonde_error *error)
{
    if (*name)
        return open_event(name, error);
    enum sonde_open_result result = open_event("PAPI_TOT_CYC", error);
    return open_event("PAPI_TOT_INS", error) == SONDE_OPENED ? SONDE_OPENED : result;
}

static void *open_thread(void)
{
    return sonde_perf_set_open_thread(SONDE_SET_PAPI);
}

const struct sonde_counter_source sonde_papi_source = {
    .name = "papi",
    .about = "PAPI's presets and native events, for each thread and call path",
    .list = list,
    .open = open_counters,
    .thread_open = open_thread,
    SONDE_PERF_SET_HOOKS,
};
