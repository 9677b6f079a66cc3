/* The source lines at which each call path spends its time, and the text around them. */
#include "base/alloc.h"
#include "html/parts.h"
#include "views/calls.h"
#include "views/source.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_LINES = 4000,
    TEXT_ROOM = 1 << 19, /* bytes */
    LONGEST_LINE = 200,
    CONTEXT = 3
};

struct sources {
    struct sonde_map numbers; /* of the files, whose equal names have equal addresses */
    struct source {
        const struct sonde_node *node;
        uint64_t last_line;
    } * files;
    struct sonde_map wanted; /* by file and line */
    size_t used;
};

/* A measured call has the line that made it. */
static const struct sonde_node *place_of(const struct sonde_run *run, uint32_t id)
{
    bool is_call = !run->nodes[id].location.file && sonde_node_is_region(run, id);
    return is_call ? sonde_call_site(run, id) : &run->nodes[id];
}

struct sonde_key sonde_key_by_path_and_line(const struct sonde_groups *groups, uint32_t id)
{
    const struct sonde_run *run = groups->totals.request->run;
    const struct sonde_node *place = place_of(run, id);
    if (!place->location.file || !place->location.line)
        return (struct sonde_key){0};
    uint64_t is_site = place != &run->nodes[id];
    return (struct sonde_key){sonde_pair(run->nodes[id].path, place->location.line),
                              (uint64_t)(uintptr_t)place->location.file << 1 | is_site};
}

/* Returns the file's index. */
static size_t want(struct sources *sources, const struct sonde_node *node)
{
    size_t known = sources->numbers.count;
    size_t index = sonde_map_number(&sources->numbers, (uintptr_t)node->location.file, 0) - 1;
    if (index == known) {
        sources->files = sonde_grow(sources->files, known, sizeof *sources->files);
        sources->files[index].node = node;
    }
    uint64_t line = node->location.line;
    for (uint64_t near = line > CONTEXT ? line - CONTEXT : 1; near <= line + CONTEXT; near++)
        sonde_map_set(&sources->wanted, index, near, 1);
    if (line + CONTEXT > sources->files[index].last_line)
        sources->files[index].last_line = line + CONTEXT;
    return index;
}

static void write_code(struct sonde_data *data, struct sources *sources, uint64_t line, char *text)
{
    size_t length = strcspn(text, "\r\n");
    text[length < LONGEST_LINE ? length : LONGEST_LINE] = 0;
    char *spaced = sonde_source_without_tabs(text);
    sonde_data_open(data, '[');
    sonde_data_integer(data, line);
    sonde_data_text(data, spaced);
    sonde_data_close(data, ']');
    sources->used += strlen(spaced);
    free(spaced);
}

static void write_file(struct sonde_data *data, struct sonde_run *run, struct sources *sources,
                       size_t index)
{
    const struct source *source = &sources->files[index];
    const char *fault = "the page has no room for more source";
    FILE *file = sources->used < TEXT_ROOM ? sonde_source_open(run, source->node, &fault) : NULL;
    sonde_data_open(data, '{');
    sonde_data_text(sonde_data_key(data, "name"), source->node->location.file);
    sonde_data_text(sonde_data_key(data, "fault"), file ? NULL : fault);
    sonde_data_open(sonde_data_key(data, "text"), '[');
    char *text = NULL;
    size_t size = 0;
    for (uint64_t line = 1; file && line <= source->last_line && getline(&text, &size, file) >= 0;
         line++) {
        if (sonde_map_get(&sources->wanted, index, line))
            write_code(data, sources, line, text);
    }
    sonde_data_close(data, ']');
    sonde_data_close(data, '}');
    free(text);
    if (file)
        (void)fclose(file);
}

static void write_line(struct sonde_data *data, const struct sonde_run *run,
                       struct sources *sources, const struct sonde_total *row)
{
    const struct sonde_node *place = place_of(run, row->node);
    sonde_data_open(data, '[');
    sonde_data_path(data, run, run->nodes[row->node].path);
    sonde_data_integer(data, want(sources, place));
    sonde_data_integer(data, place->location.line);
    sonde_data_real(data, row->sum.time);
    sonde_data_integer(data, row->sum.estimated);
    sonde_data_integer(data, row->b & 1);
    sonde_data_close(data, ']');
}

bool sonde_html_lines(struct sonde_data *data, const struct sonde_request *request,
                      const bool *shown, struct sonde_error *error)
{
    struct sonde_run *run = request->run;
    struct sonde_groups groups = {.totals.request = request, .key = sonde_key_by_path_and_line};
    struct sources sources = {0};
    bool read = sonde_groups_collect(&groups, error);
    size_t count = 0;
    sonde_data_open(sonde_data_key(data, "lines"), '[');
    for (size_t i = 0; i < groups.totals.count; i++) {
        const struct sonde_total *row = &groups.totals.rows[i];
        if (shown[run->nodes[row->node].path] && row->sum.time > 0 && count++ < MOST_LINES)
            write_line(data, run, &sources, row);
    }
    sonde_data_close(data, ']');
    sonde_data_integer(sonde_data_key(data, "omittedLines"),
                       count > MOST_LINES ? count - MOST_LINES : 0);
    sonde_data_open(sonde_data_key(data, "files"), '[');
    for (size_t i = 0; i < sources.numbers.count; i++)
        write_file(data, run, &sources, i);
    sonde_data_close(data, ']');
    free(sources.files);
    sonde_map_free(&sources.numbers);
    sonde_map_free(&sources.wanted);
    sonde_groups_free(&groups);
    return read;
}
