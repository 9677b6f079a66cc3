#include "export/export.h"

#include "base/alloc.h"
#include "base/draft.h"
#include "export/cubex/cube.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tar.h>
#include <time.h>

#define INDEX_MAGIC "CUBEX.INDEX"
#define DATA_MAGIC "CUBEX.DATA"
#define LARGEST_MEMBER ((UINT64_C(1) << 33) - 1) /* eleven octal digits */

enum {
    BLOCK = 512
};

static const char zeros[2 * BLOCK];

struct tar_header {
    char name[100], mode[8], uid[8], gid[8], size[12], time[12], checksum[8], type;
    char link[100], magic[6], version[2], rest[247];
};

static void begin_member(FILE *out, const char *name, uint64_t size)
{
    struct tar_header header = {.mode = "0000644",
                                .uid = "0000000",
                                .gid = "0000000",
                                .type = REGTYPE,
                                .magic = TMAGIC,
                                .version = {'0', '0'}};
    snprintf(header.name, sizeof header.name, "%s", name);
    snprintf(header.size, sizeof header.size, "%011" PRIo64, size & LARGEST_MEMBER);
    snprintf(header.time, sizeof header.time, "%011" PRIo32, (uint32_t)time(NULL));
    memset(header.checksum, ' ', sizeof header.checksum);
    unsigned sum = 0;
    for (size_t i = 0; i < sizeof header; i++)
        sum += ((const unsigned char *)&header)[i];
    snprintf(header.checksum, sizeof header.checksum, "%06o", sum & 0777777);
    fwrite(&header, sizeof header, 1, out);
}

static void end_member(FILE *out, uint64_t size)
{
    fwrite(zeros, 1, -size % BLOCK, out);
}

/* The rank of each path in a walk that takes a path and then its children's subtrees. */
static uint32_t *preorder_positions(const struct sonde_run *run)
{
    uint32_t *below = sonde_calloc(run->path_count, sizeof *below);
    uint32_t *positions = sonde_calloc(run->path_count, sizeof *positions);
    for (size_t path = run->path_count; --path;) {
        uint32_t parent = run->paths[path].parent;
        positions[path] = below[parent] += below[path] + 1; /* its distance from its parent's end */
    }
    for (size_t path = 1; path < run->path_count; path++) {
        uint32_t parent = run->paths[path].parent;
        positions[path] = positions[parent] + below[parent] + 1 - positions[path];
    }
    free(below);
    return positions;
}

/* Inclusive metrics number all children of a path at once, taking the parents in pre-order. */
static uint32_t *inclusive_positions(const struct sonde_run *run, const uint32_t *preorder)
{
    uint32_t *next = sonde_calloc(run->path_count, sizeof *next); /* for a path's next child */
    uint32_t *positions = sonde_calloc(run->path_count, sizeof *positions);
    for (size_t path = 1; path < run->path_count; path++)
        next[run->paths[path].parent]++;
    for (uint32_t i = 0, taken = 1; i < run->path_count; i++) {
        uint32_t children = next[preorder[i]];
        next[preorder[i]] = taken;
        taken += children;
    }
    for (size_t path = 1; path < run->path_count; path++)
        positions[path] = next[run->paths[path].parent]++;
    free(next);
    return positions;
}

static int by_path(const void *a, const void *b)
{
    return SONDE_COMPARE(((const struct sonde_cube_cell *)a)->path,
                         ((const struct sonde_cube_cell *)b)->path);
}

static bool starts_row(const struct sonde_cube_metric *metric, size_t cell)
{
    return !cell || metric->cells[cell].path != metric->cells[cell - 1].path;
}

/* Replaces each cell's path by its position, and sorts them. Returns the number of rows. */
static uint32_t arrange(struct sonde_cube_metric *metric, const uint32_t *positions)
{
    for (size_t i = 0; i < metric->cell_count; i++)
        metric->cells[i].path = positions[metric->cells[i].path];
    qsort(metric->cells, metric->cell_count, sizeof *metric->cells, by_path);
    uint32_t rows = 0;
    for (size_t i = 0; i < metric->cell_count; i++)
        rows += starts_row(metric, i);
    return rows;
}

static void write_index(FILE *out, const char *name, const struct sonde_cube_metric *metric,
                        uint32_t rows)
{
    const struct __attribute__((packed)) {
        uint32_t byte_order;
        uint16_t version;
        uint8_t is_sparse;
        uint32_t rows;
    } head = {1, 0, 1, rows};
    uint64_t size = strlen(INDEX_MAGIC) + sizeof head + rows * sizeof(uint32_t);
    begin_member(out, name, size);
    fputs(INDEX_MAGIC, out);
    fwrite(&head, sizeof head, 1, out);
    for (size_t i = 0; i < metric->cell_count; i++) {
        if (starts_row(metric, i))
            fwrite(&metric->cells[i].path, sizeof(uint32_t), 1, out);
    }
    end_member(out, size);
}

