/* The view of floating-point exceptions, and their section of the summary. */
#ifndef SONDE_VIEWS_FPE_H
#define SONDE_VIEWS_FPE_H

#include "views/summary.h"

sonde_view_builder sonde_build_fpe;
sonde_section_printer sonde_print_fpe;
sonde_section_fields sonde_add_fpe_fields;

#endif
