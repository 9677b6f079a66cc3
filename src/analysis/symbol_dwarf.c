#include "analysis/symbol_dwarf.h"

#include "analysis/store.h"
#include "analysis/symbol_names.h"
#include "analysis/symbol_ranges.h"
#include "base/alloc.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    MAX_NESTING = 512
};

struct unit {
    Dwarf_Die die;
    bool indexed;
    struct sonde_symbol_ranges ranges; /* of `functions` */
    Dwarf_Die *functions;
    size_t function_count;
    /* The linker leaves the lines of the functions that it discards at address 0. Below this
     * address they cannot be told from those of real code. */
    uint64_t discarded_end;
};

struct sonde_symbol_dwarf {
    Dwarf *handle;
    struct sonde_symbol_ranges ranges; /* of `units`; .debug_aranges is absent with Clang */
    struct unit *units;
    size_t unit_count;
    struct sonde_map known; /* what a text was made from, to 1 + its index */
    char **texts;
    size_t text_count;
};

/* Returns the end of the longest discarded range. */
static uint64_t add_ranges(struct sonde_symbol_ranges *ranges, Dwarf_Die *die, size_t index)
{
    uint64_t discarded_end = 0;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        if (start > 1)
            sonde_symbol_ranges_add(ranges, start, end, index);
        else if (end > discarded_end)
            discarded_end = end;
    }
    return discarded_end;
}

struct sonde_symbol_dwarf *sonde_symbol_dwarf_open(Elf *elf)
{
    Dwarf *handle = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (!handle)
        return NULL;
    struct sonde_symbol_dwarf *dwarf = sonde_calloc(1, sizeof *dwarf);
    dwarf->handle = handle;
    Dwarf_CU *cursor = NULL;
    Dwarf_Die die, split;
    uint8_t type;
    while (dwarf_get_units(handle, cursor, &cursor, NULL, &type, &die, &split) == 0) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        add_ranges(&dwarf->ranges, &die, dwarf->unit_count);
        dwarf->units = sonde_grow(dwarf->units, dwarf->unit_count, sizeof *dwarf->units);
        dwarf->units[dwarf->unit_count++].die = split.addr ? split : die;
    }
    if (dwarf->unit_count)
        return dwarf;
    sonde_symbol_dwarf_close(dwarf);
    return NULL;
}

static void index_function(struct unit *unit, Dwarf_Die *die)
{
    size_t before = unit->ranges.count;
    uint64_t discarded_end = add_ranges(&unit->ranges, die, unit->function_count);
    if (discarded_end > unit->discarded_end)
        unit->discarded_end = discarded_end;
    if (unit->ranges.count == before)
        return;
    unit->functions = sonde_grow(unit->functions, unit->function_count, sizeof *unit->functions);
    unit->functions[unit->function_count++] = *die;
}

/* A function can be defined at any depth: in a module, a namespace, a class or another function. */
static void index_unit(struct unit *unit)
{
    Dwarf_Die path[MAX_NESTING];
    size_t depth = dwarf_child(&unit->die, &path[0]) == 0;
    while (depth) {
        Dwarf_Die *die = &path[depth - 1];
        int tag = dwarf_tag(die);
        if (tag == DW_TAG_subprogram)
            index_function(unit, die);
        if (tag != DW_TAG_inlined_subroutine && depth < MAX_NESTING &&
            dwarf_child(die, &path[depth]) == 0) {
            depth++;
            continue;
        }
        while (depth && dwarf_siblingof(&path[depth - 1], &path[depth - 1]) != 0)
            depth--;
    }
    unit->indexed = true;
}

/* Steps from `scope` to the block or inlined function in it that holds `address`. */
static bool step_inwards(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) != DW_TAG_subprogram && dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

static const char *remember(struct sonde_symbol_dwarf *dwarf, const void *source, char *text)
{
    dwarf->texts = sonde_grow(dwarf->texts, dwarf->text_count, sizeof *dwarf->texts);
    dwarf->texts[dwarf->text_count++] = text;
    sonde_map_set(&dwarf->known, (uintptr_t)source, 0, dwarf->text_count);
    return text;
}

static struct sonde_location name_function(struct sonde_symbol_dwarf *dwarf, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    if (!dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin) ||
        dwarf_tag(die) != DW_TAG_inlined_subroutine)
        origin = *die;
    uint64_t known = sonde_map_get(&dwarf->known, (uintptr_t)origin.addr, 0);
    const char *name =
        known ? dwarf->texts[known - 1] : remember(dwarf, origin.addr, sonde_symbol_name(&origin));
    return (struct sonde_location){
        .function = name, .linkage_name = sonde_symbol_linkage_name(die), .named = name != NULL};
}

