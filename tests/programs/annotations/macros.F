! The counterpart of macros.c. It is valid in fixed and in free form.
#include "scorep/SCOREP_User.inc"
#define STEPWISE SCOREP_USER_REGION_TYPE_DYNAMIC
#define PLAIN SCOREP_USER_REGION_TYPE_COMMON

      subroutine work()
      implicit none
      SCOREP_USER_FUNC_DEFINE()
      SCOREP_USER_PARAMETER_DEFINE(i)
      SCOREP_USER_PARAMETER_DEFINE(u)
      SCOREP_USER_PARAMETER_DEFINE(s)
      SCOREP_USER_METRIC_LOCAL(total)
      SCOREP_USER_METRIC_INIT(total, "total", "", 0, 1)
      SCOREP_USER_FUNC_BEGIN("work")
      SCOREP_USER_PARAMETER_INT64(i, "i", -3_8)
      SCOREP_USER_PARAMETER_UINT64(u, "u", 4)
      SCOREP_USER_PARAMETER_STRING(s, "s", "five   ")
      SCOREP_USER_METRIC_INT64(total, -2_8)
      SCOREP_USER_FUNC_END()
      end

      program macros
      implicit none
      integer i, place(2)
      logical on
      SCOREP_USER_REGION_DEFINE(step)
      SCOREP_USER_REGION_DEFINE(shared)
      SCOREP_USER_REWIND_DEFINE(trial)
      SCOREP_USER_METRIC_LOCAL(count)
      SCOREP_USER_METRIC_LOCAL(mass)
      SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(grid)

      place = (/ 1, 2 /)
      SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(grid, "grid", 2)
      SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid, 2, 1, "x")
      SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid, 3, 0, "y")
      SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(grid)
      SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(grid, 2, place)
      SCOREP_USER_METRIC_INIT(count, "count", "", 1, 0)
      SCOREP_USER_METRIC_INIT(mass, "mass", "kg", 2, 0)
      SCOREP_USER_METRIC_UINT64(count, 9_8)
      SCOREP_USER_METRIC_DOUBLE(mass, 1.5d0)

      do i = 1, 2
        SCOREP_USER_REGION_BEGIN(step, "step", STEPWISE)
        call work()
        SCOREP_USER_REGION_END(step)
      end do
      SCOREP_USER_REGION_INIT(shared, "shared", PLAIN)
      SCOREP_USER_REGION_ENTER(shared)
      SCOREP_USER_REGION_END(shared)
      SCOREP_USER_REWIND_POINT(trial, "trial")
      SCOREP_USER_REWIND_CHECK(trial, .false.)

      SCOREP_RECORDING_OFF()
      call work()
      SCOREP_RECORDING_IS_ON(on)
      if (.not. on) then
        SCOREP_RECORDING_ON()
      end if
      SCOREP_USER_REGION_BY_NAME_BEGIN("named  ", PLAIN)
      SCOREP_USER_REGION_BY_NAME_END("named")
      print '(a)', 'done'
      end
