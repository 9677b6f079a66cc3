/* Tells whether a module only calls through a slot of its global offset table, as with -fno-plt, or
 * also takes the function's address from it. That address must stay the true one: programs compare
 * it, and ask dladdr about it. */
#ifndef SONDE_ADAPTERS_WRAP_SLOTS_H
#define SONDE_ADAPTERS_WRAP_SLOTS_H

#include "base/map.h"
#include "runtime/imports.h"

/* For one module. Zeroed at first; sonde_map_free(&uses) ends it. */
struct sonde_wrap_slots {
    bool scanned;
    bool incomplete;
    uintptr_t first, last;
    struct sonde_map uses;
};

enum sonde_wrap_use {
    SONDE_WRAP_CALLED = 1 << 0,
    SONDE_WRAP_READ = 1 << 1,
};

/* The bits of enum sonde_wrap_use. The first call reads all of the module's code. */
unsigned sonde_wrap_slot_use(struct sonde_wrap_slots *slots, const struct dl_phdr_info *module,
                             const struct sonde_import *import);

#endif
