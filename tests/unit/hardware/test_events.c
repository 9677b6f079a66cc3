/* What this machine may be unable to count: the encodings of events, scaling, and PAPI's formulas.
 */
#include "adapters/counters/sources/papi_formula.h"
#include "adapters/counters/sources/perf_names.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdio.h>

static void assert_event(const char *name, uint32_t type, uint64_t config)
{
    struct perf_event_attr event;
    assert_true(sonde_perf_parse(name, &event));
    assert_int_equal(event.type, type);
    assert_int_equal(event.config, config);
}

static void names_have_the_kernels_numbers(void **state)
{
    (void)state;
    assert_event("cpu-cycles", PERF_TYPE_HARDWARE, 0);
    assert_event("idle-cycles-backend", PERF_TYPE_HARDWARE, 8);
    assert_event("cs", PERF_TYPE_SOFTWARE, 3);
    assert_event("L1-dcache-loads", PERF_TYPE_HW_CACHE, 0);
    assert_event("LLC-store-misses", PERF_TYPE_HW_CACHE, 0x10102);
    assert_event("dTLB-prefetches", PERF_TYPE_HW_CACHE, 0x203);
    assert_event("r1a8", PERF_TYPE_RAW, 0x1a8);

    struct perf_event_attr event;
    assert_true(sonde_perf_parse("instructions:u", &event));
    assert_true(event.exclude_kernel && !event.exclude_user);
    static const char *const wrong[] = {"",      "r",  "rx_bytes", "cycles:",           "cycles:p",
                                        "cycle", "//", "msr/",     "r12345678901234567"};
    for (size_t i = 0; i < SONDE_COUNT_OF(wrong); i++)
        assert_false(sonde_perf_parse(wrong[i], &event));
}

static uint64_t advance(struct sonde_perf_totals *totals, uint64_t enabled, uint64_t running,
                        uint64_t count)
{
    sonde_perf_totals_advance(totals, &(struct sonde_perf_reading){1, enabled, running, {count}});
    return totals->counts[0];
}

static void shared_hardware_is_scaled(void **state)
{
    (void)state;
    struct sonde_perf_totals whole = {0};
    assert_int_equal(advance(&whole, 100, 100, 7), 7);
    assert_false(whole.scaled);

    struct sonde_perf_totals shared = {0};
    assert_int_equal(advance(&shared, 100, 0, 0), 0);
    assert_int_equal(advance(&shared, 200, 50, 100), 400);  /* 2 in each ns, for 200 ns */
    assert_int_equal(advance(&shared, 300, 50, 100), 600);  /* not run: the same rate */
    assert_int_equal(advance(&shared, 400, 75, 200), 1000); /* 4 in each ns, for 100 ns */
    assert_true(shared.scaled);
}

static void a_steady_rate_is_recovered(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(1);
    struct sonde_perf_totals totals = {0};
    uint64_t enabled = 1;
    uint64_t running = 1;
    for (int i = 0; i < 10000; i++) {
        uint64_t stretch = sonde_random_below(&random, 1000);
        enabled += stretch;
        running += sonde_random_below(&random, 2) * sonde_random_below(&random, stretch + 1);
        assert_int_equal(advance(&totals, enabled, running, 3 * running), 3 * enabled);
    }
}

static void formulas_give_weights(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(2);
    struct sonde_perf_recipe recipe = {.count = 3};
    for (int i = 0; i < 1000; i++) {
        char formula[128];
        int a = (int)sonde_random_below(&random, 100);
        int b = (int)sonde_random_below(&random, 100);
        snprintf(formula, sizeof formula, "%d|N0|N2|+|*|N1|%d|*|-|N2|4|/|+|", a, b);
        assert_true(sonde_papi_weigh("DERIVED_POSTFIX", formula, &recipe));
        assert_true(recipe.weights[0] == a && recipe.weights[1] == -b &&
                    recipe.weights[2] == a + 0.25);
    }
    assert_true(sonde_papi_weigh("DERIVED_SUB", "", &recipe));
    assert_true(recipe.weights[0] == 1 && recipe.weights[1] == -1 && recipe.weights[2] == -1);
}

static void other_formulas_are_refused(void **state)
{
    (void)state;
    static const char *const wrong[] = {"N0|N1|/|", "N0|N1|*|", "N0|1|+|", "N0|#|*|", "N0|0|/|",
                                        "N3|",      "N0|+|",    "N0|N1|",  "N",       ""};
    struct sonde_perf_recipe recipe = {.count = 3};
    for (size_t i = 0; i < SONDE_COUNT_OF(wrong); i++)
        assert_false(sonde_papi_weigh("DERIVED_POSTFIX", wrong[i], &recipe));
    assert_false(sonde_papi_weigh("DERIVED_PS", "", &recipe));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_have_the_kernels_numbers),
        cmocka_unit_test(shared_hardware_is_scaled),
        cmocka_unit_test(a_steady_rate_is_recovered),
        cmocka_unit_test(formulas_give_weights),
        cmocka_unit_test(other_formulas_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
