/* Applies a filter to the functions of an object file or a binary. */
#include "analysis/demangle.h"
#include "analysis/symbol_dwarf.h"
#include "base/alloc.h"
#include "cli/args.h"
#include "cli/cc.h"
#include "cli/commands.h"

#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SECTION_SHIFT = 40
};

struct search {
    const struct sonde_filter *filter;
    struct sonde_symbol_dwarf *dwarf; /* NULL unless files matter and are known */
    Dwarf_Addr bias;
};

uint64_t sonde_object_place(size_t section, uint64_t offset)
{
    return (uint64_t)section << SECTION_SHIFT | offset;
}

/* The OpenMP adapter measures these as the constructs that they are. */
static bool is_outlined(const char *symbol)
{
    return strstr(symbol, "._omp_") || strstr(symbol, ".omp_") || strstr(symbol, ".omp.");
}

static const char *file_of(const struct search *search, GElf_Addr address)
{
    struct sonde_location locations[SONDE_MAX_INLINED];
    if (!search->dwarf)
        return NULL;
    sonde_symbol_dwarf_resolve(search->dwarf, address - search->bias, locations);
    return locations[0].file;
}

static bool is_fortran_file(const char *file)
{
    const char *dot = file ? strrchr(file, '.') : NULL;
    return dot && (dot[1] == 'f' || dot[1] == 'F');
}

static bool is_excluded(const struct search *search, const char *symbol, GElf_Addr address)
{
    if (is_outlined(symbol))
        return true;
    if (!search->filter->count)
        return false;
    const char *file = file_of(search, address);
    char *name = sonde_demangle(symbol, !file || is_fortran_file(file));
    /* Clones have suffixes, but the name of a Fortran submodule has a dot of its own. */
    const char *module_end = strstr(symbol, "_MOD_");
    const char *suffix = strchrnul(module_end ? module_end : symbol, '.');
    char *mangled = sonde_format("%.*s", (int)(suffix - symbol), symbol);
    bool excluded = sonde_filter_excludes(search->filter, file, name, mangled);
    free(mangled);
    free(name);
    return excluded;
}

static void search_module(Dwfl_Module *module, const struct sonde_filter *filter,
                          struct sonde_symbol_ranges *places)
{
    struct search search = {.filter = filter};
    /* By this way an object file's debug information comes with its relocations applied. */
    Dwarf *dwarf = filter->count ? dwfl_module_getdwarf(module, &search.bias) : NULL;
    search.dwarf = sonde_symbol_dwarf_open(dwarf ? dwarf_getelf(dwarf) : NULL);
    int count = dwfl_module_getsymtab(module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        GElf_Word section = 0;
        Elf *elf = NULL;
        GElf_Ehdr header;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &address, &section, &elf, NULL);
        if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || section == SHN_UNDEF ||
            !gelf_getehdr(elf, &header) || !is_excluded(&search, name, address))
            continue;
        uint64_t place = sonde_object_place(header.e_type == ET_REL ? section : 0, symbol.st_value);
        sonde_symbol_ranges_add(places, place, place + symbol.st_size, 0);
    }
    sonde_symbol_dwarf_close(search.dwarf);
}

/* The usual search for debug files may ask servers. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base;
    (void)file, (void)link, (void)checksum, (void)found;
    return -1;
}

bool sonde_find_excluded(const char *path, const struct sonde_filter *filter,
                         struct sonde_symbol_ranges *places, struct sonde_error *error)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debug_file,
                                             .section_address = dwfl_offline_section_address};
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = session ? dwfl_report_offline(session, path, path, -1) : NULL;
    bool opened = module && dwfl_report_end(session, NULL, NULL) == 0;
    if (opened)
        search_module(module, filter, places);
    else
        sonde_fail(error, "cannot read %s: %s", path, dwfl_errmsg(-1));
    dwfl_end(session);
    return opened;
}

int sonde_command_list_excluded(int argc, char **argv)
{
    struct sonde_filter filter = {0};
    struct sonde_symbol_ranges places = {0};
    struct sonde_error error = {"--list-excluded takes a filter and a binary"};
    bool listed = argc == 3 && sonde_filter_read(&filter, argv[1], &error) &&
                  sonde_find_excluded(argv[2], &filter, &places, &error);
    if (!listed)
        sonde_say_text(error.text);
    for (size_t i = 0; i < places.count; i++)
        (void)fwrite(&places.items[i].start, sizeof places.items[i].start, 1, stdout);
    sonde_symbol_ranges_free(&places);
    sonde_filter_free(&filter);
    return listed ? SONDE_EXIT_OK : SONDE_EXIT_FAILURE;
}
