#include "html/data.h"

#include "base/alloc.h"
#include "views/groups.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_TEXT = 2000,     /* bytes */
    FULL_NAME_ROOM = 1 << 20 /* bytes for all names with parameters and template arguments */
};

/* Made of web/ by tools/embed_web.py. */
extern const unsigned char sonde_html_head[], sonde_html_tail[];

struct sonde_data_path {
    uint32_t parent, name;
    const char *kind;
};

static FILE *next_value(struct sonde_data *data)
{
    if (data->needs_comma)
        fputc(',', data->out);
    data->needs_comma = true;
    return data->out;
}

struct sonde_data *sonde_data_key(struct sonde_data *data, const char *key)
{
    fprintf(next_value(data), "\n\"%s\":", key);
    data->needs_comma = false;
    return data;
}

void sonde_data_open(struct sonde_data *data, char bracket)
{
    fputc(bracket, next_value(data));
    data->needs_comma = false;
}

void sonde_data_close(struct sonde_data *data, char bracket)
{
    fputc(bracket, data->out);
    data->needs_comma = true;
}

/* With no '<' in it, nothing can end the element that holds the data. */
void sonde_data_text(struct sonde_data *data, const char *text)
{
    FILE *out = next_value(data);
    if (!text) {
        fputs("null", out);
        return;
    }
    char *clean = sonde_printable(text);
    const char *at = clean;
    fputc('"', out);
    for (; *at && (at - clean < LONGEST_TEXT || (*at & 0xc0) == 0x80); at++) {
        if (strchr("\"\\<", *at))
            fprintf(out, "\\u%04x", (unsigned)*at);
        else
            fputc(*at, out);
    }
    fputs(*at ? "\\u2026\"" : "\"", out);
    free(clean);
}

void sonde_data_texts(struct sonde_data *data, const char *const *texts, size_t count)
{
    sonde_data_open(data, '[');
    for (size_t i = 0; i < count; i++)
        sonde_data_text(data, texts[i]);
    sonde_data_close(data, ']');
}

void sonde_data_real(struct sonde_data *data, double value)
{
    if (isfinite(value))
        fprintf(next_value(data), fabs(value) < 1e5 ? "%.6g" : "%.0f", value);
    else
        sonde_data_text(data, NULL);
}

void sonde_data_integer(struct sonde_data *data, uint64_t value)
{
    fprintf(next_value(data), "%" PRIu64, value);
}

static uint32_t name_id(struct sonde_data *data, const char *name)
{
    const char *copy = sonde_pool_text(&data->pool, name);
    size_t known = data->name_ids.count;
    uint32_t id = sonde_map_number(&data->name_ids, (uintptr_t)copy, 0) - 1;
    if (id == known) {
        data->names = sonde_grow(data->names, known, sizeof *data->names);
        data->names[id] = copy;
    }
    return id;
}

void sonde_data_name(struct sonde_data *data, const char *name)
{
    sonde_data_integer(data, name_id(data, name));
}

static uint32_t known_path(const struct sonde_data *data, const struct sonde_run *run,
                           uint32_t path)
{
    return (uint32_t)sonde_map_get(&data->path_ids, (uintptr_t)run, path);
}

/* The page colours by kind, and these two are neither the program's work nor its communication. */
static const char *kind_of(const struct sonde_function *function)
{
    if (sonde_kind_communicates(function->kind) && function->call_class == SONDE_CLASS_LIFECYCLE)
        return "lifecycle";
    return function->node_kind == SONDE_NODE_LIBRARY ? "mark" : sonde_kind_name(function);
}

/* The page numbers paths from 1, each after its parent. */
void sonde_data_path(struct sonde_data *data, const struct sonde_run *run, uint32_t path)
{
    while (path && !known_path(data, run, path)) {
        uint32_t step = path;
        while (run->paths[step].parent && !known_path(data, run, run->paths[step].parent))
            step = run->paths[step].parent;
        const struct sonde_function *function = &run->functions[run->paths[step].function];
        data->paths = sonde_grow(data->paths, data->path_ids.count, sizeof *data->paths);
        data->paths[data->path_ids.count] =
            (struct sonde_data_path){known_path(data, run, run->paths[step].parent),
                                     name_id(data, function->name), kind_of(function)};
        sonde_map_number(&data->path_ids, (uintptr_t)run, step);
    }
    sonde_data_integer(data, known_path(data, run, path));
}

struct sonde_data sonde_data_begin(FILE *out)
{
    struct sonde_data data = {.out = out};
    fputs((const char *)sonde_html_head, out);
    sonde_data_open(&data, '{');
    sonde_data_text(sonde_data_key(&data, "version"), SONDE_VERSION);
    return data;
}

static void write_names(struct sonde_data *data)
{
    size_t used = 0;
    sonde_data_open(sonde_data_key(data, "names"), '[');
    for (size_t i = 0; i < data->name_ids.count; i++) {
        char *brief = sonde_short_name(data->names[i]);
        bool has_more = strcmp(brief, data->names[i]) != 0 && used < FULL_NAME_ROOM;
        used += has_more ? strnlen(data->names[i], LONGEST_TEXT) : 0;
        sonde_data_texts(data, (const char *[]){brief, data->names[i]}, has_more ? 2 : 1);
        free(brief);
    }
    sonde_data_close(data, ']');
}

void sonde_data_end(struct sonde_data *data)
{
    write_names(data);
    sonde_data_open(sonde_data_key(data, "paths"), '[');
    for (size_t i = 0; i < data->path_ids.count; i++) {
        sonde_data_open(data, '[');
        sonde_data_integer(data, data->paths[i].parent);
        sonde_data_integer(data, data->paths[i].name);
        sonde_data_text(data, data->paths[i].kind);
        sonde_data_close(data, ']');
    }
    sonde_data_close(data, ']');
    sonde_data_close(data, '}');
    fputs((const char *)sonde_html_tail, data->out);
    free(data->names);
    free(data->paths);
    sonde_map_free(&data->name_ids);
    sonde_map_free(&data->path_ids);
    sonde_pool_free(&data->pool);
}
