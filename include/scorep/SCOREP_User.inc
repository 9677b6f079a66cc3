! The user macros of Score-P for Fortran, in fixed and free form. They
! are empty unless SCOREP_USER_ENABLE is defined, and otherwise need
! libsonde_annotate.a. The names that they call are short, so that a
! line which fits its columns under Score-P fits here too.
#ifndef SCOREP_USER_INC
#define SCOREP_USER_INC

#define SCOREP_USER_OA_PHASE_BEGIN(h,n,t) SCOREP_USER_REGION_BEGIN(h,n,t)
#define SCOREP_USER_OA_PHASE_END(h) SCOREP_USER_REGION_END(h)

#ifdef SCOREP_USER_ENABLE

#define SCOREP_USER_REGION_HANDLE integer*8
#define SCOREP_USER_METRIC_HANDLE integer*8
#define SCOREP_USER_PARAMETER_HANDLE integer*8
#define SCOREP_USER_TOPOLOGY_HANDLE integer*8

#define SCOREP_USER_INVALID_REGION -1
#define SCOREP_USER_INVALID_METRIC -1
#define SCOREP_USER_INVALID_PARAMETER -1
#define SCOREP_USER_INVALID_TOPOLOGY -1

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

#define SCOREP_USER_REGION_DEFINE(h) integer*8,save::h=-1
#define SCOREP_USER_REGION_INIT(h,n,t) call sonde_s_init(h,n,t)
#define SCOREP_USER_REGION_BEGIN(h,n,t) call sonde_s_enter(h,n,t)
#define SCOREP_USER_REGION_ENTER(h) call sonde_f_enter(h)
#define SCOREP_USER_REGION_END(h) call sonde_f_leave(h)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(n,t) call sonde_s_begin(n,t)
#define SCOREP_USER_REGION_BY_NAME_END(n) call sonde_f_end(n)

#define SCOREP_USER_FUNC_DEFINE() integer*8,save::sondefh=-1
#define SCOREP_USER_FUNC_BEGIN(n) call sonde_s_enter(sondefh,n,1)
#define SCOREP_USER_FUNC_END() call sonde_f_leave(sondefh)

#define SCOREP_USER_REWIND_DEFINE(h) integer*8,save::h=-1
#define SCOREP_USER_REWIND_POINT(h,n) call sonde_s_enter(h,n,0)
#define SCOREP_USER_REWIND_CHECK(h,v) call sonde_s_rewind(h,v)

#define SCOREP_USER_PARAMETER_DEFINE(h) integer*8,save::h=-1
#define SCOREP_USER_PARAMETER_INT64(h,n,v) call sonde_s_int(h,n,0_8+(v))
#define SCOREP_USER_PARAMETER_UINT64(h,n,v) call sonde_s_uint(h,n,0_8+(v))
#define SCOREP_USER_PARAMETER_STRING(h,n,v) call sonde_s_text(h,n,v)

#define SCOREP_USER_METRIC_LOCAL(h) integer*8,save::h=-1
#define SCOREP_USER_METRIC_INIT(h,n,u,t,c) call sonde_s_metric(h,n,u)
#define SCOREP_USER_METRIC_INT64(h,v) call sonde_f_value(h,0d0+(v))
#define SCOREP_USER_METRIC_UINT64(h,v) call sonde_f_value(h,0d0+(v))
#define SCOREP_USER_METRIC_DOUBLE(h,v) call sonde_f_value(h,0d0+(v))

#define SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(h) integer*8,save::h=-1
#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(h,n,c) call sonde_f_topology(h,n,c)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(h,s,p,n) call sonde_s_axis(h,n,s,p)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(h) continue
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(h,c,x) call sonde_f_position(h,c,x)

#define SCOREP_RECORDING_ON() call sonde_f_resume()
#define SCOREP_RECORDING_OFF() call sonde_f_pause()
#define SCOREP_RECORDING_IS_ON(on) call sonde_s_is_on(on)

#else

#define SCOREP_USER_REGION_DEFINE(h)
#define SCOREP_USER_REGION_INIT(h,n,t)
#define SCOREP_USER_REGION_BEGIN(h,n,t)
#define SCOREP_USER_REGION_ENTER(h)
#define SCOREP_USER_REGION_END(h)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(n,t)
#define SCOREP_USER_REGION_BY_NAME_END(n)
#define SCOREP_USER_FUNC_DEFINE()
#define SCOREP_USER_FUNC_BEGIN(n)
#define SCOREP_USER_FUNC_END()
#define SCOREP_USER_REWIND_DEFINE(h)
#define SCOREP_USER_REWIND_POINT(h,n)
#define SCOREP_USER_REWIND_CHECK(h,v)
#define SCOREP_USER_PARAMETER_DEFINE(h)
#define SCOREP_USER_PARAMETER_INT64(h,n,v)
#define SCOREP_USER_PARAMETER_UINT64(h,n,v)
#define SCOREP_USER_PARAMETER_STRING(h,n,v)
#define SCOREP_USER_METRIC_LOCAL(h)
#define SCOREP_USER_METRIC_INIT(h,n,u,t,c)
#define SCOREP_USER_METRIC_INT64(h,v)
#define SCOREP_USER_METRIC_UINT64(h,v)
#define SCOREP_USER_METRIC_DOUBLE(h,v)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(h)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(h,n,c)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(h,s,p,n)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(h)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(h,c,x)
#define SCOREP_RECORDING_ON()
#define SCOREP_RECORDING_OFF()
#define SCOREP_RECORDING_IS_ON(on) on=.false.
#define SCOREP_USER_GLOBAL_REGION_DEFINE(h)
#define SCOREP_USER_GLOBAL_REGION_EXTERNAL(h)
#define SCOREP_USER_METRIC_GLOBAL(h)
#define SCOREP_USER_METRIC_EXTERNAL(h)

#endif

#endif
