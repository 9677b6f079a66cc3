#include "adapters/counters/sources/plugin_library.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(SCOREP_Metric_Plugin_Info) == 832, "the layout is Score-P's");
_Static_assert(sizeof(SCOREP_Metric_Plugin_MetricProperties) == 48, "the layout is Score-P's");

enum {
    LONGEST_NAME = 256
};

static bool fetch_info(struct sonde_plugin *plugin, struct sonde_error *error)
{
    char file[LONGEST_NAME];
    char entry[LONGEST_NAME];
    snprintf(file, sizeof file, "lib%s.so", plugin->name);
    snprintf(entry, sizeof entry, "SCOREP_MetricPlugin_%s_get_info", plugin->name);
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return sonde_fail(error, "%s", dlerror());
    SCOREP_Metric_Plugin_Info (*get_info)(void) = NULL;
    *(void **)&get_info = dlsym(library, entry);
    plugin->uses_mpi = dlsym(library, "PMPI_Finalized");
    dlerror(); /* or the program would find these failures */
    if (!get_info)
        return sonde_fail(error, "%s has no function %s", file, entry);
    plugin->info = get_info();
    return true;
}

static const char *missing_function(const struct sonde_plugin *plugin)
{
    const SCOREP_Metric_Plugin_Info *info = &plugin->info;
    bool is_asynchronous = sonde_plugin_is_asynchronous(plugin);
    const struct {
        const char *name;
        bool is_missing;
    } functions[] = {
        {"initialize", !info->initialize},
        {"finalize", !info->finalize},
        {"get_event_info", !info->get_event_info},
        {"add_counter", !info->add_counter},
        {"get_current_value",
         info->sync == SCOREP_METRIC_STRICTLY_SYNC && !info->get_current_value},
        {"get_optional_value", info->sync == SCOREP_METRIC_SYNC && !info->get_optional_value},
        {"get_all_values", is_asynchronous && !info->get_all_values},
        {"set_clock_function", is_asynchronous && !info->set_clock_function},
    };
    for (size_t i = 0; i < SONDE_COUNT_OF(functions); i++) {
        if (functions[i].is_missing)
            return functions[i].name;
    }
    return NULL;
}

static bool check_info(struct sonde_plugin *plugin, struct sonde_error *error)
{
    SCOREP_Metric_Plugin_Info *info = &plugin->info;
    if (info->plugin_version > SCOREP_METRIC_PLUGIN_VERSION)
        return sonde_fail(error, "it has version %u of the interface, and sonde knows %d",
                          info->plugin_version, SCOREP_METRIC_PLUGIN_VERSION);
    if (info->plugin_version == 0)
        info->synchronize = NULL; /* which came with version 1 */
    if ((unsigned)info->run_per > SCOREP_METRIC_ONCE || (unsigned)info->sync > SCOREP_METRIC_ASYNC)
        return sonde_fail(error, "its run_per or sync has no known value");
    if (info->sync == SCOREP_METRIC_STRICTLY_SYNC && info->run_per != SCOREP_METRIC_PER_THREAD)
        return sonde_fail(error, "it is strictly synchronous, but not per thread");
    if (missing_function(plugin))
        return sonde_fail(error, "it does not set %s", missing_function(plugin));
    return true;
}

static bool is_valid(const SCOREP_Metric_Plugin_MetricProperties *metric)
{
    return (unsigned)metric->mode <= SCOREP_METRIC_MODE_RELATIVE_NEXT &&
           (unsigned)metric->value_type <= SCOREP_METRIC_VALUE_DOUBLE && metric->exponent >= -300 &&
           metric->exponent <= 300;
}

/* Returns how many metrics were added. */
static size_t learn_token(struct sonde_plugin *plugin, char *token)
{
    size_t before = plugin->metric_count;
    SCOREP_Metric_Plugin_MetricProperties *array = plugin->info.get_event_info(token);
    plugin->arrays[plugin->array_count++] = array;
    for (; array && array->name; array++) {
        void *grown =
            reallocarray((void *)plugin->metrics, plugin->metric_count + 1, sizeof(void *));
        if (!grown)
            break;
        plugin->metrics = grown;
        if (is_valid(array))
            plugin->metrics[plugin->metric_count++] = array;
    }
    return plugin->metric_count - before;
}

static void learn_metrics(struct sonde_plugin *plugin, struct sonde_error *error)
{
    const char *separators = getenv("SCOREP_METRIC_PLUGINS_SEP");
    char *rest = plugin->tokens;
    for (char *token; (token = strsep(&rest, separators && *separators ? separators : ","));) {
        char typed[LONGEST_NAME]; /* a plugin may write into its token */
        snprintf(typed, sizeof typed, "%s", token);
        if (*token && !learn_token(plugin, token) && !error->text[0])
            sonde_fail(error, "it has no usable metric for '%s'", typed);
    }
}

static bool read_tokens(struct sonde_plugin *plugin, struct sonde_error *error)
{
    char variable[LONGEST_NAME];
    snprintf(variable, sizeof variable, "SCOREP_METRIC_%s", plugin->name);
    for (char *letter = variable; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    const char *tokens = getenv(variable);
    if (!tokens || !*tokens)
        return sonde_fail(error, "%s does not name its metrics", variable);
    plugin->tokens = strdup(tokens);
    plugin->arrays = calloc(strlen(tokens), sizeof(void *));
    return (plugin->tokens && plugin->arrays) || sonde_fail(error, "out of memory");
}

static void release(struct sonde_plugin *plugin)
{
    for (size_t i = 0; i < plugin->array_count; i++) {
        for (size_t j = 0; plugin->arrays[i] && plugin->arrays[i][j].name; j++)
            free(plugin->arrays[i][j].name);
        free(plugin->arrays[i]);
    }
    free((void *)plugin->arrays);
    free((void *)plugin->metrics);
    free(plugin->tokens);
}

static bool initialize(struct sonde_plugin *plugin, struct sonde_error *error)
{
    if (plugin->info.set_clock_function)
        plugin->info.set_clock_function(sonde_counter_ticks);
    int32_t result = plugin->info.initialize();
    return result == 0 || sonde_fail(error, "its initialize returned %d", result);
}

bool sonde_plugin_load(struct sonde_plugin *plugin, struct sonde_error *error)
{
    if (!fetch_info(plugin, error) || !check_info(plugin, error) || !read_tokens(plugin, error) ||
        !initialize(plugin, error)) {
        release(plugin);
        return false;
    }
    struct sonde_error gap = {""};
    learn_metrics(plugin, &gap);
    if (!plugin->metric_count) {
        sonde_plugin_finalize(plugin);
        return sonde_fail(error, "%s", gap.text[0] ? gap.text : "no metric was named");
    }
    if (gap.text[0]) {
        struct sonde_error sentence;
        sonde_fail(&sentence, "plugin:%s is measured in part: %s", plugin->name, gap.text);
        sonde_counters_warn(sentence.text);
    }
    return true;
}

void sonde_plugin_finalize(struct sonde_plugin *plugin)
{
    plugin->info.finalize();
    release(plugin);
}
