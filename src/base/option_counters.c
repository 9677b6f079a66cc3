#include "base/option_counters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_LIST = 2048
};

/* Appends each item, with `prefix` before it and a comma between, except the item `unwanted`. */
struct list {
    char text[LONGEST_LIST];
    bool overflowed, has_unwanted;
};

static void append(struct list *list, const char *prefix, const char *items, const char *separators,
                   const char *unwanted)
{
    while (items && *items) {
        items += strspn(items, " \t");
        size_t length = strcspn(items, separators);
        size_t used = strlen(list->text);
        size_t room = sizeof list->text - used;
        if (unwanted && length == strlen(unwanted) && !strncmp(items, unwanted, length))
            list->has_unwanted = true;
        else if (length)
            list->overflowed |=
                (size_t)snprintf(list->text + used, room, "%s%s%.*s", used ? "," : "", prefix,
                                 (int)length, items) >= room;
        items += length + (items[length] != '\0');
    }
}

/* An empty variable counts as unset. */
static const char *variable(const char *first, const char *second)
{
    char name[64];
    snprintf(name, sizeof name, "%s%s", first, second);
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *scorep_separators(const char *name)
{
    const char *separators = variable(name, "_SEP");
    return separators ? separators : ",";
}

static const char *speedshop_variable(const char *name)
{
    const char *value = variable("CBTF_", name);
    return value ? value : variable("OPENSS_", name);
}

static bool publish(const struct list *list, const char **option, struct sonde_error *error)
{
    if (list->overflowed)
        return sonde_fail(error, "the list is longer than %d characters", LONGEST_LIST - 1);
    *option = list->text[0] ? list->text : NULL;
    return true;
}

bool sonde_apply_counter_lists(struct sonde_options *options, const char *value,
                               struct sonde_error *error)
{
    static const char *const sources[][2] = {{"SCOREP_METRIC_PAPI", "papi:"},
                                             {"SCOREP_METRIC_PERF", "perf:"},
                                             {"SCOREP_METRIC_RUSAGE", "rusage:"}};
    static struct list list;
    (void)value;
    list = (struct list){0};
    for (size_t i = 0; i < SONDE_COUNT_OF(sources); i++) {
        const char *separators = scorep_separators(sources[i][0]);
        append(&list, sources[i][1], variable(sources[i][0], ""), separators, NULL);
        append(&list, sources[i][1], variable(sources[i][0], "_PER_PROCESS"), separators, NULL);
    }
    append(&list, "papi:", speedshop_variable("HWCSAMP_EVENTS"), ",", NULL);
    return publish(&list, &options->counters, error);
}

bool sonde_apply_overflow_event(struct sonde_options *options, const char *value,
                                struct sonde_error *error)
{
    static struct list list;
    (void)value;
    const char *event = speedshop_variable("HWCTIME_EVENT");
    const char *period = speedshop_variable("HWCTIME_THRESHOLD");
    if (!event && !period) {
        event = speedshop_variable("HWC_EVENT");
        period = speedshop_variable("HWC_THRESHOLD");
    }
    if (!event && !period)
        return true;
    list.overflowed = snprintf(list.text, sizeof list.text, "%s@%s", event ? event : "PAPI_TOT_CYC",
                               period ? period : "100000000") >= LONGEST_LIST;
    return publish(&list, &options->sample_counter, error);
}

static bool ucx_plugin_switch(const char *name, bool usual)
{
    const char *value = variable("SCOREP_UCX_PLUGIN_", name);
    return value ? strtol(value, NULL, 10) != 0 : usual;
}

bool sonde_apply_metric_plugins(struct sonde_options *options, const char *value,
                                struct sonde_error *error)
{
    static const char name[] = "SCOREP_METRIC_PLUGINS";
    static struct list list;
    (void)value;
    list = (struct list){0};
    append(&list, "", variable(name, ""), scorep_separators(name), "scorep_plugin_ucx");
    if (list.has_unwanted && ucx_plugin_switch("UCX_COLLECTION_ENABLE", true))
        options->features |= SONDE_FEATURE_UCX;
    if (list.has_unwanted && ucx_plugin_switch("NIC_COLLECTION_ENABLE", false))
        options->features |= SONDE_FEATURE_NIC;
    return publish(&list, &options->metric_plugins, error);
}

/* To the plugin, UCX@1 means no limit. */
bool sonde_apply_ucx_limit(struct sonde_options *options, const char *value,
                           struct sonde_error *error)
{
    static const char prefix[] = "UCX@";
    if (!*value || strcmp(value, "UCX") == 0)
        return true;
    const char *digits = strncmp(value, prefix, strlen(prefix)) ? "" : value + strlen(prefix);
    if (!*digits || digits[strspn(digits, "0123456789")] || strlen(digits) > 9)
        return sonde_fail(error, "'%s' is not UCX@N, where N is a number of counters", value);
    uint64_t limit = strtoull(digits, NULL, 10);
    options->ucx_limit = limit == 1 ? 0 : limit;
    return true;
}

bool sonde_apply_nic_device(struct sonde_options *options, const char *value,
                            struct sonde_error *error)
{
    (void)error;
    options->nic_devices = *value ? value : NULL;
    return true;
}
