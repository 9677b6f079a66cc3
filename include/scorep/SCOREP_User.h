/* Score-P's user macros for C and C++, on top of sonde's annotations. They are empty unless
 * SCOREP_USER_ENABLE is defined. As in Score-P, statements bring their own semicolon. */
#ifndef SCOREP_USER_H
#define SCOREP_USER_H

#ifndef SCOREP_USER_FUNCTION_NAME
#define SCOREP_USER_FUNCTION_NAME __func__
#endif

#define SCOREP_USER_FUNC_DEFINE()
#define SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(handle)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(handle)

/* Earlier versions of Score-P had these for online analysis. */
#define SCOREP_USER_OA_PHASE_BEGIN(handle, name, type) SCOREP_USER_REGION_BEGIN(handle, name, type)
#define SCOREP_USER_OA_PHASE_END(handle) SCOREP_USER_REGION_END(handle)

#ifdef SCOREP_USER_ENABLE

#include "SCOREP_User_Types.h"

#define SCOREP_USER_REGION_DEFINE(handle) static sonde_region_t handle;
#define SCOREP_USER_GLOBAL_REGION_DEFINE(handle) sonde_region_t handle = NULL;
#define SCOREP_USER_GLOBAL_REGION_EXTERNAL(handle) extern sonde_region_t handle;

#define SCOREP_USER_REGION_INIT(handle, name, type)                                                \
    sonde_region_once(&(handle), name, SONDE_FLAGS_OF_TYPE(type), __FILE__);
#define SCOREP_USER_REGION_BEGIN(handle, name, type)                                               \
    sonde_enter(sonde_region_once(&(handle), name, SONDE_FLAGS_OF_TYPE(type), __FILE__));
#define SCOREP_USER_REGION_ENTER(handle) sonde_enter(handle);
#define SCOREP_USER_REGION_END(handle) sonde_leave(handle);

#define SCOREP_USER_REGION_BY_NAME_BEGIN(name, type)                                               \
    sonde_begin_in(name, SONDE_FLAGS_OF_TYPE(type), __FILE__);
#define SCOREP_USER_REGION_BY_NAME_END(name) sonde_end(name);

#define SCOREP_USER_FUNC_BEGIN()                                                                   \
    SCOREP_USER_REGION_DEFINE(sonde_this_function)                                                 \
    SCOREP_USER_REGION_BEGIN(sonde_this_function, SCOREP_USER_FUNCTION_NAME, 0)
#define SCOREP_USER_FUNC_END() sonde_leave(sonde_this_function);

#ifdef __cplusplus
#define SCOREP_USER_REGION(name, type)                                                             \
    SONDE_SCOPE_NUMBERED(name, SONDE_FLAGS_OF_TYPE(type), __LINE__);
#else
#define SCOREP_USER_REGION(name, type)
#endif

SONDE_INLINE void sonde_leave_rewinding(sonde_region_t region, int rewinds)
{
    sonde_leave(region);
    if (region && rewinds)
        sonde_abi_get()->rewind();
}

#define SCOREP_USER_REWIND_DEFINE(handle) SCOREP_USER_REGION_DEFINE(handle)
#define SCOREP_USER_REWIND_POINT(handle, name) SCOREP_USER_REGION_BEGIN(handle, name, 0)
#define SCOREP_USER_REWIND_CHECK(handle, value) sonde_leave_rewinding(handle, !!(value));

/* clang-format off */
#define SCOREP_USER_PARAMETER_INT64(name, value) { sonde_parameter_int(name, value); }
#define SCOREP_USER_PARAMETER_UINT64(name, value) { sonde_parameter_uint(name, value); }
#define SCOREP_USER_PARAMETER_STRING(name, value) { sonde_parameter(name, value); }
/* clang-format on */

#define SCOREP_USER_METRIC_LOCAL(handle) static sonde_metric_t handle;
#define SCOREP_USER_METRIC_GLOBAL(handle) sonde_metric_t handle = NULL;
#define SCOREP_USER_METRIC_EXTERNAL(handle) extern sonde_metric_t handle;
#define SCOREP_USER_METRIC_INIT(handle, name, unit, type, context)                                 \
    (void)(type), (void)(context), (void)((handle) || ((handle) = sonde_metric(name, unit, 0)));
#define SCOREP_USER_METRIC_INT64(handle, value) sonde_value(handle, (double)(int64_t)(value));
#define SCOREP_USER_METRIC_UINT64(handle, value) sonde_value(handle, (double)(uint64_t)(value));
#define SCOREP_USER_METRIC_DOUBLE(handle, value) sonde_value(handle, value);

static __attribute__((no_instrument_function, unused)) void
sonde_position_at(sonde_topology_t topology, int count, ...)
{
    int coordinates[16] = {0};
    int axis;
    __builtin_va_list arguments;
    __builtin_va_start(arguments, count);
    for (axis = 0; axis < count && axis < 16; axis++)
        coordinates[axis] = __builtin_va_arg(arguments, int);
    __builtin_va_end(arguments);
    sonde_position(topology, axis, coordinates);
}

#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(handle, name, count)                                 \
    static sonde_topology_t handle;                                                                \
    (handle) = sonde_topology(name, (int)(count));
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(handle, size, periodic, name)                       \
    sonde_axis(handle, name, (int)(size), !!(periodic));
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(handle, count, ...)                              \
    sonde_position_at(handle, (int)(count), __VA_ARGS__);

#define SCOREP_RECORDING_ON() sonde_resume();
#define SCOREP_RECORDING_OFF() sonde_pause();
#define SCOREP_RECORDING_IS_ON() sonde_is_recording()

#else

#define SCOREP_USER_REGION_DEFINE(handle)
#define SCOREP_USER_GLOBAL_REGION_DEFINE(handle)
#define SCOREP_USER_GLOBAL_REGION_EXTERNAL(handle)
#define SCOREP_USER_REGION_INIT(handle, name, type)
#define SCOREP_USER_REGION_BEGIN(handle, name, type)
#define SCOREP_USER_REGION_ENTER(handle)
#define SCOREP_USER_REGION_END(handle)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(name, type)
#define SCOREP_USER_REGION_BY_NAME_END(name)
#define SCOREP_USER_FUNC_BEGIN()
#define SCOREP_USER_FUNC_END()
#define SCOREP_USER_REGION(name, type)
#define SCOREP_USER_REWIND_DEFINE(handle)
#define SCOREP_USER_REWIND_POINT(handle, name)
#define SCOREP_USER_REWIND_CHECK(handle, value)
#define SCOREP_USER_PARAMETER_INT64(name, value)
#define SCOREP_USER_PARAMETER_UINT64(name, value)
#define SCOREP_USER_PARAMETER_STRING(name, value)
#define SCOREP_USER_METRIC_LOCAL(handle)
#define SCOREP_USER_METRIC_GLOBAL(handle)
#define SCOREP_USER_METRIC_EXTERNAL(handle)
#define SCOREP_USER_METRIC_INIT(handle, name, unit, type, context)
#define SCOREP_USER_METRIC_INT64(handle, value)
#define SCOREP_USER_METRIC_UINT64(handle, value)
#define SCOREP_USER_METRIC_DOUBLE(handle, value)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(handle, name, count)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(handle, size, periodic, name)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(handle, count, ...)
#define SCOREP_RECORDING_ON()
#define SCOREP_RECORDING_OFF()
#define SCOREP_RECORDING_IS_ON() 0

#endif

#endif
