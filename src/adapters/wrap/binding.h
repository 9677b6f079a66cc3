/* Finds where an import leads, also before the loader has bound it. The guard is busy. */
#ifndef SONDE_ADAPTERS_WRAP_BINDING_H
#define SONDE_ADAPTERS_WRAP_BINDING_H

#include "runtime/imports.h"

/* The function that a call through the import would reach now. NULL if there is none, or if that
 * cannot be told for certain. Takes the loader's lock. */
void *sonde_wrap_binding(const struct dl_phdr_info *module, const struct sonde_import *import);

/* What the module would find under a name, or NULL. Takes the loader's lock. */
void *sonde_wrap_seen_by(const struct dl_phdr_info *module, const char *name);

#endif
