/* Turns the linker's name of a function into the one in its source. */
#ifndef SONDE_ANALYSIS_DEMANGLE_H
#define SONDE_ANALYSIS_DEMANGLE_H

#include <stdbool.h>

/* Knows C++, Rust and the Fortran of GCC, Intel and flang. Symbol versions and the suffixes of
 * clones are dropped; that of an OpenMP region stays. C allows a trailing underscore too, so it is
 * dropped only with `maybe_fortran`. The result is released with free. */
char *sonde_demangle(const char *symbol, bool maybe_fortran);

/* A copy, to be freed, of a C++ name without parameters and template arguments. */
char *sonde_short_name(const char *name);

#endif
