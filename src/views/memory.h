/* The views of allocations, and their section of the summary. */
#ifndef SONDE_VIEWS_MEMORY_H
#define SONDE_VIEWS_MEMORY_H

#include "views/summary.h"

sonde_view_builder sonde_build_memory, sonde_build_memory_sites;
sonde_section_printer sonde_print_memory;
sonde_section_fields sonde_add_memory_fields;

#endif
