#include "base/option_table.h"
#include "support/random.h"
#include "support/unit.h"

#include <string.h>

static struct sonde_options load_with(const char *first, const char *second)
{
    const char *entries[] = {first, second};
    clearenv();
    for (size_t i = 0; i < SONDE_COUNT_OF(entries) && entries[i]; i++)
        putenv((char *)entries[i]);
    struct sonde_options options;
    sonde_options_load(&options, NULL, NULL);
    return options;
}

static void pcontrol_follows_other_tools_unless_ours_is_set(void **state)
{
    (void)state;
    static const struct {
        const char *first, *second;
        enum sonde_pcontrol expected;
    } cases[] = {
        {NULL, NULL, SONDE_PCONTROL_IGNORED},
        {"CBTF_START_ENABLED=1", NULL, SONDE_PCONTROL_IGNORED},
        {"CBTF_ENABLE_MPI_PCONTROL=1", NULL, SONDE_PCONTROL_PAUSED},
        {"OPENSS_ENABLE_MPI_PCONTROL=1", "CBTF_START_ENABLED=1", SONDE_PCONTROL_RECORDING},
        {"CBTF_DEBUG_MPI_PCONTROL=1", "OPENSS_START_ENABLED=1", SONDE_PCONTROL_RECORDING},
        {"MPIP=", NULL, SONDE_PCONTROL_RECORDING},
        {"MPIP=-o", NULL, SONDE_PCONTROL_PAUSED},
        {"MPIP=-o", "SONDE_PCONTROL=ignored", SONDE_PCONTROL_IGNORED},
    };
    for (size_t i = 0; i < SONDE_COUNT_OF(cases); i++)
        assert_int_equal(load_with(cases[i].first, cases[i].second).pcontrol, cases[i].expected);
    assert_int_equal(load_with("SCOREP_MPI_ENABLE_GROUPS=P2P:io,~io", NULL).mpi_groups,
                     SONDE_MPI_GROUP_P2P);
}

static void values_are_refused_whole_or_survive_formatting(void **state)
{
    (void)state;
    static const char *const pieces[] = {"all", "~", ",", "p2p", "mpi", "1",      "64",
                                         "K",   "G", "-", "yes", " ",   "paused", "99999999999"};
    struct sonde_random random = sonde_random_seeded(1);
    for (int round = 0; round < 2000; round++) {
        char text[64] = "";
        char *end = text;
        for (uint64_t count = sonde_random_below(&random, 5); count; count--)
            end = stpcpy(end, pieces[sonde_random_below(&random, SONDE_COUNT_OF(pieces))]);
        for (const struct sonde_option *option = sonde_option_table; option->name; option++) {
            struct sonde_options parsed;
            struct sonde_options copy;
            struct sonde_error error;
            char first[PATH_MAX];
            char second[PATH_MAX];
            sonde_options_default(&parsed);
            sonde_options_default(&copy);
            bool good = sonde_option_parse(option, text, &parsed, &error);
            sonde_option_format(option, &parsed, first);
            assert_true(!good || sonde_option_parse(option, first, &copy, &error));
            sonde_option_format(option, &copy, second);
            assert_string_equal(first, second);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_refused_whole_or_survive_formatting),
        cmocka_unit_test(pcontrol_follows_other_tools_unless_ours_is_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
