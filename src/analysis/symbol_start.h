/* Finds the functions of stripped code, by the index of its unwind tables. */
#ifndef SONDE_ANALYSIS_SYMBOL_START_H
#define SONDE_ANALYSIS_SYMBOL_START_H

#include <libelf.h>
#include <stdint.h>

/* Where the function that holds `address` starts; `address` itself if that is unknown. `elf` may
 * be NULL. */
uint64_t sonde_symbol_start(Elf *elf, uint64_t address);

#endif
