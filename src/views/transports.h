/* What the reports show of UCX besides its counters. */
#ifndef SONDE_VIEWS_TRANSPORTS_H
#define SONDE_VIEWS_TRANSPORTS_H

#include "views/summary.h"

sonde_view_builder sonde_build_endpoints;
sonde_section_printer sonde_print_transports;
sonde_section_fields sonde_add_transport_fields;

#endif
