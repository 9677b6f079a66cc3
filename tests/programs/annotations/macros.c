/* Every user macro of Score-P, as C or as C++, mostly without semicolons. */
#include <scorep/SCOREP_User.h>
#include <stdio.h>

/* clang-format off */
SCOREP_USER_GLOBAL_REGION_EXTERNAL(shared)
SCOREP_USER_GLOBAL_REGION_DEFINE(shared)
SCOREP_USER_METRIC_EXTERNAL(total)
SCOREP_USER_METRIC_GLOBAL(total)

static void work(void)
{
    SCOREP_USER_FUNC_DEFINE()
    SCOREP_USER_FUNC_BEGIN()
    SCOREP_USER_PARAMETER_INT64("i", -3)
    SCOREP_USER_PARAMETER_UINT64("u", 4)
    SCOREP_USER_PARAMETER_STRING("s", "five");
    SCOREP_USER_METRIC_INT64(total, -2)
    SCOREP_USER_FUNC_END()
}

int main(void)
{
    int i;
    SCOREP_USER_REGION_DEFINE(step)
    SCOREP_USER_REWIND_DEFINE(trial)
    SCOREP_USER_METRIC_LOCAL(count)
    SCOREP_USER_METRIC_LOCAL(mass)
    SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(grid)

    SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(grid, "grid", 2)
    SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid, 2, 1, "x")
    SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid, 3, 0, "y")
    SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(grid)
    SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(grid, 2, 1, 2)
    SCOREP_USER_METRIC_INIT(total, "total", "", SCOREP_USER_METRIC_TYPE_INT64,
                            SCOREP_USER_METRIC_CONTEXT_CALLPATH)
    SCOREP_USER_METRIC_INIT(count, "count", "", SCOREP_USER_METRIC_TYPE_UINT64,
                            SCOREP_USER_METRIC_CONTEXT_GLOBAL)
    SCOREP_USER_METRIC_INIT(mass, "mass", "kg", SCOREP_USER_METRIC_TYPE_DOUBLE,
                            SCOREP_USER_METRIC_CONTEXT_GLOBAL)
    SCOREP_USER_METRIC_UINT64(count, 9)
    SCOREP_USER_METRIC_DOUBLE(mass, 1.5)

    for (i = 0; i < 2; i++) {
        SCOREP_USER_REGION_BEGIN(step, "step",
                                 SCOREP_USER_REGION_TYPE_DYNAMIC | SCOREP_USER_REGION_TYPE_PHASE)
        work();
        SCOREP_USER_REGION_END(step)
    }
    SCOREP_USER_REGION_INIT(shared, "shared", SCOREP_USER_REGION_TYPE_LOOP)
    SCOREP_USER_REGION_ENTER(shared)
    SCOREP_USER_REGION_END(shared)
    SCOREP_USER_REWIND_POINT(trial, "trial")
    SCOREP_USER_REWIND_CHECK(trial, i == 0)

    SCOREP_RECORDING_OFF()
    work();
    if (!SCOREP_RECORDING_IS_ON()) {
        SCOREP_RECORDING_ON()
    }
    SCOREP_USER_REGION_BY_NAME_BEGIN("named", SCOREP_USER_REGION_TYPE_COMMON)
    SCOREP_USER_REGION_BY_NAME_END("named")
#ifdef __cplusplus
    try {
        SCOREP_USER_REGION("thrown", SCOREP_USER_REGION_TYPE_FUNCTION)
        throw 1;
    } catch (int) {
    }
#endif
    puts("done");
    return 0;
}
