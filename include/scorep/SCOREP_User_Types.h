/* The types and constants of Score-P's user macros, for programs that keep handles themselves. */
#ifndef SCOREP_USER_TYPES_H
#define SCOREP_USER_TYPES_H

#include "../sonde/annotate.h"

#include <stdbool.h>

typedef sonde_region_t SCOREP_User_RegionHandle;
typedef sonde_topology_t SCOREP_User_CartesianTopologyHandle;
typedef uint64_t SCOREP_User_ParameterHandle;
typedef uint32_t SCOREP_User_RegionType;
typedef uint32_t SCOREP_User_MetricType;

#define SCOREP_USER_INVALID_REGION NULL
#define SCOREP_USER_INVALID_CARTESIAN_TOPOLOGY NULL
#define SCOREP_USER_INVALID_PARAMETER (-1)

#define SCOREP_USER_REGION_TYPE_COMMON 0
#define SCOREP_USER_REGION_TYPE_FUNCTION 1
#define SCOREP_USER_REGION_TYPE_LOOP 2
#define SCOREP_USER_REGION_TYPE_DYNAMIC 4
#define SCOREP_USER_REGION_TYPE_PHASE 8

#define SCOREP_USER_METRIC_TYPE_INT64 0
#define SCOREP_USER_METRIC_TYPE_UINT64 1
#define SCOREP_USER_METRIC_TYPE_DOUBLE 2

#define SCOREP_USER_METRIC_CONTEXT_GLOBAL 0
#define SCOREP_USER_METRIC_CONTEXT_CALLPATH 1

#define SONDE_FLAGS_OF_TYPE(type)                                                                  \
    ((SCOREP_USER_REGION_TYPE_DYNAMIC & (type)) ? (unsigned)SONDE_PER_ITERATION : 0U)

#endif
