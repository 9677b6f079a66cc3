/* The views of samples taken when a counter overflows. */
#ifndef SONDE_VIEWS_OVERFLOWS_H
#define SONDE_VIEWS_OVERFLOWS_H

#include "views/view.h"

sonde_view_builder sonde_build_overflows, sonde_build_overflow_paths, sonde_build_overflow_lines;

#endif
