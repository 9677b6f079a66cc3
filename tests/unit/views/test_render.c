#include "support/unit.h"
#include "views/render.h"

#include <stdlib.h>

static void expect(void (*render)(const struct sonde_table *, const struct sonde_page *),
                   const char *expected)
{
    static const struct sonde_column columns[] = {{"n", "n", SONDE_TEXT, false},
                                                  {"c", "c", SONDE_COUNT, false},
                                                  {"t", "t", SONDE_SECONDS, false}};
    struct sonde_run run = {0};
    struct sonde_table table = {.view = "v", .run = &run};
    sonde_table_columns(&table, columns, 3);
    sonde_put_text(&table, "=\"\033\xff");
    sonde_put_integer(&table, UINT64_MAX);
    sonde_put_null(&table);
    char *text = NULL;
    size_t size = 0;
    struct sonde_page page = {open_memstream(&text, &size), 80, false};
    render(&table, &page);
    assert_int_equal(fclose(page.out), 0);
    assert_string_equal(text, expected);
    free(text);
    sonde_table_free(&table);
}

static void hostile_text_stays_text(void **state)
{
    (void)state;
    expect(sonde_render_json, "{\"view\": \"v\", \"rows\": [\n  {\"n\": \"=\\\"\\u001b\\ufffd\", "
                              "\"c\": 18446744073709551615, \"t\": null}\n], \"warnings\": []}\n");
    expect(sonde_render_csv, "n,c,t\n\"'=\"\"??\",18446744073709551615,\n");
    expect(sonde_render_text,
           "  n                              c\n  =\"??  18,446,744,073,709,551,615\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(hostile_text_stays_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
