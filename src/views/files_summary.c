#include "base/alloc.h"
#include "views/files.h"

#include <math.h>
#include <stdlib.h>

/* Either of these earns I/O its section. */
static const double notable_share = 0.01;
static const uint64_t notable_bytes = 1 << 20;

static double whole_time(const struct sonde_io_times *io, const struct sonde_times *times)
{
    return io->measured ? io->in_compute + io->in_outside + times->by_class[SONDE_CLASS_IO] : NAN;
}

double sonde_io_seconds(const struct sonde_rank *rank)
{
    return whole_time(&rank->io, &rank->times);
}

void sonde_io_times_add(struct sonde_io_times *sum, const struct sonde_io_times *rank)
{
    sum->measured |= rank->measured;
    sum->in_compute += rank->in_compute;
    sum->in_outside += rank->in_outside;
    for (size_t i = 0; i < SONDE_IO_DIRECTIONS; i++) {
        sum->flows[i].bytes += rank->flows[i].bytes;
        sum->flows[i].time = fmax(sum->flows[i].time, rank->flows[i].time);
        sum->flows[i].overlapped |= rank->flows[i].overlapped;
    }
}

static double rate_of(const struct sonde_io_flow *flow)
{
    return flow->bytes && flow->time > 0 && !flow->overlapped ? (double)flow->bytes / flow->time
                                                              : NAN;
}

double sonde_summary_io_seconds(const struct sonde_summary *summary)
{
    return whole_time(&summary->io, &summary->sum);
}

void sonde_add_io_fields(const struct sonde_summary *summary, struct sonde_table *table)
{
    static const char *const amounts[] = {"bytes_read", "bytes_written"};
    static const char *const rates[] = {"read_bytes_per_s", "write_bytes_per_s"};
    struct sonde_io_times io = summary->io;
    double measured = io.measured ? 1 : NAN;
    sonde_add_real_field(table, "compute_io_s", measured * io.in_compute);
    sonde_add_real_field(table, "outside_io_s",
                         summary->request->run->uses_mpi ? measured * io.in_outside : NAN);
    for (size_t i = 0; i < SONDE_IO_DIRECTIONS; i++) {
        sonde_put_integer(sonde_add_field(table, amounts[i], SONDE_BYTES), io.flows[i].bytes)->set =
            io.measured;
        sonde_add_real_field(table, rates[i], rate_of(&io.flows[i]));
    }
}

static char *flow_text(const char *verb, const struct sonde_io_flow *flow)
{
    double rate = rate_of(flow);
    if (!(rate < (double)INT64_MAX))
        return sonde_format("%s %s", verb, sonde_read_bytes(flow->bytes).text);
    return sonde_format("%s %s at %s/s", verb, sonde_read_bytes(flow->bytes).text,
                        sonde_read_bytes((uint64_t)rate).text);
}

static bool print_costliest_file(const struct sonde_summary *summary, const struct sonde_page *page,
                                 struct sonde_error *error)
{
    struct sonde_file_rows files;
    bool read = sonde_file_rows_collect(summary->request, &files, error);
    if (read && files.count)
        sonde_page_line(page, SONDE_PLAIN, "  Costliest: %s, %s%s; see --view files",
                        files.rows[0].sum.file.kind == SONDE_FILE_NONE
                            ? "directories and missing files"
                            : sonde_file_label(&files.rows[0].sum.file),
                        sonde_read_seconds(files.rows[0].time / (double)summary->ranks).text,
                        summary->ranks > 1 ? " per rank" : "");
    sonde_file_rows_free(&files);
    return read;
}

bool sonde_print_io(const struct sonde_summary *summary, const struct sonde_page *page,
                    struct sonde_error *error)
{
    struct sonde_io_times io = summary->io;
    const struct sonde_io_flow *in = &io.flows[SONDE_IO_READ];
    const struct sonde_io_flow *out = &io.flows[SONDE_IO_WRITE];
    double share =
        summary->sum.wall > 0 ? sonde_summary_io_seconds(summary) / summary->sum.wall : 0;
    if (!io.measured || (share < notable_share && in->bytes + out->bytes < notable_bytes))
        return true;
    char *title = sonde_format("Files (%.1f%% of the time%s)", 100 * share,
                               summary->sum.by_class[SONDE_CLASS_IO] > 0 ? ", with MPI-IO" : "");
    char *read = flow_text("Read", in);
    char *wrote = flow_text(in->bytes ? ", wrote" : "Wrote", out);
    sonde_print_title(page, title);
    if (in->bytes || out->bytes)
        sonde_page_line(page, SONDE_PLAIN, "  %s%s", in->bytes ? read : "",
                        out->bytes ? wrote : "");
    free(title);
    free(read);
    free(wrote);
    return share < notable_share || print_costliest_file(summary, page, error);
}
