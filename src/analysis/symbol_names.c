#include "analysis/symbol_names.h"

#include "analysis/demangle.h"
#include "base/alloc.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_REFERENCES = 16, /* damaged data can refer in circles */
    LANG_FORTRAN18 = 0x2d,
};

const char *sonde_symbol_linkage_name(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    if (dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute) ||
        dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &attribute))
        return dwarf_formstring(&attribute);
    return NULL;
}

/* The entry that stands where the source declared the function. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    for (int i = 0; i < MAX_REFERENCES; i++) {
        Dwarf_Attribute attribute;
        Dwarf_Die target;
        if ((!dwarf_attr(&die, DW_AT_abstract_origin, &attribute) &&
             !dwarf_attr(&die, DW_AT_specification, &attribute)) ||
            !dwarf_formref_die(&attribute, &target))
            break;
        die = target;
    }
    return die;
}

static bool is_fortran(Dwarf_Die *unit)
{
    int language = dwarf_srclang(unit);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08 || language == LANG_FORTRAN18;
}

static bool is_c(Dwarf_Die *unit)
{
    int language = dwarf_srclang(unit);
    return language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
           language == DW_LANG_C11;
}

/* Steps from `scope` to its child that is or holds `target`. Entries lie in the order of a walk. */
static bool step_towards(Dwarf_Die *scope, Dwarf_Off target)
{
    Dwarf_Die child;
    if (dwarf_child(scope, &child) != 0 || dwarf_dieoffset(&child) > target)
        return false;
    for (Dwarf_Die next; dwarf_siblingof(&child, &next) == 0 && dwarf_dieoffset(&next) <= target;)
        child = next;
    *scope = child;
    return true;
}

/* NULL for a scope that adds nothing to a name. */
static const char *scope_name(Dwarf_Die *scope)
{
    const char *name = dwarf_diename(scope);
    switch (dwarf_tag(scope)) {
    case DW_TAG_namespace:
        return name ? name : "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return name ? name : "{unnamed}";
    case DW_TAG_module:
    case DW_TAG_subprogram:
        return name;
    default:
        return NULL;
    }
}

static char *qualified_name(Dwarf_Die scope, Dwarf_Die *declaration, const char *name)
{
    Dwarf_Off target = dwarf_dieoffset(declaration);
    char *prefix = sonde_strdup("");
    while (step_towards(&scope, target) && dwarf_dieoffset(&scope) != target) {
        const char *part = scope_name(&scope);
        if (part) {
            char *longer = sonde_format("%s%s::", prefix, part);
            free(prefix);
            prefix = longer;
        }
    }
    char *result = sonde_format("%s%s", prefix, name);
    free(prefix);
    return result;
}

/* A C++ function that is private to its file may have no linkage name here. Its symbol would tell
 * its parameters, but an inlined copy has no symbol, so neither is named with them. */
char *sonde_symbol_name(Dwarf_Die *function)
{
    const char *linkage_name = sonde_symbol_linkage_name(function);
    const char *name = dwarf_diename(function);
    Dwarf_Die declaration = declaration_of(*function);
    Dwarf_Die unit;
    if (!name || !*name || !dwarf_diecu(&declaration, &unit, NULL, NULL))
        return linkage_name && *linkage_name ? sonde_demangle(linkage_name, false) : NULL;
    if (strchr(name, '.') && !strchr(name, '<')) /* made by the compiler, as OpenMP regions are */
        return sonde_demangle(name, is_fortran(&unit));
    if (is_c(&unit))
        return sonde_strdup(name);
    if (linkage_name && *linkage_name && !is_fortran(&unit))
        return sonde_demangle(linkage_name, false);
    return qualified_name(unit, &declaration, name);
}
