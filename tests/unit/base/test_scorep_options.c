#include "base/options.h"

#include "support/unit.h"

#include <stdlib.h>

static int complaints;

static void count(void *context, const char *message, bool is_ours)
{
    (void)context, (void)message, (void)is_ours;
    complaints++;
}

static struct sonde_options load(char *first, char *second)
{
    struct sonde_options options;
    clearenv();
    putenv(first);
    if (second)
        putenv(second);
    complaints = 0;
    sonde_options_load(&options, count, NULL);
    return options;
}

static void switches_are_read_as_scorep_reads_them(void **state)
{
    (void)state;
    assert_true(load("SCOREP_ENABLE_TRACING=TRUE", NULL).trace);
    assert_true(load("SCOREP_ENABLE_TRACING=2", NULL).trace);
    assert_false(load("SCOREP_ENABLE_TRACING=maybe", NULL).trace);
    assert_false(load("SCOREP_ENABLE_TRACING=on", "SONDE_TRACE=0").trace);
    assert_int_equal(load("SCOREP_TIMER=clock_gettime", NULL).clock, SONDE_CLOCK_MONOTONIC);
}

static void each_variable_changes_its_feature_alone(void **state)
{
    (void)state;
    const struct {
        char *first, *second;
        uint32_t changed;
    } cases[] = {
        {"SCOREP_MEMORY_RECORDING=true", NULL, SONDE_FEATURE_MEMORY},
        {"SCOREP_MEMORY_RECORDING=false", "SCOREP_MPI_MEMORY_RECORDING=1", SONDE_FEATURE_MEMORY},
        {"SCOREP_IO_POSIX=false", NULL, SONDE_FEATURE_IO},
        {"SCOREP_IO_POSIX=", NULL, 0},
        {"SCOREP_CUDA_ENABLE=no", NULL, SONDE_FEATURE_GPU},
        {"SCOREP_CUDA_ENABLE=no", "SCOREP_OPENCL_ENABLE=api,kernel", 0},
        {"SCOREP_OPENCL_ENABLE=no", NULL, 0},
        {"SCOREP_ENABLE_UNWINDING=false", NULL, SONDE_FEATURE_SAMPLING},
        {"SCOREP_ENABLE_UNWINDING=true", "SCOREP_SAMPLING_EVENTS=", SONDE_FEATURE_SAMPLING},
    };
    uint32_t usual = load("UNRELATED=1", NULL).features;
    for (size_t i = 0; i < SONDE_COUNT_OF(cases); i++)
        assert_int_equal(load(cases[i].first, cases[i].second).features ^ usual, cases[i].changed);
}

static void sampling_events_need_unwinding(void **state)
{
    (void)state;
    char *on = "SCOREP_ENABLE_UNWINDING=true";
    assert_int_equal(load(on, "SCOREP_SAMPLING_EVENTS=timer@2000").sample_rate, 500);
    assert_string_equal(load(on, "SCOREP_SAMPLING_EVENTS=perf_cycles@7").sample_counter,
                        "cycles@7");
    assert_null(load("SCOREP_SAMPLING_EVENTS=perf_cycles@7", NULL).sample_counter);
    assert_int_equal(load(on, "SCOREP_SAMPLING_EVENTS=timer@0").sample_rate, 100);
    assert_int_equal(complaints, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(switches_are_read_as_scorep_reads_them),
        cmocka_unit_test(each_variable_changes_its_feature_alone),
        cmocka_unit_test(sampling_events_need_unwinding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
