#include "base/arena.h"
#include "support/random.h"
#include "support/unit.h"

#include <string.h>

static void assert_filled(const uint8_t *bytes, size_t size, uint8_t value)
{
    assert_true(!size || (bytes && bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0));
}

static void pieces_are_zeroed_aligned_and_apart(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(1);
    struct sonde_arena arena = {0};
    for (int round = 0; round < 20; round++) {
        uint8_t *pieces[255];
        size_t sizes[255];
        for (size_t i = 0; i < 255; i++) {
            sizes[i] = sonde_random_below(&random, 2U << sonde_random_below(&random, 17));
            pieces[i] = sonde_arena_alloc(&arena, sizes[i]);
            assert_true(pieces[i] && (uintptr_t)pieces[i] % 16 == 0);
            assert_filled(pieces[i], sizes[i], 0);
            if (pieces[i])
                memset(pieces[i], (int)i + 1, sizes[i]);
        }
        assert_null(sonde_arena_alloc(&arena, SIZE_MAX));
        for (size_t i = 0; i < 255; i++)
            assert_filled(pieces[i], sizes[i], (uint8_t)(i + 1));
        sonde_arena_free(&arena);
        assert_int_equal(arena.size, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(pieces_are_zeroed_aligned_and_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
