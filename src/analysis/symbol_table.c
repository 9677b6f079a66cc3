#include "analysis/symbol_table.h"

#include "base/alloc.h"

#include <gelf.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool betrays_fortran(const char *name)
{
    static const char *const prefixes[] = {"_gfortran_", "_FortranA", "for_set_reentrancy",
                                           "for_write_", "MAIN__"};
    for (size_t i = 0; i < SONDE_COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* Smaller is better among aliases: `read` before `__read`, and `MPI_Send` before `PMPI_Send`. */
static uint64_t obscurity(const GElf_Sym *symbol, const char *name)
{
    uint64_t is_local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL;
    return is_local << 24 | (strspn(name, "_") & 0xff) << 16 | strnlen(name, 0xffff);
}

static void add_symbol(struct sonde_symbol_table *table, const GElf_Sym *symbol, const char *name)
{
    table->has_fortran = table->has_fortran || betrays_fortran(name);
    int type = GELF_ST_TYPE(symbol->st_info);
    if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol->st_shndx == SHN_UNDEF)
        return;
    sonde_symbol_ranges_add(&table->ranges, symbol->st_value, symbol->st_value + symbol->st_size,
                            obscurity(symbol, name) << 32 | table->name_count);
    table->names = sonde_grow(table->names, table->name_count, sizeof *table->names);
    table->names[table->name_count++] = name;
}

void sonde_symbol_table_add(struct sonde_symbol_table *table, Elf *elf)
{
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 1; i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name && *name)
                add_symbol(table, &symbol, name);
        }
    }
}

const char *sonde_symbol_table_find(struct sonde_symbol_table *table, uint64_t address)
{
    const struct sonde_symbol_range *range = sonde_symbol_ranges_find(&table->ranges, address);
    return range ? table->names[(uint32_t)range->value] : NULL;
}

void sonde_symbol_table_free(struct sonde_symbol_table *table)
{
    sonde_symbol_ranges_free(&table->ranges);
    free(table->names);
    *table = (struct sonde_symbol_table){0};
}
