/* Version 1 of Score-P's metric plugin interface, as sonde declares it. The plugin NAME is the
 * library libNAME.so, which defines
 *
 *     SCOREP_METRIC_PLUGIN_ENTRY(NAME) { ...; return info; }
 */
#ifndef SONDE_SCOREP_METRIC_PLUGINS_H
#define SONDE_SCOREP_METRIC_PLUGINS_H

#include <scorep/SCOREP_MetricTypes.h>

#include <stdbool.h>

#define SCOREP_METRIC_PLUGIN_VERSION 1

#ifdef __cplusplus
#define SONDE_PLUGIN_LINKAGE extern "C"
#else
#define SONDE_PLUGIN_LINKAGE extern
#endif

#define SCOREP_METRIC_PLUGIN_ENTRY(name)                                                           \
    SONDE_PLUGIN_LINKAGE SCOREP_Metric_Plugin_Info SCOREP_MetricPlugin_##name##_get_info(void)

typedef struct SCOREP_Metric_Plugin_MetricProperties {
    char *name; /* from malloc; NULL ends an array */
    char *description;
    SCOREP_MetricMode mode;
    SCOREP_MetricValueType value_type;
    SCOREP_MetricBase base; /* each value is multiplied by this to the power of `exponent` */
    int64_t exponent;
    char *unit; /* NULL for a plain count */
} SCOREP_Metric_Plugin_MetricProperties;

/* Start from a zeroed one. Of the three functions that give values, `sync` chooses one. */
typedef struct SCOREP_Metric_Plugin_Info {
    uint32_t plugin_version;
    SCOREP_MetricPer run_per;
    SCOREP_MetricSynchronicity sync;
    uint64_t delta_t; /* the least number of ticks between readings, unless strictly synchronous */

    int32_t (*initialize)(void); /* returns 0 for success */
    void (*finalize)(void);

    /* Describes the metrics of one item of SCOREP_METRIC_<NAME>, in an array from malloc. The
     * caller frees the array and the names. */
    SCOREP_Metric_Plugin_MetricProperties *(*get_event_info)(char *token);

    /* Starts to measure, on the thread that is to be measured. Returns an id; negative if not. */
    int32_t (*add_counter)(char *name);

    uint64_t (*get_current_value)(int32_t id);
    bool (*get_optional_value)(int32_t id, uint64_t *value); /* false if there is none now */

    /* Comes before `initialize`. Only asynchronous plugins must have it. */
    void (*set_clock_function)(uint64_t (*clock)(void));

    /* Hands over the values since the last call, in an array from malloc, and returns how many. */
    uint64_t (*get_all_values)(int32_t id, SCOREP_MetricTimeValuePair **values);

    /* Optional. Called in every process, also in those that do not measure. */
    void (*synchronize)(bool is_responsible, SCOREP_MetricSynchronizationMode mode);

    uint64_t reserved[92];
} SCOREP_Metric_Plugin_Info;

#endif
