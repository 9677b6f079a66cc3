/* Turns addresses into functions, files and lines. Names come from the run directory's own store if
 * it has them, and otherwise from the binaries, so a run stays readable where those are absent. */
#ifndef SONDE_ANALYSIS_SYMBOLS_H
#define SONDE_ANALYSIS_SYMBOLS_H

#include "record/format.h"

#include <stdbool.h>
#include <stddef.h>

/* One function at an address. The strings live until sonde_symbols_close. */
struct sonde_location {
    /* Demangled, as in "LAMMPS_NS::Comm::exchange()" or "solver::step" for a Fortran module
     * procedure, and without the compiler's suffixes for clones. Code without a symbol is
     * "libfoo.so+0x1a2b", after its function's start. Never NULL. */
    const char *function;
    const char *linkage_name; /* as the linker knows it, or NULL */
    const char *file;         /* NULL without line information */
    uint32_t line;
    bool named; /* false for "libfoo.so+0x1a2b" */
};

struct sonde_symbols;

/* `warn` gets one message for each binary that is missing or has changed since the run, and for a
 * damaged store. Ends the command if memory runs out, as all of this half does. */
struct sonde_symbols *sonde_symbols_open(const char *run,
                                         void (*warn)(void *context, const char *message),
                                         void *context);

/* A number from 1 for the binary, the same for every process that loaded it. `module` has been
 * checked: its path ends within it and its build id fits. */
uint32_t sonde_symbols_module(struct sonde_symbols *symbols, const struct sonde_rec_module *module);

/* The binary's path at the time of the run. */
const char *sonde_symbols_module_path(const struct sonde_symbols *symbols, uint32_t module);

/* When it was last written, in seconds since 1970; 0 if unknown. */
double sonde_symbols_module_time(const struct sonde_symbols *symbols, uint32_t module);

/* The functions at `address`, outermost first: the real one, then those inlined into it. Each has
 * the line at which it calls the next. Module 0 is code outside any binary. Returns at least 1. */
size_t sonde_symbols_resolve(struct sonde_symbols *symbols, uint32_t module, uint64_t address,
                             const struct sonde_location **locations);

/* Adds newly resolved names to the run directory, by atomic replacement. A read-only run directory
 * is no error. */
void sonde_symbols_save(struct sonde_symbols *symbols);

void sonde_symbols_close(struct sonde_symbols *symbols);

#endif
