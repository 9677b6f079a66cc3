/* Regions within an instrumented function, and between two of them. */
#include <scorep/SCOREP_User.h>

#define KEPT __attribute__((noinline))

static volatile int sink;

KEPT void work(void)
{
    sink++;
}

KEPT void start_timer(void)
{
    SCOREP_USER_REGION_BY_NAME_BEGIN("timed", SCOREP_USER_REGION_TYPE_COMMON);
}

KEPT void stop_timer(void)
{
    SCOREP_USER_REGION_BY_NAME_END("timed");
}

KEPT void solve(void)
{
    SCOREP_USER_REGION_BY_NAME_BEGIN("inner", SCOREP_USER_REGION_TYPE_COMMON);
    work();
    SCOREP_USER_REGION_BY_NAME_END("inner");
}

int main(void)
{
    for (int i = 0; i < 300; i++) {
        start_timer();
        work();
        stop_timer();
        work();
    }
    for (int i = 0; i < 4; i++)
        solve();
    return 0;
}
