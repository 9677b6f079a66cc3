/* Counts 2000 page faults with a PAPI of its own, and shuts that down before 3000 more. */
#include "pages.h"

#include <papi.h>
#include <stdio.h>

int main(void)
{
    int set = PAPI_NULL;
    long long faults = 0;
    printf("initialised before: %d\n", PAPI_is_initialized());
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_create_eventset(&set) != PAPI_OK ||
        PAPI_add_named_event(set, "perf::PAGE-FAULTS") != PAPI_OK || PAPI_start(set) != PAPI_OK)
        return 1;
    touch(2000);
    PAPI_stop(set, &faults);
    printf("thousands of faults: %lld\n", faults / 1000);
    PAPI_shutdown();
    touch(3000);
    return 0;
}
