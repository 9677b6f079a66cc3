#include "adapters/memory/blocks.h"
#include "support/random.h"
#include "support/unit.h"

enum {
    KEYS = 5000,
    STEPS = 40000,
};

static struct sonde_blocks blocks;
static uint64_t sizes[KEYS + 1]; /* the model; 0 for no block */

static void put(uint64_t number, uint64_t size)
{
    struct sonde_block block = {.key = 16 * number, .size = size};
    assert_true(sonde_blocks_put(&blocks, &block));
    assert_int_equal(block.key ? block.size : 0, sizes[number]);
    sizes[number] = size;
}

static void take(uint64_t number)
{
    struct sonde_block block = {0};
    assert_int_equal(sonde_blocks_take(&blocks, 16 * number, &block), sizes[number] != 0);
    assert_int_equal(block.size, sizes[number]);
    sizes[number] = 0;
}

static void agrees_with_an_array_as_it_grows_and_shrinks(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(1);
    for (uint64_t tenths_put = 9; tenths_put < 10; tenths_put -= 4) {
        for (uint64_t step = 1; step <= STEPS; step++) {
            uint64_t number = 1 + sonde_random_below(&random, KEYS);
            if (sonde_random_below(&random, 10) < tenths_put)
                put(number, step);
            else
                take(number);
        }
        assert_in_range(blocks.capacity, blocks.count, 8 * (blocks.count + 1));
    }
    for (uint64_t number = 1; number <= KEYS; number++)
        take(number);
    assert_int_equal(blocks.count, 0);
    assert_int_equal(blocks.capacity, 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_an_array_as_it_grows_and_shrinks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
