/* The source of one function, with the time of each line. */
#include "views/source.h"

#include "base/alloc.h"
#include "views/choose.h"
#include "views/groups.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    CONTEXT = 4, /* lines around each that took time */
    TAB = 4,
    LARGEST_FILE = 1 << 28
};

/* Equal file names have equal addresses. */
static struct sonde_key by_line(const struct sonde_groups *groups, uint32_t id)
{
    const struct sonde_node *node = &groups->totals.request->run->nodes[id];
    if (!groups->chosen[node->function] || !node->location.file)
        return (struct sonde_key){0};
    return (struct sonde_key){(uintptr_t)node->location.file, node->location.line};
}

static int by_place(const void *left, const void *right)
{
    const struct sonde_total *x = left;
    const struct sonde_total *y = right;
    return x->a != y->a ? SONDE_COMPARE(x->a, y->a) : SONDE_COMPARE(x->b, y->b);
}

/* When the node's binary was built, or else when the run began. */
static double latest_edit(const struct sonde_run *run, const struct sonde_node *node)
{
    const struct sonde_process *process = run->ranks[0].process;
    double began = sonde_process_realtime(process, process->header.start_ticks);
    double built = sonde_symbols_module_time(run->symbols, node->module);
    return built > 0 ? fmin(built, began) : began;
}

/* Why the file cannot be the one that was compiled, or NULL. */
static const char *source_fault(const struct sonde_run *run, const struct sonde_node *node)
{
    struct stat status;
    if (stat(node->location.file, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE)
        return "it is no source file";
    double edited = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9;
    return edited > latest_edit(run, node) ? "it has changed since the program was built" : NULL;
}

FILE *sonde_source_open(const struct sonde_run *run, const struct sonde_node *node,
                        const char **fault)
{
    *fault = source_fault(run, node);
    FILE *file = *fault ? NULL : fopen(node->location.file, "re");
    if (!file && !*fault)
        *fault = strerror(errno);
    return file;
}

/* NULL after a warning. */
static FILE *open_source(struct sonde_run *run, const struct sonde_node *node)
{
    const char *fault = NULL;
    FILE *file = sonde_source_open(run, node, &fault);
    if (!file)
        sonde_run_warn(run, "the text of %s is not shown: %s", node->location.file, fault);
    return file;
}

struct listing {
    const struct sonde_groups *groups;
    struct sonde_table *table;
    const char *path;
    FILE *file;    /* or NULL */
    uint64_t line; /* the last that was read */
    char *text;
    size_t size;
};

static bool read_up_to(struct listing *listing, uint64_t line)
{
    for (; listing->file && listing->line < line; listing->line++) {
        if (getline(&listing->text, &listing->size, listing->file) < 0)
            return false;
        listing->text[strcspn(listing->text, "\r\n")] = 0;
    }
    return listing->file;
}

char *sonde_source_without_tabs(const char *text)
{
    char *spaced = sonde_calloc(strlen(text) + 1, TAB);
    for (size_t column = 0; *text; text++) {
        do
            spaced[column++] = (char)(*text == '\t' ? ' ' : *text);
        while (*text == '\t' && column % TAB);
    }
    return spaced;
}

/* Without `row`, a line that took no time. */
static void put_line(struct listing *listing, uint64_t line, const struct sonde_total *row)
{
    struct sonde_table *table = listing->table;
    bool has_text = read_up_to(listing, line);
    if (!has_text && !row)
        return;
    bool for_text = listing->groups->totals.request->for_text;
    struct sonde_calls sum = row ? row->sum : (struct sonde_calls){0};
    sonde_put_real(table, sum.self > 0 || !for_text ? sum.self : NAN)->estimated = sum.estimated;
    sonde_put_real(table, row || !for_text ? sum.time : NAN)->estimated = sum.estimated;
    sonde_put_text(table, listing->path);
    sonde_put_integer(table, line);
    if (has_text && for_text)
        sonde_put_owned(table, sonde_source_without_tabs(listing->text));
    else
        sonde_put_text(table, has_text ? listing->text : NULL);
    sonde_put_integer(table, sum.estimated);
}

static void put_file(const struct sonde_groups *groups, struct sonde_table *table,
                     const struct sonde_total *rows, size_t count)
{
    struct sonde_run *run = groups->totals.request->run;
    const struct sonde_node *node = &run->nodes[rows->node];
    struct listing listing = {groups, table, node->location.file, .file = open_source(run, node)};
    uint64_t next = 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t line = rows[i].b;
        uint64_t end =
            i + 1 < count && rows[i + 1].b <= line + CONTEXT ? rows[i + 1].b : line + CONTEXT + 1;
        if (line > next + CONTEXT)
            next = line - CONTEXT;
        for (; next < end; next++)
            put_line(&listing, next, next == line ? &rows[i] : NULL);
    }
    if (listing.file)
        (void)fclose(listing.file);
    free(listing.text);
}

bool sonde_build_source(const struct sonde_request *request, struct sonde_table *table,
                        struct sonde_error *error)
{
    static const struct sonde_column columns[] = {
        {"self_s", "self", SONDE_SECONDS, false}, {"time_s", "total", SONDE_SECONDS, false},
        {"file", "file", SONDE_FILE, false},      {"line", "line", SONDE_ID, false},
        {"text", "source", SONDE_SOURCE, false},  {"estimated", NULL, SONDE_BOOL, false}};
    bool *chosen = sonde_choose_functions(request->run, request->function, error);
    if (!chosen)
        return false;
    struct sonde_groups groups = {.totals.request = request, .key = by_line, .chosen = chosen};
    bool read = sonde_groups_collect(&groups, error);
    sonde_table_columns(table, columns, SONDE_COUNT_OF(columns));
    struct sonde_total *rows = groups.totals.rows;
    size_t count = groups.totals.count;
    if (count)
        qsort(rows, count, sizeof *rows, by_place);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && rows[end].a == rows[first].a)
            end++;
        put_file(&groups, table, rows + first, end - first);
    }
    if (count && rows[0].a == rows[count - 1].a) {
        sonde_table_retitle(table, "file", NULL);
        table->heading = request->run->nodes[rows->node].location.file;
    }
    sonde_note_sums(&groups, table);
    sonde_groups_free(&groups);
    free(chosen);
    return read;
}
