#include "base/mpip_options.h"

#include "support/random.h"
#include "support/unit.h"

#include <stdio.h>
#include <string.h>

struct complaints {
    int count;
    char last[200];
};

static void collect(void *context, const char *message)
{
    struct complaints *complaints = context;
    complaints->count++;
    snprintf(complaints->last, sizeof complaints->last, "%s", message);
}

static void takes_every_spelling(void **state)
{
    (void)state;
    struct sonde_mpip_options options;
    assert_true(
        sonde_mpip_options_parse("-t10.5,-k2\t-cy -f out -om 64 -d -d", &options, NULL, NULL));
    assert_true(options.time_threshold == 10.5 && options.depth == 2);
    assert_true(options.concise && options.collective_histogram && options.start_paused);
    assert_false(options.hide_details);
    assert_int_equal(options.size_threshold, 64);
    assert_string_equal(options.directory, "out");
}

static void a_mistake_draws_one_message_and_spares_the_rest(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"-k x -c", "-k"},   {"-k -c", "-k"},       {"-k -1 -c", "-k"},
        {"-t 100 -c", "-t"}, {"-s 1 -c", "-s"},     {"-qc", "-q"},
        {"-c -f", "-f"},     {"stray -c", "stray"}, {"-m 99999999999999999999 -c", "-m"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct sonde_mpip_options options;
        struct complaints complaints = {0};
        assert_false(sonde_mpip_options_parse(cases[i][0], &options, collect, &complaints));
        assert_int_equal(complaints.count, 1);
        assert_non_null(strstr(complaints.last, cases[i][1]));
        assert_true(options.concise && options.depth == 1 && !options.has_size_threshold);
    }
}

static void any_text_leaves_values_in_range(void **state)
{
    (void)state;
    static const char alphabet[] = "---  ,kktfmsxcq0199.\xff";
    struct sonde_random generator = sonde_random_seeded(1);
    for (int round = 0; round < 5000; round++) {
        char text[24] = "";
        for (size_t i = sonde_random_below(&generator, sizeof text); i--;)
            text[i] = alphabet[sonde_random_below(&generator, sizeof alphabet - 1)];
        struct sonde_mpip_options options;
        struct complaints complaints = {0};
        bool good = sonde_mpip_options_parse(text, &options, collect, &complaints);
        assert_true(good == !complaints.count);
        assert_true(options.depth <= 8 && options.time_threshold < 100 && options.directory[0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_every_spelling),
        cmocka_unit_test(a_mistake_draws_one_message_and_spares_the_rest),
        cmocka_unit_test(any_text_leaves_values_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
