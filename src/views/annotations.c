#include "views/annotations.h"

#include "analysis/annotations.h"
#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum {
    SUMMARY_ROWS = 8,
    TEXT_RANGES = 6
};

static bool says_the_same(const struct sonde_metadatum *a, const struct sonde_metadatum *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->value, b->value) == 0;
}

bool sonde_build_metadata(const struct sonde_request *request, struct sonde_table *table,
                          struct sonde_error *error)
{
    (void)error;
    static const struct sonde_column columns[] = {{"name", "name", SONDE_TEXT, false},
                                                  {"value", "value", SONDE_SOURCE, false},
                                                  {"ranks", "ranks", SONDE_TEXT, false}};
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    size_t count = 0;
    struct sonde_metadatum *list = sonde_metadata_read(request->run, &count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct sonde_rank_list ranks = {0};
        for (; end < count && says_the_same(&list[first], &list[end]); end++) {
            uint32_t rank = list[end].rank->number;
            if (sonde_request_has(request, rank))
                sonde_rank_list_add(&ranks, rank, rank);
        }
        if (ranks.count) {
            sonde_put_text(table, list[first].name);
            sonde_put_text(table, list[first].value);
            sonde_put_ranks(table, &ranks, request->for_text ? TEXT_RANGES : SIZE_MAX);
        }
        free(ranks.ranges);
    }
    free(list);
    return true;
}

bool sonde_print_metadata(const struct sonde_summary *summary, const struct sonde_page *page,
                          struct sonde_error *error)
{
    struct sonde_table table = {.run = summary->request->run};
    bool built = sonde_build_metadata(summary->request, &table, error);
    size_t rows = sonde_table_rows(&table);
    if (built && rows) {
        sonde_table_cut(&table, SUMMARY_ROWS);
        table.omitted = 0;
        sonde_print_title(page, "The program's metadata");
        sonde_render_text(&table, page);
    }
    if (rows > SUMMARY_ROWS)
        sonde_page_line(page, SONDE_FAINT, "  --view metadata shows all %zu", rows);
    sonde_table_free(&table);
    return built;
}

static void put_position(struct sonde_table *table, const struct sonde_topology *topology,
                         const struct sonde_position *position)
{
    char *axes = NULL;
    char *coordinates = NULL;
    for (size_t i = 0; i < topology->axis_count; i++) {
        const struct sonde_rec_axis *axis = &topology->axes[i];
        sonde_join(
            &axes, ", ",
            sonde_format("%s: %u%s", axis->name, axis->size, axis->periodic ? " (periodic)" : ""));
        sonde_join(&coordinates, ",", sonde_format("%u", position->coordinates[i]));
    }
    sonde_put_text(table, topology->name);
    sonde_put_owned(table, axes);
    sonde_put_integer(table, position->rank->number);
    sonde_put_integer(table, position->thread);
    sonde_put_owned(table, coordinates);
}

bool sonde_build_topologies(const struct sonde_request *request, struct sonde_table *table,
                            struct sonde_error *error)
{
    static const struct sonde_column columns[] = {
        {"name", "topology", SONDE_TEXT, false},
        {"axes", "axes", SONDE_TEXT, true},
        {"rank", "rank", SONDE_ID, false},
        {"thread", "thread", SONDE_ID, false},
        {"coordinates", "coordinates", SONDE_TEXT, false}};
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    struct sonde_topologies topologies = {0};
    bool read = sonde_topologies_read(request->run, &topologies, error);
    for (size_t i = 0; i < topologies.count; i++) {
        const struct sonde_topology *topology = &topologies.list[i];
        for (size_t at = 0; at < topology->position_count; at++) {
            if (sonde_request_has(request, topology->positions[at].rank->number))
                put_position(table, topology, &topology->positions[at]);
        }
    }
    sonde_topologies_free(&topologies);
    return read;
}
