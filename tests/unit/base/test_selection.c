#include "base/selection.h"

#include "base/compiler.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdio.h>
#include <string.h>

enum {
    NAMES = 4,
    INSTANCES = 40,
    TEXT_SIZE = 4096
};

static const char *const names[NAMES] = {"a", "ab", "ns::f(int,int)", "3"};

static void an_error_names_line_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a 1\r\n\r\nb 2-3", "f:3: '2-3' is not N"},
        {"my region", "f:1: 'region' is not N"},
        {"a 1:2:3", "f:1: '1:2:3' is not N"},
        {"a\na 5:4", "f:2: '5:4' ends before it begins"},
        {"a 18446744073709551616", "f:1: '18446744073709551616' has a number that is too large"},
        {"a 1:99999999999999999999", "f:1: '1:99999999999999999999' has a number"},
        {" \n# a 1\n", "f names no region"},
    };
    for (size_t i = 0; i < SONDE_COUNT_OF(cases); i++) {
        struct sonde_selection selection;
        struct sonde_error error;
        assert_false(
            sonde_selection_parse(&selection, cases[i][0], strlen(cases[i][0]), "f", &error));
        assert_memory_equal(error.text, cases[i][1], strlen(cases[i][1]));
        assert_int_equal(selection.count, 0);
    }
}

static void write_interval(struct sonde_random *random, FILE *out, bool chosen[INSTANCES])
{
    static const char *const separators[] = {" ", "\t", " ,", " , "};
    unsigned first = (unsigned)sonde_random_below(random, INSTANCES - 4);
    unsigned last = first + (unsigned)sonde_random_below(random, 4);
    uint64_t form = sonde_random_below(random, 12);
    fputs(separators[sonde_random_below(random, SONDE_COUNT_OF(separators))], out);
    if (form == 0) {
        fprintf(out, "%u:", first);
        last = INSTANCES - 1;
    } else if (form == 1) {
        fprintf(out, ":%u", last);
        first = 0;
    } else {
        fprintf(out, first == last ? "%u" : "%u:%u", first, last);
    }
    for (unsigned i = first; i <= last; i++)
        chosen[i] = true;
}

static void write_file(struct sonde_random *random, char *text, bool chosen[NAMES][INSTANCES])
{
    FILE *out = fmemopen(text, TEXT_SIZE, "w");
    assert_non_null(out);
    fputs(sonde_random_below(random, 2) ? "\xef\xbb\xbf" : "", out);
    for (uint64_t lines = 1 + sonde_random_below(random, 12); lines-- > 0;) {
        size_t name = sonde_random_below(random, NAMES);
        uint64_t count = sonde_random_below(random, 8);
        fputs(names[name], out);
        if (!count)
            memset(chosen[name], true, INSTANCES);
        while (count-- > 0)
            write_interval(random, out, chosen[name]);
        if (lines)
            fputs(sonde_random_below(random, 2) ? "\r\n" : "\n\n ", out);
    }
    fclose(out);
}

static void an_instance_is_selected_if_any_interval_holds_it(void **state)
{
    (void)state;
    struct sonde_random random = sonde_random_seeded(1);
    for (int round = 0; round < 500; round++) {
        char text[TEXT_SIZE];
        bool chosen[NAMES][INSTANCES] = {{false}};
        write_file(&random, text, chosen);
        struct sonde_selection selection;
        struct sonde_error error;
        assert_true(sonde_selection_parse(&selection, text, strlen(text), "f", &error));
        for (size_t name = 0; name < NAMES; name++) {
            for (size_t i = 0; i < INSTANCES; i++)
                assert_int_equal(sonde_selection_has(&selection, names[name], i), chosen[name][i]);
            assert_int_equal(sonde_selection_lists(&selection, names[name]),
                             memchr(chosen[name], true, INSTANCES) != NULL);
        }
        assert_false(sonde_selection_lists(&selection, "aa"));
        sonde_selection_free(&selection);
    }
}

static void any_text_is_read_or_refused_by_name(void **state)
{
    (void)state;
    static const char alphabet[] = "a0919::, \t\n\r#\xff";
    struct sonde_random random = sonde_random_seeded(2);
    for (int round = 0; round < 3000; round++) {
        char text[24];
        size_t size = sonde_random_below(&random, sizeof text);
        for (size_t i = 0; i < size; i++)
            text[i] = alphabet[sonde_random_below(&random, sizeof alphabet)];
        struct sonde_selection selection;
        struct sonde_error error;
        if (sonde_selection_parse(&selection, text, size, "the file", &error))
            assert_true(sonde_selection_lists(&selection, selection.intervals[0].name));
        else
            assert_non_null(strstr(error.text, "the file"));
        sonde_selection_free(&selection);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_names_line_and_cause),
        cmocka_unit_test(an_instance_is_selected_if_any_interval_holds_it),
        cmocka_unit_test(any_text_is_read_or_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