static void write_rows(FILE *out, const struct sonde_cube_metric *metric, uint32_t locations)
{
    union {
        uint64_t whole;
        double real;
    } *row = sonde_calloc(locations, sizeof *row);
    for (size_t i = 0; i < metric->cell_count; i++) {
        const struct sonde_cube_cell *cell = &metric->cells[i];
        if (metric->type == SONDE_CUBE_UINT64)
            row[cell->location].whole += (uint64_t)round(cell->value);
        else
            row[cell->location].real += cell->value;
        if (i + 1 == metric->cell_count || starts_row(metric, i + 1)) {
            fwrite(row, sizeof *row, locations, out);
            memset(row, 0, locations * sizeof *row);
        }
    }
    free(row);
}

/* pycubexr fails on a row of minima or maxima that is left out. */
static void add_every_row(struct sonde_cube_metric *metric, size_t path_count)
{
    for (uint32_t path = 0; path < path_count; path++) {
        metric->cells = sonde_grow(metric->cells, metric->cell_count, sizeof *metric->cells);
        metric->cells[metric->cell_count++].path = path;
    }
}

static bool write_metric(const struct sonde_cube *cube, size_t id, const uint32_t *positions,
                         FILE *out, struct sonde_error *error)
{
    struct sonde_cube_metric *metric = &cube->metrics[id];
    if (metric->type == SONDE_CUBE_MINDOUBLE || metric->type == SONDE_CUBE_MAXDOUBLE)
        add_every_row(metric, cube->run->path_count);
    uint32_t rows = arrange(metric, positions);
    uint64_t size = strlen(DATA_MAGIC) + (uint64_t)rows * cube->location_count * sizeof(double);
    if (size > LARGEST_MEMBER)
        return sonde_fail(error, "the metric %s needs more than 8 GiB, the limit for cubex",
                          metric->name);
    char name[32];
    snprintf(name, sizeof name, "%zu.index", id);
    write_index(out, name, metric, rows);
    snprintf(name, sizeof name, "%zu.data", id);
    begin_member(out, name, size);
    fputs(DATA_MAGIC, out);
    write_rows(out, metric, cube->location_count);
    end_member(out, size);
    return true;
}

static void write_anchor(const struct sonde_cube *cube, FILE *out)
{
    char *text = NULL;
    size_t size = 0;
    FILE *anchor = sonde_draft_open(&text, &size);
    sonde_cube_write_anchor(cube, anchor);
    sonde_draft_close(anchor);
    begin_member(out, "anchor.xml", size);
    fwrite(text, 1, size, out);
    end_member(out, size);
    free(text);
}

static bool write_archive(struct sonde_cube *cube, FILE *out, struct sonde_error *error)
{
    const struct sonde_run *run = cube->run;
    uint32_t *exclusive = preorder_positions(run);
    cube->preorder = sonde_pool_alloc(&cube->pool, run->path_count, sizeof *cube->preorder);
    for (uint32_t path = 0; path < run->path_count; path++)
        cube->preorder[exclusive[path]] = path;
    uint32_t *inclusive = inclusive_positions(run, cube->preorder);
    write_anchor(cube, out);
    bool written = true;
    for (size_t id = 0; written && id < cube->metric_count; id++)
        written =
            write_metric(cube, id, cube->metrics[id].inclusive ? inclusive : exclusive, out, error);
    fwrite(zeros, sizeof zeros, 1, out);
    free(exclusive);
    free(inclusive);
    return written;
}

bool sonde_export_cubex(const struct sonde_export_job *job, struct sonde_error *error)
{
    struct sonde_cube cube = {.run = job->run, .counters = sonde_counters_read(job->run, error)};
    if (!cube.counters)
        return false;
    sonde_cube_number_locations(&cube);
    bool written = sonde_devices_read(job->run, &cube.devices, error) &&
                   sonde_topologies_read(job->run, &cube.topologies, error) &&
                   sonde_cube_read_values(&cube, error) && write_archive(&cube, job->out, error);
    for (size_t id = 0; id < cube.metric_count; id++)
        free(cube.metrics[id].cells);
    sonde_devices_free(&cube.devices);
    sonde_topologies_free(&cube.topologies);
    sonde_counters_free(cube.counters);
    sonde_pool_free(&cube.pool);
    return written;
}
