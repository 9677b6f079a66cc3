/* libsonde.so exports the functions of many libraries that a program may not have. One that tests a
 * weak reference to see whether it has such a library must get the true answer. */
#include "runtime/imports.h"
#include "runtime/load.h"
#include "runtime/next.h"
#include "runtime/visit.h"

#include <dlfcn.h>
#include <string.h>

/* These references are meant for sonde. */
static bool is_hook(const char *name)
{
    return strncmp(name, "sonde_", strlen("sonde_")) == 0 || strcmp(name, "__gmon_start__") == 0 ||
           strcmp(name, "ompt_start_tool") == 0;
}

/* A reference with a version was linked against a definition, which dlsym might not show. */
static void clear_if_undefined(void *ours, const struct dl_phdr_info *module,
                               const struct sonde_import *import)
{
    if (import->weak && sonde_module_contains(ours, (uintptr_t)*import->slot) &&
        !is_hook(import->name) && !sonde_import_version(module, import) &&
        !sonde_dlsym(RTLD_NEXT, import->name))
        sonde_import_redirect(module, import, NULL);
}

__attribute__((constructor(101))) static void clear_weak_references(void)
{
    struct sonde_visit visit = sonde_visit_begin();
    struct dl_phdr_info ours, module;
    /* Where the runtime is part of a program, as in its tests, it stands in for nothing. */
    if (sonde_module_at((uintptr_t)is_hook, &ours) && ours.dlpi_name[0]) {
        for (size_t place = 0; sonde_module_in_place(place, &module); place++)
            sonde_imports_visit(&module, clear_if_undefined, &ours);
    }
    sonde_visit_end(visit);
}
