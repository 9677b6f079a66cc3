/* The symbols that a loaded module takes from others, as its relocations name them. */
#ifndef SONDE_RUNTIME_IMPORTS_H
#define SONDE_RUNTIME_IMPORTS_H

#include <link.h>
#include <stdbool.h>

struct sonde_import {
    const char *name;
    void **slot;  /* where the module keeps the symbol's address */
    bool weak;    /* an undefined weak reference: the module may test it for NULL */
    bool for_plt; /* only the procedure linkage table reads the slot, which may be unbound yet */
    const Elf64_Sym *symbol;
};

/* Calls `visit` for each function or object that `module` reaches through its global offset table.
 * Neither function takes a lock or calls malloc. */
void sonde_imports_visit(const struct dl_phdr_info *module,
                         void (*visit)(void *context, const struct dl_phdr_info *module,
                                       const struct sonde_import *import),
                         void *context);

/* The version that the module asks of the symbol, or NULL. */
const char *sonde_import_version(const struct dl_phdr_info *module,
                                 const struct sonde_import *import);

/* Points an import elsewhere, also in a read-only table. Returns false if the kernel refuses. */
bool sonde_import_redirect(const struct dl_phdr_info *module, const struct sonde_import *import,
                           void *target);

#endif
