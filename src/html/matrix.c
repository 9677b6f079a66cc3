/* The view matrix, added up over groups of ranks. */
#include "base/alloc.h"
#include "html/parts.h"
#include "views/view.h"

#include <stdlib.h>

struct block {
    const char *kind;
    uint32_t from, to;
    uint64_t messages, bytes;
};

static void put_blocks(struct sonde_table *table, const struct block *blocks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sonde_put_text(table, blocks[i].kind);
        sonde_put_integer(table, blocks[i].from);
        sonde_put_integer(table, blocks[i].to);
        sonde_put_integer(table, blocks[i].messages);
        sonde_put_integer(table, blocks[i].bytes);
    }
}

bool sonde_html_matrix(struct sonde_data *data, const struct sonde_request *request,
                       const struct sonde_table *table, struct sonde_error *error)
{
    (void)error;
    static const struct sonde_column columns[] = {{"kind", "kind", SONDE_TEXT, false},
                                                  {"from", "from", SONDE_ID, false},
                                                  {"to", "to", SONDE_ID, false},
                                                  {"messages", "messages", SONDE_COUNT, false},
                                                  {"bytes", "bytes", SONDE_BYTES, false}};
    uint32_t group = sonde_html_group_size(request->run);
    struct sonde_map numbers = {0};
    struct block *blocks = NULL;
    for (size_t row = 0; row < sonde_table_rows(table); row++) {
        const char *kind = sonde_cell_named(table, row, "kind")->text;
        uint32_t from = (uint32_t)sonde_cell_named(table, row, "from")->integer / group * group;
        uint32_t to = (uint32_t)sonde_cell_named(table, row, "to")->integer / group * group;
        size_t known = numbers.count;
        size_t index = sonde_map_number(&numbers, (uintptr_t)kind, sonde_pair(from, to)) - 1;
        if (!blocks || index == known) {
            blocks = sonde_grow(blocks, known, sizeof *blocks);
            blocks[index] = (struct block){.kind = kind, .from = from, .to = to};
        }
        blocks[index].messages += sonde_cell_named(table, row, "messages")->integer;
        blocks[index].bytes += sonde_cell_named(table, row, "bytes")->integer;
    }
    struct sonde_table grouped = {0};
    sonde_table_columns(&grouped, columns, SONDE_COUNT_OF(columns));
    put_blocks(&grouped, blocks, blocks ? numbers.count : 0);
    sonde_data_table(data, &grouped, (struct sonde_data_choice){0});
    sonde_table_free(&grouped);
    sonde_map_free(&numbers);
    free(blocks);
    return true;
}
