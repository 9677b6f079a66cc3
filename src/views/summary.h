/* The summary is a list of sections, each a row in the table of summary.c. */
#ifndef SONDE_VIEWS_SUMMARY_H
#define SONDE_VIEWS_SUMMARY_H

#include "views/view.h"

#define SONDE_PCONTROL_HINT                                                                        \
    "MPI_Pcontrol was called and ignored; 'sonde run --pcontrol paused' or '--pcontrol "           \
    "recording' obeys it"

/* Of the selected ranks. A ratio is NAN where it has no meaning. */
struct sonde_summary {
    const struct sonde_request *request;
    const char *program;
    size_t ranks, hosts;
    struct sonde_times sum, least, most; /* the extremes of wall, span, compute and mpi only */
    double mpi_variance;
    double load_balance, communication_efficiency, parallel_efficiency;
    bool ignored_pcontrol;
};

/* Prints nothing if the run has nothing for it. */
typedef bool sonde_section_printer(const struct sonde_summary *summary,
                                   const struct sonde_page *page, struct sonde_error *error);

sonde_section_printer sonde_print_heading, sonde_print_inside, sonde_print_times,
    sonde_print_efficiency, sonde_print_costliest, sonde_print_hints;

#endif