static void set_line(struct sonde_symbol_dwarf *dwarf, struct unit *unit,
                     struct sonde_location *location, const char *file, uint64_t line)
{
    if (!file || !*file || !line || line > UINT32_MAX)
        return;
    Dwarf_Attribute attribute;
    const char *base =
        dwarf_formstring(dwarf_attr_integrate(&unit->die, DW_AT_comp_dir, &attribute));
    if (file[0] != '/' && base && base[0] == '/') {
        uint64_t known = sonde_map_get(&dwarf->known, (uintptr_t)file, 0);
        file = known ? dwarf->texts[known - 1]
                     : remember(dwarf, file, sonde_format("%s/%s", base, file));
    }
    location->file = file;
    location->line = (uint32_t)line;
}

static void set_calling_line(struct sonde_symbol_dwarf *dwarf, struct unit *unit,
                             struct sonde_location *caller, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) == 0 &&
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) == 0 &&
        dwarf_getsrcfiles(&unit->die, &files, NULL) == 0)
        set_line(dwarf, unit, caller, dwarf_filesrc(files, file, NULL, NULL), line);
}

static size_t add_inlined(struct sonde_symbol_dwarf *dwarf, struct unit *unit, Dwarf_Die scope,
                          uint64_t address, struct sonde_location *locations)
{
    size_t count = 1;
    while (count < SONDE_MAX_INLINED && step_inwards(&scope, address)) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        set_calling_line(dwarf, unit, &locations[count - 1], &scope);
        locations[count] = name_function(dwarf, &scope);
        if (!locations[count].function)
            locations[count].function = "(inlined)";
        count++;
    }
    return count;
}

/* Of the rows at a function's first instruction, the one for the function itself, which for an
 * outlined body is its directive. The rows of the function before may end there too. */
static Dwarf_Line *opening_row(struct unit *unit, Dwarf_Line *last, uint64_t address)
{
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(&unit->die, &rows, &count) != 0)
        return last;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr start;
        bool begins = false, ends = true;
        if (dwarf_lineaddr(row, &start) == 0 && start == address &&
            dwarf_linebeginstatement(row, &begins) == 0 && begins &&
            dwarf_lineendsequence(row, &ends) == 0 && !ends)
            return row;
    }
    return last;
}

size_t sonde_symbol_dwarf_resolve(struct sonde_symbol_dwarf *dwarf, uint64_t address,
                                  struct sonde_location locations[SONDE_MAX_INLINED])
{
    locations[0] = (struct sonde_location){0};
    const struct sonde_symbol_range *range = sonde_symbol_ranges_find(&dwarf->ranges, address);
    if (!range)
        return 1;
    struct unit *unit = &dwarf->units[range->value];
    if (!unit->indexed)
        index_unit(unit);

    size_t count = 1;
    range = sonde_symbol_ranges_find(&unit->ranges, address);
    bool is_entry = range && range->start == address;
    if (range)
        locations[0] = name_function(dwarf, &unit->functions[range->value]);
    if (range && !is_entry)
        count = add_inlined(dwarf, unit, unit->functions[range->value], address, locations);
    Dwarf_Line *row = address < unit->discarded_end ? NULL : dwarf_getsrc_die(&unit->die, address);
    if (row && is_entry)
        row = opening_row(unit, row, address);
    int line;
    if (row && dwarf_lineno(row, &line) == 0)
        set_line(dwarf, unit, &locations[count - 1], dwarf_linesrc(row, NULL, NULL), line);
    return count;
}

void sonde_symbol_dwarf_close(struct sonde_symbol_dwarf *dwarf)
{
    if (!dwarf)
        return;
    for (size_t i = 0; i < dwarf->unit_count; i++) {
        sonde_symbol_ranges_free(&dwarf->units[i].ranges);
        free(dwarf->units[i].functions);
    }
    for (size_t i = 0; i < dwarf->text_count; i++)
        free(dwarf->texts[i]);
    free(dwarf->texts);
    free(dwarf->units);
    sonde_map_free(&dwarf->known);
    sonde_symbol_ranges_free(&dwarf->ranges);
    dwarf_end(dwarf->handle);
    free(dwarf);
}
