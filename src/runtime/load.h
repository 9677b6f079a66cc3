/* Finds and loads code for adapters whose library may arrive late, or in a local scope as Python's
 * extensions do. All of it takes the loader's lock and may call malloc. The guard is busy. */
#ifndef SONDE_RUNTIME_LOAD_H
#define SONDE_RUNTIME_LOAD_H

#include "base/diag.h"

#include <link.h>
#include <stdint.h>

bool sonde_module_contains(const struct dl_phdr_info *module, uintptr_t address);

/* Describes the loaded module that holds `address`. False if there is none. */
bool sonde_module_at(uintptr_t address, struct dl_phdr_info *module);

/* The same for the module at `place` in the loader's list, from 0. Unlike a callback of
 * dl_iterate_phdr, the caller may go on to use dlopen or dlsym. */
bool sonde_module_in_place(size_t place, struct dl_phdr_info *module);

/* Whether the module's file name, without its folder, matches one of `patterns`, which end with
 * NULL. */
bool sonde_module_matches(const struct dl_phdr_info *module, const char *const *patterns);

/* Whether `address` lies in libsonde.so. */
bool sonde_address_is_ours(uintptr_t address);

/* A handle for the module that holds `address`, which from now on cannot be unloaded; or NULL. */
SONDE_EXPORT void *sonde_module_hold(uintptr_t address);

/* The definition of `name` that code at `caller` would have reached without sonde: in the global
 * scope, else in the caller's own, else in any. Its module is held. NULL if there is none. */
SONDE_EXPORT void *sonde_find_definition(const char *name, uintptr_t caller);

/* The same for a function that the program is calling. Without one, ends it as the loader would. */
void *sonde_need_definition(const char *name, uintptr_t caller);

/* The folder of libsonde.so, as an absolute path. */
const char *sonde_library_folder(void);

/* Loads lib/sonde/`part`.so of this install into a local scope, and returns its `symbol`. */
void *sonde_load_part(const char *part, const char *symbol, struct sonde_error *error);

#endif
