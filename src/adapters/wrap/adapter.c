/* --wrap: leads the imports that match a pattern to stubs, in every module as it is loaded. */
#include "runtime/adapter.h"
#include "adapters/wrap/binding.h"
#include "adapters/wrap/calls.h"
#include "adapters/wrap/slots.h"
#include "base/filter.h"
#include "base/wrap_pattern.h"
#include "runtime/load.h"
#include "runtime/process.h"
#include "runtime/store.h"
#include "runtime/unwind/image.h"
#include "runtime/visit.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* These return twice or on another stack, look at their return address, or are not called in the
 * usual way. */
/* clang-format off */
static const char *const unsafe[] = {
    "*setjmp", "*longjmp*", "vfork", "__vfork", "clone", "__clone", "getcontext", "setcontext",
    "swapcontext", "makecontext", "*_fcontext", "dlopen", "dlmopen", "dlsym", "dlvsym",
    "dl_iterate_phdr", "_dl_*", "__tls_get_addr", "*mcount", "__fentry__", "__cyg_profile_*",
    "__morestack*", "__libc_start_main", "__cxa_finalize", "__gmon_start__", "_Unwind_*",
    "__*_personality_*", "unw_*", "_U[Lx]*", "backtrace", "_ITM_*", "PMPI*", "pmpi*", "pshmem*",
    "*__regcall*"};
/* clang-format on */

/* The loader's counts of the modules that it has added and removed. */
struct census {
    unsigned long long adds, subs;
};

static struct {
    struct sonde_wrap_pattern patterns[SONDE_MAX_WRAP_PATTERNS];
    size_t pattern_count;
    struct sonde_filter filter;
    uint64_t library_found, function_found; /* a bit for each pattern */
    atomic_bool started, scanning;
    struct census scanned;
    struct sonde_map finished; /* the modules with nothing left to wrap, until one is removed */
} wrap;

struct visit {
    struct sonde_wrap_slots slots;
    bool unbound; /* a later library may supply the function */
};

static uint64_t patterns_of_function(const char *name)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < wrap.pattern_count; i++)
        bits |= (uint64_t)(fnmatch(wrap.patterns[i].function, name, 0) == 0) << i;
    return bits;
}

static uint64_t patterns_of_library(const struct dl_phdr_info *module)
{
    uint64_t bits = 0;
    for (size_t i = 0; module->dlpi_name[0] && i < wrap.pattern_count; i++) {
        const char *const names[] = {wrap.patterns[i].library, NULL};
        bits |= (uint64_t)sonde_module_matches(module, names) << i;
    }
    return bits;
}

static bool is_unsafe(const char *name)
{
    for (size_t i = 0; i < SONDE_COUNT_OF(unsafe); i++) {
        if (fnmatch(unsafe[i], name, 0) == 0)
            return true;
    }
    return false;
}

/* A library with C++ names has nearly always brought one that can read them. */
static char *demangle(const struct dl_phdr_info *definer, const char *name)
{
    char *(*function)(const char *, char *, size_t *, int *) =
        strncmp(name, "_Z", strlen("_Z")) == 0 && sonde_filter_uses(&wrap.filter, SONDE_FILTER_NAME)
            ? sonde_wrap_seen_by(definer, "__cxa_demangle")
            : NULL;
    int status = 0;
    return function ? function(name, NULL, NULL, &status) : NULL;
}

static bool is_filtered(const struct dl_phdr_info *definer, const char *name)
{
    char *demangled = demangle(definer, name);
    bool excluded = sonde_filter_excludes(&wrap.filter, NULL, demangled ? demangled : name, name);
    free(demangled);
    return excluded;
}

static const char *name_of(const struct dl_phdr_info *module)
{
    return module->dlpi_name[0] ? basename(module->dlpi_name) : program_invocation_short_name;
}

static void redirect(struct visit *visit, const struct dl_phdr_info *module,
                     const struct sonde_import *import, void *target)
{
    if (is_unsafe(import->name)) {
        sonde_store_note("--wrap leaves out %s, which cannot be wrapped safely", import->name);
        return;
    }
    if (!import->for_plt &&
        (sonde_wrap_slot_use(&visit->slots, module, import) & SONDE_WRAP_READ)) {
        sonde_store_note("--wrap misses the calls of %s from %s, which takes its address",
                         import->name, name_of(module));
        return;
    }
    void *stub = sonde_wrap_stub(import->name, target);
    if (!stub)
        sonde_store_note("--wrap leaves out the functions past its limit of %d",
                         SONDE_WRAP_MAX_FUNCTIONS);
    else if (!sonde_import_redirect(module, import, stub))
        sonde_store_note("--wrap misses calls from %s: cannot patch it", name_of(module));
}

/* Whether the function that sonde's own stands in front of is one that a pattern names. */
static uint64_t patterns_behind_sonde(const char *name)
{
    struct dl_phdr_info definer;
    uintptr_t behind = (uintptr_t)sonde_find_definition(name, 0);
    return sonde_module_at(behind, &definer) ? patterns_of_library(&definer) : 0;
}

