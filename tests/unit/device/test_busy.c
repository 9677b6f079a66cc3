#include "adapters/device/busy.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdbool.h>

enum {
    LENGTH = 4000,
    LONGEST = 12
};

/* Adds spans that move forward but start up to `disorder` early, and compares with a bitmap. */
static struct sonde_busy try_spans(uint64_t seed, size_t capacity, uint64_t disorder)
{
    static struct sonde_busy_span spans[LENGTH];
    bool covered[2 * LENGTH + LONGEST] = {false};
    struct sonde_busy busy = {.spans = spans, .capacity = capacity};
    struct sonde_random random = sonde_random_seeded(seed);
    uint64_t total = 0;
    for (uint64_t now = LENGTH; now < 2 * LENGTH; now += 10) {
        uint64_t start = now - sonde_random_below(&random, disorder);
        uint64_t end = start + sonde_random_below(&random, LONGEST);
        for (uint64_t time = start; time < end; time++) {
            total += !covered[time];
            covered[time] = true;
        }
        sonde_busy_add(&busy, start, end);
        assert_in_range(total, busy.total - busy.unsure, busy.total);
    }
    return busy;
}

static void is_exact_in_any_order_while_there_is_room(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++)
        assert_int_equal(try_spans(seed, LENGTH, LENGTH).unsure, 0);
}

static void is_exact_in_little_room_if_work_is_not_late(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct sonde_busy busy = try_spans(seed, 32, 30);
        assert_true(busy.horizon && !busy.unsure);
    }
}

static void bounds_what_comes_too_late(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++)
        assert_true(try_spans(seed, 2 + seed % 7, LENGTH).unsure);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_exact_in_any_order_while_there_is_room),
        cmocka_unit_test(is_exact_in_little_room_if_work_is_not_late),
        cmocka_unit_test(bounds_what_comes_too_late)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
