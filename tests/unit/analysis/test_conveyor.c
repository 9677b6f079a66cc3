#include "analysis/conveyor.h"
#include "base/hash.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdatomic.h>

struct item {
    uint64_t number, effort, result;
};

struct counts {
    atomic_uint_fast64_t prepared;
    uint64_t finished;
};

static uint64_t work(const struct item *item)
{
    uint64_t hash = item->number;
    for (uint64_t i = 0; i <= item->effort; i++)
        hash = sonde_hash_add(hash, i);
    return hash;
}

static void prepare(void *context, void *untyped)
{
    struct item *item = untyped;
    item->result = work(item);
    ((struct counts *)context)->prepared++;
}

static void finish(void *context, void *untyped)
{
    const struct item *item = untyped;
    assert_int_equal(item->number, ((struct counts *)context)->finished++);
    assert_int_equal(item->result, work(item));
}

static void items_are_prepared_once_and_finished_in_order(void **state)
{
    (void)state;
    struct sonde_random generator = sonde_random_seeded(1);
    for (uint64_t count = 0; count < 3000; count = 2 * count + 1) {
        struct counts counts = {0};
        struct sonde_conveyor *conveyor =
            sonde_conveyor_open(sizeof(struct item), prepare, finish, &counts);
        for (uint64_t i = 0; i < count; i++) {
            struct item item = {.number = i, .effort = sonde_random_below(&generator, 4000)};
            sonde_conveyor_add(conveyor, &item, sonde_random_below(&generator, 4 << 20));
            if (sonde_random_below(&generator, 200) == 0) {
                sonde_conveyor_drain(conveyor);
                assert_int_equal(counts.finished, i + 1);
            }
        }
        sonde_conveyor_close(conveyor);
        assert_int_equal(counts.prepared, count);
        assert_int_equal(counts.finished, count);
    }
}

static void a_huge_item_is_finished_before_the_next_comes(void **state)
{
    (void)state;
    struct counts counts = {0};
    struct sonde_conveyor *conveyor =
        sonde_conveyor_open(sizeof(struct item), prepare, finish, &counts);
    for (uint64_t i = 0; i < 20; i++) {
        sonde_conveyor_add(conveyor, &(struct item){.number = i}, (size_t)1 << 30);
        assert_int_equal(counts.finished, i + 1);
    }
    sonde_conveyor_close(conveyor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_are_prepared_once_and_finished_in_order),
        cmocka_unit_test(a_huge_item_is_finished_before_the_next_comes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
