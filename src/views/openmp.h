/* The `openmp` view, and the summary's sections on threads. */
#ifndef SONDE_VIEWS_OPENMP_H
#define SONDE_VIEWS_OPENMP_H

#include "views/summary.h"

sonde_view_builder sonde_build_openmp;
sonde_section_printer sonde_print_hybrid, sonde_print_binding;

/* The former also turns the three efficiencies that the table has into the hybrid ones. */
sonde_section_fields sonde_add_hybrid_fields, sonde_add_binding_fields;

#endif
