/* The diagnosis of a job that hangs, or hung: as the view `hang`, in the summary and in `top`. */
#ifndef SONDE_VIEWS_HANG_H
#define SONDE_VIEWS_HANG_H

#include "analysis/hang/hang.h"
#include "views/summary.h"

sonde_view_builder sonde_build_hang, sonde_build_top;
sonde_view_printer sonde_print_hang_view;
sonde_section_printer sonde_print_hang;
sonde_section_fields sonde_add_hang_fields;

/* Takes the request's `top` for the lines that it should fit into. */
sonde_view_printer sonde_print_top;

/* The parts of the text. Each prints at most `most` items. */
void sonde_print_knots(const struct sonde_hang *hang, const struct sonde_page *page, size_t most);
void sonde_print_places(const struct sonde_hang *hang, const struct sonde_request *request,
                        const struct sonde_page *page, size_t most);
void sonde_print_needs(const struct sonde_hang *hang, const struct sonde_request *request,
                       const struct sonde_page *page, size_t most);

/* For formats without sentences: adds the verdicts to the run's warnings. */
void sonde_warn_of_knots(const struct sonde_hang *hang);

/* NULL for SONDE_VERDICT_NONE. */
const char *sonde_verdict_name(enum sonde_verdict verdict);

/* The name of the measured call that the waiter is in or polls, or NULL. */
const char *sonde_waiter_call(const struct sonde_run *run, const struct sonde_waiter *waiter);

/* "function (file.c:12)" of the call or the last sample, or NULL. Free the result with free. */
char *sonde_waiter_place(const struct sonde_run *run, const struct sonde_waiter *waiter);

#endif
