#include "analysis/symbols.h"

#include "analysis/demangle.h"
#include "analysis/frames.h"
#include "analysis/store.h"
#include "analysis/symbol_dwarf.h"
#include "analysis/symbol_files.h"
#include "analysis/symbol_start.h"
#include "analysis/symbol_store.h"
#include "analysis/symbol_table.h"
#include "base/alloc.h"
#include "record/atomic.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_STORE_SIZE = 1 << 30
};

struct binary {
    struct sonde_rec_module *module;
    uint32_t key; /* in the store */
    bool searched, found, warned;
    char *trouble; /* why it was not found */
    struct sonde_symbol_files files;
    struct sonde_symbol_table table;
    struct sonde_symbol_dwarf *dwarf; /* or NULL */
};

struct sonde_symbols {
    char *store_path;
    struct sonde_symbol_store store;
    bool unsaved;
    struct binary *binaries; /* by module number; element 0 is the code outside any */
    size_t binary_count;
    struct sonde_map numbers; /* from the keys */
    void (*warn)(void *context, const char *message);
    void *context;
};

static bool read_store(struct sonde_symbol_store *store, int fd, struct sonde_error *error)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_STORE_SIZE)
        return sonde_fail(error, "is not a store of names");
    char *bytes = sonde_calloc(status.st_size + 1, 1);
    bool loaded = sonde_file_read(fd, bytes, status.st_size, 0)
                      ? sonde_symbol_store_decode(store, bytes, status.st_size, error)
                      : sonde_fail(error, "cannot be read (%s)", strerror(errno));
    free(bytes);
    return loaded;
}

/* A snapshot, RUN/snapshots/N, has no address that its run lacks. */
static int open_store(const struct sonde_symbols *symbols, const char *run)
{
    int fd = sonde_file_open(symbols->store_path, O_RDONLY, 0);
    if (fd >= 0 || errno != ENOENT)
        return fd;
    char *path = sonde_format("%s/../../snapshots/../symbols", run);
    fd = sonde_file_open(path, O_RDONLY, 0);
    free(path);
    errno = ENOENT;
    return fd;
}

static void load_store(struct sonde_symbols *symbols, const char *run)
{
    struct sonde_error error;
    bool loaded;
    int fd = open_store(symbols, run);
    if (fd < 0) {
        loaded = errno == ENOENT || sonde_fail(&error, "cannot be read (%s)", strerror(errno));
    } else {
        loaded = read_store(&symbols->store, fd, &error);
        sonde_file_close(fd);
    }
    if (loaded)
        return;
    char *message = sonde_format("%s %s; names come from the binaries instead", symbols->store_path,
                                 error.text);
    symbols->warn(symbols->context, message);
    free(message);
}

static uint32_t add_binary(struct sonde_symbols *symbols, const struct sonde_rec_module *module,
                           const char *path, uint32_t key)
{
    size_t path_size = strlen(path) + 1;
    struct sonde_rec_module *copy = sonde_calloc(sizeof *copy + path_size, 1);
    memcpy(copy, module, offsetof(struct sonde_rec_module, path));
    memcpy(copy->path, path, path_size);
    symbols->binaries =
        sonde_grow(symbols->binaries, symbols->binary_count, sizeof *symbols->binaries);
    symbols->binaries[symbols->binary_count] = (struct binary){.module = copy, .key = key};
    return (uint32_t)symbols->binary_count++;
}

struct sonde_symbols *
sonde_symbols_open(const char *run, void (*warn)(void *context, const char *message), void *context)
{
    struct sonde_symbols *symbols = sonde_calloc(1, sizeof *symbols);
    symbols->store_path = sonde_format("%s/symbols", run);
    symbols->warn = warn;
    symbols->context = context;
    load_store(symbols, run);
    static const struct sonde_rec_module none;
    add_binary(symbols, &none, "[unknown]", 0);
    return symbols;
}

uint32_t sonde_symbols_module(struct sonde_symbols *symbols, const struct sonde_rec_module *module)
{
    char *stamp = sonde_symbol_files_stamp(module);
    char *identity = sonde_format("%s %s", stamp, module->path);
    uint32_t key = sonde_symbol_store_intern(&symbols->store, identity);
    free(identity);
    free(stamp);

    uint32_t number = (uint32_t)sonde_map_get(&symbols->numbers, key, 0);
    if (!number) {
        number = add_binary(symbols, module, module->path, key);
        sonde_map_set(&symbols->numbers, key, 0, number);
    }
    return number;
}

const char *sonde_symbols_module_path(const struct sonde_symbols *symbols, uint32_t module)
{
    return symbols->binaries[module].module->path;
}

double sonde_symbols_module_time(const struct sonde_symbols *symbols, uint32_t module)
{
    return (double)symbols->binaries[module].module->file_mtime_ns * 1e-9;
}

