#include "base/filter.h"

#include "support/random.h"
#include "support/unit.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define REGIONS "SCOREP_REGION_NAMES_BEGIN "
#define FILES "SCOREP_FILE_NAMES_BEGIN "

static bool excludes(const char *text, const char *file, const char *name, const char *mangled)
{
    struct sonde_filter filter;
    struct sonde_error error;
    assert_true(sonde_filter_parse(&filter, text, strlen(text), "f", &error));
    bool result = sonde_filter_excludes(&filter, file, name, mangled);
    sonde_filter_free(&filter);
    return result;
}

static void files_and_regions_are_judged_apart(void **state)
{
    (void)state;
    const char *text = FILES "EXCLUDE */lib/* a.c INCLUDE */keep.c SCOREP_FILE_NAMES_END\n" REGIONS
                             "EXCLUDE small INCLUDE f";
    assert_true(excludes(text, "/x/lib/deep/b.c", "f", NULL));
    assert_false(excludes(text, "/x/lib/keep.c", "f", NULL));
    assert_true(excludes(text, "/x/lib/keep.c", "small", NULL));
    assert_false(excludes(text, "/x/a.c", "f", NULL));
    assert_false(excludes(FILES "EXCLUDE *", NULL, "f", NULL));
    assert_false(excludes("", "a.c", "f", NULL));
}

static void an_action_resets_mangled(void **state)
{
    (void)state;
    const char *text = REGIONS "EXCLUDE MANGLED _Z1a* plain DEMANGLED b() MANGLED EXCLUDE _Z1cv";
    assert_true(excludes(text, NULL, "a()", "_Z1av"));
    assert_true(excludes(text, NULL, "plain", NULL));
    assert_false(excludes(text, NULL, "plain", "plain_"));
    assert_true(excludes(text, NULL, "b()", "_Z1bv"));
    assert_false(excludes(text, NULL, "c()", "_Z1cv"));
}

static void a_comment_starts_even_inside_a_word(void **state)
{
    (void)state;
    const char *text = REGIONS "EXCLUDE a#b c\\\n\td\\#e int\\ f(char\\*) # g";
    assert_true(excludes(text, NULL, "a", NULL));
    assert_true(excludes(text, NULL, "d#e", NULL));
    assert_true(excludes(text, NULL, "int f(char*)", NULL));
    assert_false(excludes(text, NULL, "int f(char**)", NULL));
    assert_false(excludes(text, NULL, "g", NULL));
}

static void an_error_names_line_and_cause(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"# a\r\n\r\nEXCLUDE a", "f:3: expected SCOREP_REGION_NAMES_BEGIN or"},
        {REGIONS "\nexclude a", "f:2: expected EXCLUDE or INCLUDE before 'exclude'"},
        {REGIONS "MANGLED a", "f:1: expected EXCLUDE or INCLUDE before 'MANGLED'"},
        {FILES "\rEXCLUDE\rMANGLED\r", "f:3: MANGLED applies to region names"},
        {FILES "SCOREP_REGION_NAMES_END", "f:1: SCOREP_REGION_NAMES_END comes before SCOREP_FILE"},
        {REGIONS "\n" REGIONS, "f:2: SCOREP_REGION_NAMES_BEGIN comes before"},
        {REGIONS "EXCLUDE a\\", "f:1: a backslash ends the line"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct sonde_filter filter;
        struct sonde_error error;
        assert_false(sonde_filter_parse(&filter, cases[i][0], strlen(cases[i][0]), "f", &error));
        assert_memory_equal(error.text, cases[i][1], strlen(cases[i][1]));
        assert_false(sonde_filter_excludes(&filter, "a", "a", "a"));
    }
}

static void make_word(struct sonde_random *generator, const char *alphabet, char word[5])
{
    size_t length = 1 + sonde_random_below(generator, 4);
    for (size_t i = 0; i < length; i++)
        word[i] = alphabet[sonde_random_below(generator, strlen(alphabet))];
    word[length] = '\0';
}

static void the_last_matching_rule_wins(void **state)
{
    (void)state;
    struct sonde_random generator = sonde_random_seeded(1);
    for (int round = 0; round < 3000; round++) {
        char text[256];
        char name[5];
        char *end = stpcpy(text, REGIONS);
        bool expected = false;
        make_word(&generator, "ab", name);
        for (int i = 0; i < 6; i++) {
            char pattern[5];
            bool is_exclusion = sonde_random_below(&generator, 2);
            make_word(&generator, "aabb*?[]", pattern);
            end += sprintf(end, "%s %s\n", is_exclusion ? "EXCLUDE" : "INCLUDE", pattern);
            expected = fnmatch(pattern, name, 0) == 0 ? is_exclusion : expected;
        }
        assert_int_equal(excludes(text, NULL, name, NULL), expected);
    }
}

static void an_escaped_name_matches_itself_alone(void **state)
{
    (void)state;
    static const char alphabet[] = "a #*?[]!\\\xff";
    struct sonde_random generator = sonde_random_seeded(2);
    char text[128] = REGIONS "EXCLUDE ";
    char *pattern = text + strlen(text);
    for (int round = 0; round < 2000; round++) {
        char name[5];
        char other[5];
        make_word(&generator, alphabet, name);
        make_word(&generator, alphabet, other);
        sonde_filter_escape(name, pattern);
        assert_true(excludes(text, NULL, name, NULL));
        assert_int_equal(excludes(text, NULL, other, NULL), !strcmp(name, other));
    }
    sonde_filter_escape("INCLUDE", pattern);
    assert_true(excludes(text, NULL, "INCLUDE", NULL));
    sonde_filter_escape("two\nlines\u00a0\ufeff", pattern);
    assert_true(excludes(text, NULL, "two\nlines\u00a0\ufeff", NULL));
    assert_true(excludes(REGIONS "EXCLUDE a\u00a0b", NULL, "b", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_and_regions_are_judged_apart),
        cmocka_unit_test(an_action_resets_mangled),
        cmocka_unit_test(a_comment_starts_even_inside_a_word),
        cmocka_unit_test(an_error_names_line_and_cause),
        cmocka_unit_test(the_last_matching_rule_wins),
        cmocka_unit_test(an_escaped_name_matches_itself_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
