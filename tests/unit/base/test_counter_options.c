#include "base/options.h"
#include "support/unit.h"

#include <stdlib.h>

static void count_complaint(void *count, const char *message, bool is_ours)
{
    (void)message;
    (void)is_ours;
    ++*(int *)count;
}

/* `settings` ends with NULL. */
static struct sonde_options load(char **settings, int expected_complaints)
{
    struct sonde_options options;
    int complaints = 0;
    clearenv();
    for (; *settings; settings++)
        putenv(*settings);
    sonde_options_load(&options, count_complaint, &complaints);
    assert_int_equal(complaints, expected_complaints);
    return options;
}

static void test_lists_of_counters_are_joined(void **state)
{
    (void)state;
    char *settings[] = {"SCOREP_METRIC_PAPI=PAPI_TOT_INS; perf::CS;", "SCOREP_METRIC_PAPI_SEP=;",
                        "SCOREP_METRIC_PERF=cycles", "OPENSS_HWCSAMP_EVENTS=PAPI_L1_DCM", NULL};
    assert_string_equal(load(settings, 0).counters,
                        "papi:PAPI_TOT_INS,papi:perf::CS,perf:cycles,papi:PAPI_L1_DCM");
    assert_string_equal(
        load((char *[]){"SCOREP_METRIC_PERF=cycles", "SONDE_COUNTERS=rapl", NULL}, 0).counters,
        "rapl");
    assert_null(load((char *[]){"SCOREP_METRIC_PAPI=", NULL}, 0).counters);
}

static void test_open_speedshops_overflow_has_its_defaults(void **state)
{
    (void)state;
    assert_string_equal(load((char *[]){"OPENSS_HWC_EVENT=PAPI_L1_DCM", NULL}, 0).sample_counter,
                        "PAPI_L1_DCM@100000000");
    assert_string_equal(load((char *[]){"CBTF_HWCTIME_THRESHOLD=500", NULL}, 0).sample_counter,
                        "PAPI_TOT_CYC@500");
    assert_int_equal(load((char *[]){"OPENSS_HWCSAMP_RATE=250", NULL}, 0).sample_rate, 250);
}

static void test_the_ucx_plugin_becomes_a_feature(void **state)
{
    (void)state;
    char *settings[] = {"SCOREP_METRIC_PLUGINS=a,scorep_plugin_ucx,b",
                        "SCOREP_METRIC_SCOREP_PLUGIN_MPI=UCX@20", NULL};
    struct sonde_options options = load(settings, 0);
    assert_int_equal(options.features & (SONDE_FEATURE_UCX | SONDE_FEATURE_NIC), SONDE_FEATURE_UCX);
    assert_string_equal(options.metric_plugins, "a,b");
    assert_int_equal(options.ucx_limit, 20);
    assert_int_equal(load((char *[]){"SCOREP_METRIC_SCOREP_PLUGIN_UCX=UCX@1", NULL}, 0).ucx_limit,
                     0);
    assert_int_equal(load((char *[]){"SCOREP_METRIC_SCOREP_PLUGIN_UCX=UCX@x", NULL}, 1).ucx_limit,
                     0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lists_of_counters_are_joined),
        cmocka_unit_test(test_open_speedshops_overflow_has_its_defaults),
        cmocka_unit_test(test_the_ucx_plugin_becomes_a_feature),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