/* What has no absolute path, like the vDSO, never was a file. */
static bool find_binary(struct binary *binary)
{
    if (binary->searched || binary->module->path[0] != '/')
        return binary->found;
    binary->searched = true;
    struct sonde_error error;
    binary->found = sonde_symbol_files_open(&binary->files, binary->module, &error);
    if (!binary->found) {
        binary->trouble = sonde_format("%s, so its code is shown as offsets", error.text);
        return false;
    }
    sonde_symbol_table_add(&binary->table, binary->files.binary);
    sonde_symbol_table_add(&binary->table, binary->files.debug);
    /* Unpacking the C library's debug information would take longer than all else. */
    if (sonde_module_is_opaque(binary->module->path))
        return true;
    binary->dwarf = sonde_symbol_dwarf_open(binary->files.binary);
    if (!binary->dwarf)
        binary->dwarf = sonde_symbol_dwarf_open(binary->files.debug);
    return true;
}

/* Nothing tells the functions apart in code that never was a file, so it has one name. */
static char *offset_name(const struct binary *binary, uint64_t address)
{
    const char *path = binary->module->path;
    if (path[0] == '[')
        return sonde_strdup(path);
    return sonde_format("%s+0x%" PRIx64, sonde_path_base(path),
                        sonde_symbol_start(binary->files.binary, address));
}

/* Completes the outermost location. Returns its new name, for the caller to release, or NULL. */
static char *name_from_table(struct binary *binary, uint64_t address,
                             struct sonde_location *location)
{
    const char *symbol = sonde_symbol_table_find(&binary->table, address);
    if (symbol)
        location->linkage_name = symbol;
    if (location->function)
        return NULL;
    char *name =
        symbol ? sonde_demangle(symbol, binary->table.has_fortran) : offset_name(binary, address);
    location->function = name;
    location->named = symbol != NULL;
    return name;
}

/* Debug information may have been installed since an address was stored without a line. */
static bool can_improve(const struct sonde_symbol_entry *stored)
{
    return stored->source == SONDE_SYMBOL_LOADED && !stored->locations[stored->count - 1].file;
}

static bool is_better(const struct sonde_symbol_entry *entry, const struct sonde_symbol_entry *old)
{
    return entry->count > old->count || entry->locations[entry->count - 1].file ||
           (entry->locations[0].named && !old->locations[0].named);
}

static struct sonde_symbol_entry *look_up(struct sonde_symbols *symbols, struct binary *binary,
                                          uint64_t address, struct sonde_symbol_entry *stored)
{
    struct sonde_location locations[SONDE_MAX_INLINED];
    locations[0] = (struct sonde_location){0};
    bool found = find_binary(binary);
    struct sonde_symbol_entry entry = {
        address, binary->key, found ? SONDE_SYMBOL_RESOLVED : SONDE_SYMBOL_UNKNOWN, 1, locations};
    if (binary->dwarf)
        entry.count = sonde_symbol_dwarf_resolve(binary->dwarf, address, locations);
    char *name = name_from_table(binary, address, &locations[0]);

    if (stored && !is_better(&entry, stored)) {
        stored->source = SONDE_SYMBOL_RESOLVED;
    } else {
        stored = sonde_symbol_store_put(&symbols->store, &entry);
        symbols->unsaved = symbols->unsaved || found;
        if (binary->trouble && !binary->warned)
            symbols->warn(symbols->context, binary->trouble);
        binary->warned = true;
    }
    free(name);
    return stored;
}

size_t sonde_symbols_resolve(struct sonde_symbols *symbols, uint32_t module, uint64_t address,
                             const struct sonde_location **locations)
{
    struct binary *binary = &symbols->binaries[module];
    struct sonde_symbol_entry *entry =
        sonde_symbol_store_get(&symbols->store, binary->key, address);
    if (!entry || can_improve(entry))
        entry = look_up(symbols, binary, address, entry);
    *locations = entry->locations;
    return entry->count;
}

void sonde_symbols_save(struct sonde_symbols *symbols)
{
    if (!symbols->unsaved)
        return;
    size_t size = 0;
    char *bytes = sonde_symbol_store_encode(&symbols->store, &size);
    struct sonde_error ignored;
    symbols->unsaved = !sonde_atomic_replace(symbols->store_path, bytes, size, &ignored);
    free(bytes);
}

void sonde_symbols_close(struct sonde_symbols *symbols)
{
    if (!symbols)
        return;
    for (size_t i = 0; i < symbols->binary_count; i++) {
        struct binary *binary = &symbols->binaries[i];
        sonde_symbol_dwarf_close(binary->dwarf);
        sonde_symbol_table_free(&binary->table);
        sonde_symbol_files_close(&binary->files);
        free(binary->trouble);
        free(binary->module);
    }
    free(symbols->binaries);
    sonde_map_free(&symbols->numbers);
    sonde_symbol_store_free(&symbols->store);
    free(symbols->store_path);
    free(symbols);
}
