/* The names of the addresses resolved so far, and their form in the run directory, which
 * docs/symbols.md describes. A zeroed struct is an empty store. */
#ifndef SONDE_ANALYSIS_SYMBOL_STORE_H
#define SONDE_ANALYSIS_SYMBOL_STORE_H

#include "analysis/symbols.h"
#include "base/arena.h"
#include "base/diag.h"
#include "base/map.h"

enum sonde_symbol_source {
    SONDE_SYMBOL_LOADED,   /* from the run directory */
    SONDE_SYMBOL_RESOLVED, /* from the binary, or checked against it */
    SONDE_SYMBOL_UNKNOWN,  /* the binary is not here; not saved, since it may be elsewhere */
};

struct sonde_symbol_entry {
    uint64_t address;
    uint32_t binary;
    enum sonde_symbol_source source;
    size_t count;
    struct sonde_location *locations;
};

struct sonde_symbol_store {
    const char **texts; /* each once; number N is element N - 1 */
    size_t text_count;
    struct sonde_map text_numbers;
    struct sonde_symbol_entry *entries;
    size_t entry_count;
    struct sonde_map entry_numbers;
    struct sonde_arena arena;
};

/* A number from 1 for the text, or 0 for NULL. A binary is known by the number of a text. */
uint32_t sonde_symbol_store_intern(struct sonde_symbol_store *store, const char *text);

/* NULL if absent. An entry moves with the next put; its locations never do. */
struct sonde_symbol_entry *sonde_symbol_store_get(struct sonde_symbol_store *store, uint32_t binary,
                                                  uint64_t address);

/* Adds or replaces an entry, copying its locations and their strings. */
struct sonde_symbol_entry *sonde_symbol_store_put(struct sonde_symbol_store *store,
                                                  const struct sonde_symbol_entry *entry);

/* The result is released with free. */
char *sonde_symbol_store_encode(struct sonde_symbol_store *store, size_t *size);

/* Fills an empty store, and leaves it empty on failure. The message is the end of a sentence about
 * the file. */
bool sonde_symbol_store_decode(struct sonde_symbol_store *store, const char *bytes, size_t size,
                               struct sonde_error *error);

void sonde_symbol_store_free(struct sonde_symbol_store *store);

#endif
