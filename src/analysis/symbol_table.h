/* The functions in ELF symbol tables, by address. A zeroed struct is empty. */
#ifndef SONDE_ANALYSIS_SYMBOL_TABLE_H
#define SONDE_ANALYSIS_SYMBOL_TABLE_H

#include "analysis/symbol_ranges.h"

#include <libelf.h>

struct sonde_symbol_table {
    struct sonde_symbol_ranges ranges;
    const char **names;
    size_t name_count;
    bool has_fortran; /* some symbol is of a Fortran compiler's making */
};

/* Adds the full and the dynamic table of `elf`, which must outlive `table`. NULL adds nothing. */
void sonde_symbol_table_add(struct sonde_symbol_table *table, Elf *elf);

/* The plainest name of the function whose extent holds `address`, or NULL. */
const char *sonde_symbol_table_find(struct sonde_symbol_table *table, uint64_t address);

void sonde_symbol_table_free(struct sonde_symbol_table *table);

#endif
