/* The symbols that a loaded module takes from others, as its relocations name them. */
#ifndef SONDE_RUNTIME_IMPORTS_H
#define SONDE_RUNTIME_IMPORTS_H

#include <link.h>
#include <stdbool.h>

struct sonde_import {
    const char *name;
    void **slot; /* where the module keeps the symbol's address */
    bool weak;   /* an undefined weak reference: the module may test it for NULL */
};

/* Calls `visit` for each function or object that `module` reaches through its global offset table.
 * Neither function takes a lock or calls malloc. */
void sonde_imports_visit(const struct dl_phdr_info *module,
                         void (*visit)(void *context, const struct dl_phdr_info *module,
                                       const struct sonde_import *import),
                         void *context);

/* Points an import elsewhere, also in a read-only table. Returns false if the kernel refuses. */
bool sonde_import_redirect(const struct dl_phdr_info *module, const struct sonde_import *import,
                           void *target);

#endif
