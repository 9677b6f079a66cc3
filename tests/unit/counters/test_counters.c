#include "adapters/counters/series.h"
#include "adapters/counters/sources/nic.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>
#include <string.h>

static void test_a_wrapping_counter_gives_its_true_rise(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(6);
    for (int i = 0; i < 10000; i++) {
        uint64_t limit = UINT64_MAX >> sonde_random_below(&random, 63);
        uint64_t before = sonde_random_next(&random) & limit;
        uint64_t rise = sonde_random_next(&random) & limit;
        assert_int_equal(sonde_counter_rise(before, (before + rise) & limit, limit), rise);
    }
    assert_int_equal(sonde_counter_rise(900, 50, 999), 150);
    assert_int_equal(sonde_counter_rise(900, 50, 0), 0);
    assert_int_equal(sonde_counter_rise(2000, 50, 999), 0);
}

static void check_series(const struct sonde_rec_series *series, uint64_t latest, size_t added)
{
    assert_in_range(series->count, added < 128 ? added : 128, SONDE_SERIES_POINTS);
    assert_int_equal(series->points[0].ticks, 1);
    assert_int_equal(series->points[series->count - 1].ticks, latest);
    for (size_t i = 1; i < series->count; i++) {
        const struct sonde_rec_point *point = &series->points[i];
        assert_true(point->ticks > point[-1].ticks);
        assert_true(point->value == (double)point->ticks * 3);
        assert_true(added < 1000 || point->ticks - point[-1].ticks < latest / 32);
    }
}

static void test_a_series_stays_bounded_and_even(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(6);
    struct sonde_rec_series *series =
        calloc(1, sizeof *series + SONDE_SERIES_POINTS * sizeof *series->points);
    uint64_t spacing = 0;
    uint64_t ticks = 1;
    for (size_t added = 1; added <= 20000; added++) {
        sonde_series_add(series, SONDE_SERIES_POINTS, &spacing,
                         (struct sonde_rec_point){ticks, (double)ticks * 3});
        sonde_series_add(series, SONDE_SERIES_POINTS, &spacing,
                         (struct sonde_rec_point){ticks - 1, -1});
        check_series(series, ticks, added);
        ticks += 50 + sonde_random_below(&random, 100);
    }
    free(series);
}

static void test_queues_are_told_from_other_numbers(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"rx_queue_12_xdp_bytes", "rx_queue_xdp_bytes"},
        {"rx3_packets", "rx_queue_packets"},
        {"tx-0.bytes", "tx_queue_bytes"},
        {"queue_7_tx_cnt", "queue_tx_cnt"},
        {"[4]: rx_discards", "queue_rx_discards"},
        {"rx_bytes[2]", "rx_bytes_queues"},
        {"rx_packets", NULL},
        {"rx_prio3_pause", NULL},
        {"rx_64_bytes_phy", NULL},
        {"tx_queue_stopped", NULL},
        {"rx1", NULL},
    };
    for (size_t i = 0; i < SONDE_COUNT_OF(cases); i++) {
        char summed[SONDE_NIC_NAME_SIZE];
        assert_int_equal(sonde_nic_queue_name(cases[i][0], summed), cases[i][1] != NULL);
        if (cases[i][1])
            assert_string_equal(summed, cases[i][1]);
    }
}

static void test_names_give_units_and_troubles(void **state)
{
    (void)state;
    const struct sonde_nic nic = {.name = "eth0"};
    assert_string_equal(sonde_nic_counter(&nic, "rx_prio3_bytes").unit, "B");
    assert_null(sonde_nic_counter(&nic, "rx_65_to_127_bytes_phy").unit);
    assert_int_equal(sonde_nic_counter(&nic, "rx_pause_ctrl_phy").flags, SONDE_COUNTER_TROUBLE);
    assert_int_equal(sonde_nic_counter(&nic, "interrupts").flags, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_wrapping_counter_gives_its_true_rise),
        cmocka_unit_test(test_a_series_stays_bounded_and_even),
        cmocka_unit_test(test_queues_are_told_from_other_numbers),
        cmocka_unit_test(test_names_give_units_and_troubles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
