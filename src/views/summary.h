/* The summary is a list of sections, each in the tables of summary.c. */
#ifndef SONDE_VIEWS_SUMMARY_H
#define SONDE_VIEWS_SUMMARY_H

#include "views/view.h"

#define SONDE_PCONTROL_HINT                                                                        \
    "MPI_Pcontrol was called and ignored; 'sonde run --pcontrol paused' or '--pcontrol "           \
    "recording' obeys it"

enum {
    SONDE_SUMMARY_TRACE_MIB = 8 /* the summary does not keep the user waiting for a larger trace */
};

/* Of the selected ranks. A ratio is NAN where it has no meaning. */
struct sonde_summary {
    const struct sonde_request *request;
    const char *program;
    size_t size; /* ranks, those without a record included */
    size_t ranks, hosts;
    struct sonde_times sum, least, most; /* the extremes of wall, span, compute and mpi only */
    struct sonde_thread_times threads;
    struct sonde_io_times io;
    double mpi_variance;
    double load_balance, communication_efficiency, parallel_efficiency;
    bool ignored_pcontrol;
};

/* Prints nothing if the run has nothing for it. */
typedef bool sonde_section_printer(const struct sonde_summary *summary,
                                   const struct sonde_page *page, struct sonde_error *error);

/* Adds fields to the summary's one row in JSON and CSV: the same ones for every run, null where
 * they were not measured. */
typedef void sonde_section_fields(const struct sonde_summary *summary, struct sonde_table *table);

/* Adds a column, whose cell must follow: sonde_put_text(sonde_add_field(table, ...), text). */
struct sonde_table *sonde_add_field(struct sonde_table *table, const char *name,
                                    enum sonde_type type);
void sonde_add_real_field(struct sonde_table *table, const char *name, double value);

/* The lines of a section. A share's `time` is a sum over the ranks, shown as their mean and as a
 * part of their wall time. `meaning` starts with two blanks, and a narrow page leaves it out. */
void sonde_print_title(const struct sonde_page *page, const char *title);
void sonde_print_bar(const struct sonde_page *page, const char *label, double time, double share);
void sonde_print_share(const struct sonde_summary *summary, const struct sonde_page *page,
                       const char *label, double time);
void sonde_print_ratio(const struct sonde_page *page, const char *label, double ratio,
                       const char *meaning);

/* Whether a ranking has enough rows without one of this share. Never, with --top. */
bool sonde_is_minor(const struct sonde_summary *summary, const struct sonde_table *ranking,
                    double share);

/* "caller (file.c:12)" for the call at `node`. Free the result with free. */
char *sonde_caller_text(const struct sonde_run *run, uint32_t node);

sonde_section_printer sonde_print_heading, sonde_print_inside, sonde_print_times,
    sonde_print_efficiency, sonde_print_costliest, sonde_print_hints, sonde_print_off_cpu,
    sonde_print_threads, sonde_print_hottest, sonde_print_locks;
sonde_section_fields sonde_add_sample_fields;

#endif
