#include "base/map.h"
#include "support/random.h"
#include "support/unit.h"

enum {
    SIDE = 40
};

static void behaves_like_a_table(void **state)
{
    (void)state;
    static uint64_t model[SIDE][SIDE];
    struct sonde_random random = sonde_random_seeded(1);
    struct sonde_map map = {0};
    size_t count = 0;
    for (uint64_t step = 1; step <= 200000; step++) {
        uint64_t a = sonde_random_below(&random, SIDE), b = sonde_random_below(&random, SIDE);
        uint64_t *value = &model[a][b];
        assert_int_equal(sonde_map_get(&map, a, b << 40), *value);
        count -= *value != 0;
        /* Phases of filling and of draining alternate. */
        *value = sonde_random_below(&random, 8) < (step / 10000 % 2 ? 1 : 7) ? step : 0;
        count += *value != 0;
        uint64_t before = sonde_map_get(&map, a, b << 40);
        if (*value)
            assert_true(sonde_map_put(&map, a, b << 40, *value));
        else
            assert_int_equal(sonde_map_remove(&map, a, b << 40), before);
        assert_int_equal(map.count, count);
    }
    sonde_map_free(&map);
    assert_int_equal(sonde_map_remove(&map, 0, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(behaves_like_a_table)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
