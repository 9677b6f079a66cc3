#include "adapters/counters/sources/perf_sampling.h"

#include "adapters/counters/sources/perf_set.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Primes, so that samples do not keep step with a loop. */
static uint64_t usual_period(const struct perf_event_attr *event)
{
    bool is_frequent =
        event->type == PERF_TYPE_HARDWARE && (event->config == PERF_COUNT_HW_CPU_CYCLES ||
                                              event->config == PERF_COUNT_HW_REF_CPU_CYCLES ||
                                              event->config == PERF_COUNT_HW_INSTRUCTIONS);
    if (is_frequent || sonde_perf_is_clock(event))
        return 10000019;
    return event->type == PERF_TYPE_SOFTWARE ? 101 : 1000003;
}

static bool parse_period(const char *digits, uint64_t *period, struct sonde_error *error)
{
    *period = strtoull(digits, NULL, 10);
    if (*period && strlen(digits) <= 18 && !digits[strspn(digits, "0123456789")])
        return true;
    return sonde_fail(error, "--sample-counter: '%s' is not a period, a whole number from 1",
                      digits);
}

static const char *obstacle(const struct sonde_perf_choice *choice)
{
    if (!choice)
        return "it is neither a perf event nor one of PAPI's";
    const struct sonde_perf_recipe *recipe = &choice->recipe;
    if (recipe->count > 1 || (recipe->count && recipe->weights[0] != 1))
        return "PAPI derives it from other events";
    if (recipe->events[0].exclude_user || sonde_perf_happens_in_kernel(recipe->events))
        return "it counts in the kernel, and samples are taken in user code";
    if (!(sonde_counters_options()->features & SONDE_FEATURE_SAMPLING))
        return "sampling is disabled";
    return NULL;
}

enum sonde_open_result sonde_perf_sampling_find(const char *text,
                                                struct sonde_perf_sampling *sampling,
                                                struct sonde_error *error)
{
    char name[256];
    uint64_t period = 0;
    const char *at = strchr(text, '@');
    if (at && !parse_period(at + 1, &period, error))
        return SONDE_OPEN_UNKNOWN;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, "@"), text);
    const struct sonde_perf_choice *choice = sonde_perf_sets_find(name);
    if (obstacle(choice)) {
        sonde_fail(error, "--sample-counter cannot use '%s': %s", name, obstacle(choice));
        return SONDE_OPEN_UNKNOWN;
    }
    if (!choice->recipe.count)
        return SONDE_OPEN_UNAVAILABLE;
    *sampling = (struct sonde_perf_sampling){choice->name, choice->recipe.events[0]};
    sampling->event.sample_period = period ? period : usual_period(&sampling->event);
    sampling->event.exclude_kernel = 1;
    return SONDE_OPENED;
}
