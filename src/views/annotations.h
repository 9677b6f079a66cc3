/* What a program's own annotations add to reports. */
#ifndef SONDE_VIEWS_ANNOTATIONS_H
#define SONDE_VIEWS_ANNOTATIONS_H

#include "views/summary.h"

sonde_view_builder sonde_build_metadata, sonde_build_topologies;
sonde_section_printer sonde_print_metadata;

#endif
