/* Functions, inlined frames and lines from DWARF. A compilation unit is read when an address first
 * falls into it. */
#ifndef SONDE_ANALYSIS_SYMBOL_DWARF_H
#define SONDE_ANALYSIS_SYMBOL_DWARF_H

#include "analysis/symbols.h"

#include <libelf.h>

enum {
    SONDE_MAX_INLINED = 256
};

struct sonde_symbol_dwarf;

/* Returns NULL if `elf` is NULL or has no debug information. `elf` must outlive the result. */
struct sonde_symbol_dwarf *sonde_symbol_dwarf_open(Elf *elf);

/* Fills in at least one location, outermost first, and returns how many. Whatever is unknown is
 * NULL, which only the first one's function can be. The strings live as long as `dwarf`. */
size_t sonde_symbol_dwarf_resolve(struct sonde_symbol_dwarf *dwarf, uint64_t address,
                                  struct sonde_location locations[SONDE_MAX_INLINED]);

void sonde_symbol_dwarf_close(struct sonde_symbol_dwarf *dwarf);

#endif
