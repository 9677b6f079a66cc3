/* The views of waiting, of its causes and of the critical path, and their part of the summary. */
#ifndef SONDE_VIEWS_WAITS_H
#define SONDE_VIEWS_WAITS_H

#include "views/summary.h"

sonde_view_builder sonde_build_waits, sonde_build_estimated_waits, sonde_build_causes,
    sonde_build_critical_path;
sonde_view_printer sonde_print_waits_view, sonde_print_estimated_waits, sonde_print_causes,
    sonde_print_critical_path;

/* These continue the efficiency, and print nothing without a trace. */
sonde_section_printer sonde_print_waits;
sonde_section_fields sonde_add_wait_fields;

#endif
