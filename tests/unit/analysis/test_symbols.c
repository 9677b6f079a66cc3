#include "analysis/demangle.h"
#include "analysis/symbol_ranges.h"
#include "analysis/symbol_store.h"

#include "support/random.h"
#include "support/unit.h"

#include <string.h>
#include <zlib.h>

static void assert_demangled(const char *symbol, bool maybe_fortran, const char *expected)
{
    char *name = sonde_demangle(symbol, maybe_fortran);
    assert_string_equal(name, expected);
    free(name);
}

static void names_read_as_in_the_source(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"_ZN9LAMMPS_NS4Comm8exchangeEv.isra.0.cold", "LAMMPS_NS::Comm::exchange()"},
        {"_Z4stepIiET_S0_", "step<int>(int)"},
        {"_Z4workv._omp_fn.2.cold", "work()._omp_fn.2"},
        {"work.constprop.0", "work"},
        {"read@@GLIBC_2.2.5", "read"},
        {".omp_outlined.", ".omp_outlined."},
        {"__solver_MOD_step.part.0", "solver::step"},
        {"__solver.inner_MOD_step", "solver::step"},
        {"solver_mp_step_", "solver::step"},
        {"_QMsolverFstepPinner", "solver::step::inner"},
        {"_QPadvance", "advance"},
        {"MAIN__", "MAIN"},
        {"advance_", "advance_"},
    };
    for (size_t i = 0; i < SONDE_COUNT_OF(cases); i++)
        assert_demangled(cases[i][0], false, cases[i][1]);
    assert_demangled("advance_", true, "advance");
}

static void ranges_agree_with_a_plain_search(void **state)
{
    (void)state;
    struct sonde_random generator = sonde_random_seeded(1);
    struct sonde_symbol_ranges ranges = {0};
    uint64_t starts[100], ends[100];
    for (size_t i = 0; i < 100; i++) {
        starts[i] = sonde_random_below(&generator, 900);
        ends[i] = starts[i] + sonde_random_below(&generator, 30);
        sonde_symbol_ranges_add(&ranges, starts[i], ends[i], i);
    }
    for (uint64_t address = 0; address < 1000; address++) {
        size_t best = 100;
        for (size_t i = 0; i < 100; i++)
            if (starts[i] <= address && address < ends[i] &&
                (best == 100 || starts[i] > starts[best]))
                best = i;
        const struct sonde_symbol_range *found = sonde_symbol_ranges_find(&ranges, address);
        assert_int_equal(found ? found->value : 100, best);
    }
    sonde_symbol_ranges_free(&ranges);
}

static char *encode_sample(size_t *size)
{
    struct sonde_symbol_store store = {0};
    struct sonde_location frames[] = {{"main", "main", "a.c", 3, true},
                                      {"f", NULL, "a.c", 9, true}};
    uint32_t binary = sonde_symbol_store_intern(&store, "00ff /a");
    sonde_symbol_store_put(
        &store, &(struct sonde_symbol_entry){16, binary, SONDE_SYMBOL_RESOLVED, 2, frames});
    sonde_symbol_store_put(
        &store, &(struct sonde_symbol_entry){32, binary, SONDE_SYMBOL_UNKNOWN, 1, frames});
    char *bytes = sonde_symbol_store_encode(&store, size);
    sonde_symbol_store_free(&store);
    return bytes;
}

static void the_store_keeps_what_was_resolved(void **state)
{
    (void)state;
    size_t size;
    char *bytes = encode_sample(&size);
    struct sonde_symbol_store store = {0};
    struct sonde_error error;
    for (size_t cut = 0; cut < size; cut++)
        assert_false(sonde_symbol_store_decode(&store, bytes, cut, &error));
    assert_true(sonde_symbol_store_decode(&store, bytes, size, &error));
    uint32_t binary = sonde_symbol_store_intern(&store, "00ff /a");
    assert_null(sonde_symbol_store_get(&store, binary, 32));
    const struct sonde_location *inner = &sonde_symbol_store_get(&store, binary, 16)->locations[1];
    assert_string_equal(inner->function, "f");
    assert_true(inner->line == 9 && !inner->linkage_name);
    sonde_symbol_store_free(&store);
    free(bytes);
}

static void a_right_checksum_earns_no_trust(void **state)
{
    (void)state;
    struct sonde_random generator = sonde_random_seeded(2);
    for (int round = 0; round < 2000; round++) {
        size_t size;
        char *bytes = encode_sample(&size);
        unsigned char *victim =
            (unsigned char *)bytes + 16 + sonde_random_below(&generator, size - 16);
        *victim ^= 1U << sonde_random_below(&generator, 8);
        struct sonde_symbol_store store = {0};
        struct sonde_error error;
        assert_false(sonde_symbol_store_decode(&store, bytes, size, &error));
        uint32_t checksum = crc32_z(0, (Bytef *)bytes + 16, size - 16);
        memcpy(bytes + 12, &checksum, sizeof checksum);
        sonde_symbol_store_decode(&store, bytes, size, &error);
        for (size_t i = 0; i < store.entry_count; i++)
            assert_true(strlen(store.entries[i].locations[0].function) < size);
        sonde_symbol_store_free(&store);
        free(bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_read_as_in_the_source),
        cmocka_unit_test(ranges_agree_with_a_plain_search),
        cmocka_unit_test(the_store_keeps_what_was_resolved),
        cmocka_unit_test(a_right_checksum_earns_no_trust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
