/* The view of files, and the summary's section on I/O. */
#ifndef SONDE_VIEWS_FILES_H
#define SONDE_VIEWS_FILES_H

#include "analysis/files.h"
#include "views/summary.h"

/* One file, over the selected ranks or of one of them. */
struct sonde_file_row {
    uint32_t rank;                 /* 0 without --by */
    struct sonde_file_use sum;     /* what the program asked for */
    struct sonde_file_use beneath; /* what MPI-IO made of it */
    unsigned interfaces;           /* a bit for each enum sonde_io_interface */
    uint32_t *ranks;               /* that touched it, in no order */
    size_t rank_count;
    double time, least_time, most_time; /* the last two: of those ranks */
    double rank_time;                   /* private */
};

struct sonde_file_rows {
    struct sonde_file_row *rows; /* by rank and falling time */
    size_t count;
};

/* The rows need freeing whatever the result. */
bool sonde_file_rows_collect(const struct sonde_request *request, struct sonde_file_rows *rows,
                             struct sonde_error *error);
void sonde_file_rows_free(struct sonde_file_rows *rows);

/* The path without its folder, as text shows it. */
const char *sonde_file_label(const struct sonde_file *file);

/* The rank's `io_s`; NAN if it was not measured. */
double sonde_io_seconds(const struct sonde_rank *rank);

/* Sums the times in I/O outside MPI calls, and the flows' bytes. A flow's time is the longest
 * rank's. */
void sonde_io_times_add(struct sonde_io_times *sum, const struct sonde_io_times *rank);

sonde_view_builder sonde_build_files;
sonde_section_printer sonde_print_io;
sonde_section_fields sonde_add_io_fields;

/* In I/O of any kind, summed over the ranks; NAN if it was not measured. */
double sonde_summary_io_seconds(const struct sonde_summary *summary);

#endif
