/* Joins the parts that measure UCX to the runtime. Each of them starts when the program calls it.
 */
#include "runtime/adapter.h"

#include "adapters/ucx/endpoints.h"
#include "adapters/ucx/library.h"
#include "adapters/ucx/statistics.h"
#include "adapters/ucx/traffic.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <stdio.h>

static void start(void)
{
    char limit[24];
    snprintf(limit, sizeof limit, "%llu", (unsigned long long)sonde_process_options()->ucx_limit);
    sonde_store_property(SONDE_UCX_LIMIT_PROPERTY, limit);
}

static void forget(void)
{
    sonde_ucx_library_forget();
    sonde_ucx_traffic_forget();
    sonde_ucx_endpoints_forget();
    sonde_ucx_statistics_forget();
}

const struct sonde_adapter sonde_ucx_adapter = {
    .feature = SONDE_FEATURE_UCX, .start = start, .forget = forget};
