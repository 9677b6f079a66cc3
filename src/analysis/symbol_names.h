/* Names a function from its debug information, alike whether it was inlined, cloned or neither. */
#ifndef SONDE_ANALYSIS_SYMBOL_NAMES_H
#define SONDE_ANALYSIS_SYMBOL_NAMES_H

#include <elfutils/libdw.h>

/* `function` is a subprogram or an inlined subroutine. The result is NULL if it has no name, and is
 * released with free. */
char *sonde_symbol_name(Dwarf_Die *function);

/* NULL if the debug information gives none. */
const char *sonde_symbol_linkage_name(Dwarf_Die *function);

#endif