static void visit_import(void *context, const struct dl_phdr_info *module,
                         const struct sonde_import *import)
{
    struct visit *visit = context;
    unsigned type = ELF64_ST_TYPE(import->symbol->st_info);
    uint64_t wanted = type == STT_OBJECT ? 0 : patterns_of_function(import->name);
    uintptr_t stub_offset = (uintptr_t)*import->slot - (uintptr_t)sonde_wrap_stubs;
    if (!wanted || stub_offset / SONDE_WRAP_STUB_SIZE < SONDE_WRAP_MAX_FUNCTIONS)
        return;
    struct dl_phdr_info definer;
    void *target = sonde_wrap_binding(module, import);
    if (!sonde_module_at((uintptr_t)target, &definer)) {
        visit->unbound |= import->for_plt;
    } else if (sonde_address_is_ours((uintptr_t)target)) {
        if (wanted &= patterns_behind_sonde(import->name))
            sonde_store_note("--wrap leaves out %s, which sonde intercepts itself", import->name);
        wrap.function_found |= wanted;
    } else if ((wanted &= patterns_of_library(&definer)) &&
               sonde_image_extent(&definer, (uintptr_t)target, PF_X)) {
        wrap.function_found |= wanted;
        if (!is_filtered(&definer, import->name))
            redirect(visit, module, import, target);
    }
}

static bool is_off_limits(const struct dl_phdr_info *module)
{
    const char *folder = sonde_library_folder();
    size_t length = strlen(folder);
    bool is_part = strncmp(module->dlpi_name, folder, length) == 0 &&
                   strncmp(module->dlpi_name + length, "/sonde/", strlen("/sonde/")) == 0;
    return is_part || sonde_module_contains(module, (uintptr_t)is_off_limits) ||
           sonde_module_contains(module, getauxval(AT_BASE));
}

static void scan_module(const struct dl_phdr_info *module)
{
    struct visit visit = {0};
    if (sonde_map_get(&wrap.finished, (uintptr_t)module->dlpi_phdr, 0) || is_off_limits(module))
        return;
    wrap.library_found |= patterns_of_library(module);
    sonde_imports_visit(module, visit_import, &visit);
    sonde_map_free(&visit.slots.uses);
    if (!visit.unbound)
        sonde_map_put(&wrap.finished, (uintptr_t)module->dlpi_phdr, 0, 1);
}

static int take_census(struct dl_phdr_info *module, size_t size, void *census)
{
    (void)size;
    *(struct census *)census = (struct census){module->dlpi_adds, module->dlpi_subs};
    return 1;
}

static void scan_new_modules(void)
{
    struct census now = {0};
    struct dl_phdr_info module;
    dl_iterate_phdr(take_census, &now);
    if (now.adds == wrap.scanned.adds || atomic_exchange(&wrap.scanning, true))
        return;
    if (now.subs != wrap.scanned.subs)
        sonde_map_free(&wrap.finished);
    wrap.scanned = now;
    for (size_t place = 0; sonde_module_in_place(place, &module); place++)
        scan_module(&module);
    wrap.scanning = false;
}

/* The C library's start files make every library call this, if it exists, once it is relocated and
 * before its constructors run. A wrapper of dlopen would come too late for those, and would change
 * the search path, which depends on dlopen's caller. The loader's lock is held. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
SONDE_EXPORT void __gmon_start__(void);
void __gmon_start__(void)
{
    if (!wrap.started)
        return;
    struct sonde_visit visit = sonde_visit_begin();
    scan_new_modules();
    sonde_visit_end(visit);
}

static void start(void)
{
    struct sonde_error error;
    const char *text = sonde_process_options()->wrap;
    if (!text || wrap.started)
        return;
    wrap.pattern_count = sonde_wrap_patterns_parse(text, wrap.patterns, &error);
    if (!wrap.pattern_count) {
        sonde_store_note("--wrap: %s", error.text);
        return;
    }
    const char *filter = sonde_process_options()->filter;
    if (filter && *filter && !sonde_filter_read(&wrap.filter, filter, &error))
        sonde_store_note("No wrapped function was filtered: %s.", error.text);
    sonde_wrap_calls_start();
    scan_new_modules();
    wrap.started = true;
}

/* At exit and not before an exec, since the next program may be the one that was meant. */
__attribute__((destructor)) static void note_idle_patterns(void)
{
    if (!wrap.started || sonde_local.guard == SONDE_GUARD_BUSY)
        return;
    enum sonde_guard guard = sonde_guard_enter();
    for (size_t i = 0; i < wrap.pattern_count; i++) {
        if (wrap.function_found >> i & 1)
            continue;
        sonde_store_note("--wrap '%s:%s' matched nothing in %s: %s", wrap.patterns[i].library,
                         wrap.patterns[i].function, program_invocation_short_name,
                         wrap.library_found >> i & 1 ? "no module imports such a function from it"
                                                     : "it loaded no library with such a name");
    }
    sonde_guard_set(guard);
}

const struct sonde_adapter sonde_wrap_adapter = {.start = start};
