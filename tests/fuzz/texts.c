/* What people write, and what UCX prints. */
#include "analysis/rank_list.h"
#include "analysis/ucx_description.h"
#include "base/filter.h"
#include "base/mpip_options.h"
#include "base/option_table.h"
#include "base/selection.h"
#include "targets.h"

#include <stdlib.h>
#include <string.h>

void sonde_fuzz_filter(char *data, size_t size)
{
    struct sonde_error error = {{0}};
    struct sonde_filter filter = {0};
    sonde_fuzz_require(sonde_filter_parse(&filter, data, size, "input", &error) || error.text[0]);
    sonde_filter_excludes(&filter, "/src/main.c", "solve(int)", "_Z5solvei");
    sonde_filter_excludes(&filter, NULL, "main", NULL);
    sonde_filter_free(&filter);
}

void sonde_fuzz_selection(char *data, size_t size)
{
    struct sonde_error error = {{0}};
    struct sonde_selection selection = {0};
    sonde_fuzz_require(sonde_selection_parse(&selection, data, size, "input", &error) ||
                       error.text[0]);
    for (size_t i = 0; i < selection.count; i++) {
        const struct sonde_instances *interval = &selection.intervals[i];
        sonde_fuzz_require(sonde_selection_has(&selection, interval->name, interval->first));
        sonde_fuzz_require(sonde_selection_has(&selection, interval->name, interval->last));
    }
    sonde_selection_free(&selection);
}

/* The input is the value of every option, and of each variable of the other tools. */
void sonde_fuzz_options(char *data, size_t size)
{
    (void)size;
    struct sonde_error error;
    struct sonde_options options;
    sonde_options_default(&options);
    for (const struct sonde_option *option = sonde_option_table; option->name; option++) {
        char text[PATH_MAX];
        if (sonde_option_parse(option, data, &options, &error))
            sonde_option_format(option, &options, text);
    }
    for (const struct sonde_foreign_variable *row = sonde_foreign_variables; row->name; row++) {
        error.text[0] = '\0';
        if (row->apply)
            row->apply(&options, data, &error);
    }
}

void sonde_fuzz_mpip(char *data, size_t size)
{
    (void)size;
    struct sonde_mpip_options options;
    sonde_mpip_options_parse(data, &options, NULL, NULL);
    sonde_fuzz_require(options.depth <= SONDE_MPIP_MAX_DEPTH);
    sonde_fuzz_require(memchr(options.directory, 0, sizeof options.directory));
}

void sonde_fuzz_ranks(char *data, size_t size)
{
    (void)size;
    struct sonde_error error;
    struct sonde_rank_list list = {0};
    if (sonde_rank_list_parse(&list, data, &error)) {
        sonde_fuzz_require(sonde_rank_list_has(&list, list.ranges[0].last));
        free(sonde_rank_list_phrase(&list));
    }
    free(list.ranges);
}

void sonde_fuzz_ucx(char *data, size_t size)
{
    (void)size;
    static struct sonde_ucx_description description;
    sonde_ucx_description_parse(&description, data);
    sonde_ucx_lane_for(&description, "am");
}
