/* The types of Score-P's metric plugin interface, as sonde declares them. The names, values and
 * layouts are Score-P's, so a plugin built with either project's headers loads into both. */
#ifndef SONDE_SCOREP_METRIC_TYPES_H
#define SONDE_SCOREP_METRIC_TYPES_H

#include <stdint.h>

/* How the 64 bits of a value are to be read. */
typedef enum SCOREP_MetricValueType {
    SCOREP_METRIC_VALUE_INT64,
    SCOREP_METRIC_VALUE_UINT64,
    SCOREP_METRIC_VALUE_DOUBLE
} SCOREP_MetricValueType;

/* To sonde, an accumulated value is a running total, an absolute one a level, and a relative one
 * the rise since the value before. It makes no use of the last word of each name. */
typedef enum SCOREP_MetricMode {
    SCOREP_METRIC_MODE_ACCUMULATED_START,
    SCOREP_METRIC_MODE_ACCUMULATED_POINT,
    SCOREP_METRIC_MODE_ACCUMULATED_LAST,
    SCOREP_METRIC_MODE_ACCUMULATED_NEXT,
    SCOREP_METRIC_MODE_ABSOLUTE_POINT,
    SCOREP_METRIC_MODE_ABSOLUTE_LAST,
    SCOREP_METRIC_MODE_ABSOLUTE_NEXT,
    SCOREP_METRIC_MODE_RELATIVE_POINT,
    SCOREP_METRIC_MODE_RELATIVE_LAST,
    SCOREP_METRIC_MODE_RELATIVE_NEXT
} SCOREP_MetricMode;

typedef enum SCOREP_MetricBase {
    SCOREP_METRIC_BASE_BINARY,
    SCOREP_METRIC_BASE_DECIMAL
} SCOREP_MetricBase;

/* Who measures: each thread, each process, one process of each host, or one of the job. */
typedef enum SCOREP_MetricPer {
    SCOREP_METRIC_PER_THREAD,
    SCOREP_METRIC_PER_PROCESS,
    SCOREP_METRIC_PER_HOST,
    SCOREP_METRIC_ONCE
} SCOREP_MetricPer;

/* Which function gives the values, and when it is called. */
typedef enum SCOREP_MetricSynchronicity {
    SCOREP_METRIC_STRICTLY_SYNC, /* get_current_value, around each call; per thread only */
    SCOREP_METRIC_SYNC,          /* get_optional_value, at calls */
    SCOREP_METRIC_ASYNC_EVENT,   /* get_all_values, at calls */
    SCOREP_METRIC_ASYNC          /* get_all_values, at the end */
} SCOREP_MetricSynchronicity;

typedef enum SCOREP_MetricSynchronizationMode {
    SCOREP_METRIC_SYNCHRONIZATION_MODE_BEGIN,     /* a program without MPI starts */
    SCOREP_METRIC_SYNCHRONIZATION_MODE_BEGIN_MPP, /* MPI has started */
    SCOREP_METRIC_SYNCHRONIZATION_MODE_END
} SCOREP_MetricSynchronizationMode;

typedef struct SCOREP_MetricTimeValuePair {
    uint64_t timestamp; /* by the clock that set_clock_function was given */
    uint64_t value;
} SCOREP_MetricTimeValuePair;

#endif
