/* The views of counters, and their part of the summary. */
#ifndef SONDE_VIEWS_COUNTERS_H
#define SONDE_VIEWS_COUNTERS_H

#include "views/summary.h"

sonde_view_builder sonde_build_counters, sonde_build_counter_paths, sonde_build_counter_series;
sonde_section_printer sonde_print_counters;
sonde_section_fields sonde_add_counter_fields;

#endif
