#include "base/alloc.h"
#include "views/files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct collecting {
    const struct sonde_request *request;
    struct sonde_file_rows *rows;
    struct sonde_map numbers;
    uint32_t rank;
};

static void end_rank(struct sonde_file_row *row)
{
    row->least_time = row->rank_count > 1 ? fmin(row->least_time, row->rank_time) : row->rank_time;
    row->most_time = fmax(row->most_time, row->rank_time);
    row->time += row->rank_time;
    row->rank_time = 0;
}

static struct sonde_file_row *row_of(struct collecting *state, const char *path)
{
    struct sonde_file_rows *rows = state->rows;
    uint32_t part = state->request->by ? state->rank : 0;
    size_t index = sonde_map_number(&state->numbers, (uintptr_t)path, part) - 1;
    if (index == rows->count)
        rows->rows = sonde_grow(rows->rows, rows->count++, sizeof *rows->rows);
    struct sonde_file_row *row = &rows->rows[index];
    row->rank = part;
    if (!row->rank_count || row->ranks[row->rank_count - 1] != state->rank) {
        end_rank(row);
        row->ranks = sonde_grow(row->ranks, row->rank_count, sizeof *row->ranks);
        row->ranks[row->rank_count++] = state->rank;
    }
    return row;
}

static void take_use(void *context, const struct sonde_file_use *use)
{
    if (use->beneath_mpi && use->file.kind == SONDE_FILE_NONE)
        return; /* MPI looked for a file that it then made */
    struct sonde_file_row *row = row_of(context, use->file.path);
    sonde_file_use_add(use->beneath_mpi ? &row->beneath : &row->sum, use);
    if (!row->sum.file.file_system)
        row->sum.file = use->file;
    if (use->beneath_mpi)
        return;
    row->interfaces |= 1U << use->interface;
    row->rank_time += sonde_file_data_time(use) + sonde_file_metadata_time(use);
}

static void take_rank(void *context, const struct sonde_rank_data *data)
{
    struct collecting *state = context;
    state->rank = data->rank->number;
    sonde_files_visit(state->request->run, data, take_use, state);
}

static int compare_rows(const void *left, const void *right)
{
    const struct sonde_file_row *a = left;
    const struct sonde_file_row *b = right;
    if (a->rank != b->rank)
        return SONDE_COMPARE(a->rank, b->rank);
    return a->time != b->time ? SONDE_COMPARE(b->time, a->time)
                              : strcmp(a->sum.file.path, b->sum.file.path);
}

bool sonde_file_rows_collect(const struct sonde_request *request, struct sonde_file_rows *rows,
                             struct sonde_error *error)
{
    struct collecting state = {.request = request, .rows = rows};
    *rows = (struct sonde_file_rows){0};
    bool read = !sonde_run_has(request->run, SONDE_REC_FILE) ||
                sonde_request_visit(request, false, take_rank, &state, error);
    sonde_map_free(&state.numbers);
    for (size_t i = 0; i < rows->count; i++)
        end_rank(&rows->rows[i]);
    if (rows->count)
        qsort(rows->rows, rows->count, sizeof *rows->rows, compare_rows);
    return read;
}

void sonde_file_rows_free(struct sonde_file_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++)
        free(rows->rows[i].ranks);
    free(rows->rows);
}

const char *sonde_file_label(const struct sonde_file *file)
{
    if (file->kind == SONDE_FILE_NAMED)
        return basename(file->path);
    return file->kind == SONDE_FILE_OTHER ? "[other files]" : "[no file]";
}
