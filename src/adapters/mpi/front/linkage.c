#include "adapters/mpi/front/linkage.h"

#include "adapters/mpi/front/gates.h"
#include "adapters/mpi/front/library.h"
#include "adapters/mpi/front/samples.h"
#include "runtime/adapter.h"
#include "runtime/imports.h"
#include "runtime/load.h"
#include "runtime/next.h"
#include "runtime/process.h"
#include "runtime/store.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <string.h>

static const char *const fortran_bindings[] = {"libmpi_mpifh*", "libmpi_usempi*", "libmpichfort*",
                                               "libmpifort*", NULL};
static const char *const library_parts[] = {"mca_*", "libmca_common_*", NULL};

enum {
    MAX_WEAK_REFERENCES = 1024
};

typedef void import_visitor(void *context, const struct dl_phdr_info *module,
                            const struct sonde_import *import);

struct scan {
    const char *const *patterns; /* NULL for every module */
    import_visitor *visit;
    void *context;
};

static int scan_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    const struct scan *scan = context;
    if (!scan->patterns || sonde_module_matches(module, scan->patterns))
        sonde_imports_visit(module, scan->visit, scan->context);
    return 0;
}

/* The loader's lock keeps two threads from changing a table's protection at once. */
static void scan_imports(struct scan scan)
{
    dl_iterate_phdr(scan_module, &scan);
}

static void redirect_profiling_call(void *context, const struct dl_phdr_info *module,
                                    const struct sonde_import *import)
{
    (void)context;
    const struct sonde_mpi_symbol *symbol =
        import->name[0] == 'P' ? sonde_mpi_symbol_named(import->name + 1) : NULL;
    if (!symbol || import->weak || *import->slot == sonde_mpi_symbol_code(symbol))
        return;
    if (!sonde_import_redirect(module, import, sonde_mpi_symbol_code(symbol)))
        sonde_store_note("bytes of Fortran calls are missing: cannot patch %s", module->dlpi_name);
}

void sonde_mpi_redirect_bindings(void)
{
    scan_imports((struct scan){fortran_bindings, redirect_profiling_call, NULL});
}

static bool is_measurable(const char *name)
{
    /* Objects and predefined callbacks are all in capitals. */
    if (strncmp(name, "MPI_", 4) != 0 || !name[4] || !islower((unsigned char)name[5]))
        return false;
    for (const char *const *pattern = sonde_mpi_trivial_patterns; *pattern; pattern++) {
        if (fnmatch(*pattern, name + 4, 0) == 0)
            return false;
    }
    return true;
}

struct weak_references {
    size_t count;
    uint16_t symbols[MAX_WEAK_REFERENCES];
};

static void review_import(void *context, const struct dl_phdr_info *module,
                          const struct sonde_import *import)
{
    struct weak_references *weak = context;
    if (import->name[0] != 'M' && import->name[0] != 'm')
        return;
    const struct sonde_mpi_symbol *symbol = sonde_mpi_symbol_named(import->name);
    if (symbol && import->weak && *import->slot == sonde_mpi_symbol_code(symbol) &&
        weak->count < MAX_WEAK_REFERENCES)
        weak->symbols[weak->count++] = (uint16_t)(symbol - sonde_mpi_symbols);
    if (!symbol && !import->weak && is_measurable(import->name) &&
        !sonde_module_matches(module, fortran_bindings) &&
        !sonde_module_contains(module, sonde_mpi_library_address()))
        sonde_store_note("calls of %s are missing: sonde was built without an MPI that has it",
                         import->name);
}

static void clear_if_undefined(void *context, const struct dl_phdr_info *module,
                               const struct sonde_import *import)
{
    const struct weak_references *undefined = context;
    for (size_t i = 0; import->weak && i < undefined->count; i++) {
        if (*import->slot == sonde_mpi_symbol_code(&sonde_mpi_symbols[undefined->symbols[i]]))
            sonde_import_redirect(module, import, NULL);
    }
}

/* runtime/weak.c has seen to the modules that the program began with. Later ones can come and go on
 * other threads, so they are read under the loader's lock, where no symbol may be looked up. */
static void clear_weak_references(void)
{
    struct weak_references weak = {0};
    scan_imports((struct scan){NULL, review_import, &weak});
    size_t undefined = 0;
    for (size_t i = 0; i < weak.count; i++) {
        if (!sonde_find_definition(sonde_mpi_symbols[weak.symbols[i]].name, 0))
            weak.symbols[undefined++] = weak.symbols[i];
    }
    weak.count = undefined;
    if (undefined)
        scan_imports((struct scan){NULL, clear_if_undefined, &weak});
}

/* An executable that takes a function's address has an undefined symbol with a value. */
static const char *definer_of(void *address)
{
    Dl_info info;
    const ElfW(Sym) *entry = NULL;
    bool defined = dladdr1(address, &info, (void **)&entry, RTLD_DL_SYMENT) && entry &&
                   entry->st_shndx != SHN_UNDEF;
    return defined ? info.dli_fname : NULL;
}

static void note_earlier_tool(void)
{
    const char *tool = NULL;
    const char *example = NULL;
    size_t count = 0;
    for (size_t i = 0; i < sonde_mpi_symbol_count; i++) {
        const struct sonde_mpi_symbol *symbol = &sonde_mpi_symbols[i];
        void *first = symbol->fortran ? NULL : sonde_dlsym(RTLD_DEFAULT, symbol->name);
        const char *definer =
            first && first != sonde_mpi_symbol_code(symbol) ? definer_of(first) : NULL;
        if (definer && count++ == 0) {
            tool = definer;
            example = symbol->name;
        }
    }
    if (count) {
        sonde_store_note("%s defines %zu MPI function%s ahead of sonde, such as %s: calls that it "
                         "passes straight to PMPI are missing",
                         tool, count, count == 1 ? "" : "s", example);
    }
}

void sonde_mpi_review_linkage(void)
{
    clear_weak_references();
    if (sonde_mpi_library_address() || sonde_dlsym(RTLD_DEFAULT, "PMPI_Get_version"))
        note_earlier_tool();
}

struct wanted_import {
    const char *name;
    bool found;
};

static void match_import(void *context, const struct dl_phdr_info *module,
                         const struct sonde_import *import)
{
    (void)module;
    struct wanted_import *wanted = context;
    wanted->found = wanted->found || strcmp(import->name, wanted->name) == 0;
}

bool sonde_mpi_call_is_internal(const char *name, uintptr_t caller)
{
    struct dl_phdr_info module;
    if (!sonde_module_at(caller, &module))
        return false;
    if (!sonde_module_contains(&module, sonde_mpi_library_address()) &&
        !sonde_module_matches(&module, library_parts))
        return false;
    struct wanted_import wanted = {name, false};
    sonde_imports_visit(&module, match_import, &wanted);
    return wanted.found;
}

const struct sonde_adapter sonde_mpi_adapter = {.start = sonde_mpi_review_linkage,
                                                .sample = sonde_mpi_sampled};
