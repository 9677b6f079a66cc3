#include "adapters/functions/functions.h"

#include "adapters/functions/excluded.h"
#include "adapters/functions/patch.h"
#include "base/lock.h"
#include "runtime/store.h"
#include "runtime/unwind/eh_frame.h"
#include "runtime/unwind/modules.h"

enum {
    MISSED_SLOTS = 64
};

struct sonde_hook_state sonde_hooks;

static struct known {
    struct sonde_lock lock;
    struct sonde_map by_place; /* by module and offset, which outlast a dlclose */
    struct sonde_arena arena;
    atomic_bool has_missed;
    _Atomic uintptr_t missed[MISSED_SLOTS];
} known;

static uintptr_t start_in(const struct sonde_module *module, uintptr_t address)
{
    struct sonde_fde fde;
    return sonde_fde_find(&module->image, address, &fde) ? fde.start : address;
}

uintptr_t sonde_code_start(uintptr_t address)
{
    struct sonde_module module;
    return sonde_modules_find(address, false, &module) ? start_in(&module, address) : address;
}

static bool enter_in_record(struct sonde_instrumented *function, uint32_t module, uint64_t offset)
{
    uint32_t region = sonde_tree_region(&function->region);
    struct sonde_rec_function_site *entry =
        region
            ? sonde_store_begin((enum sonde_rec_type)SONDE_REC_FUNCTION_SITE, sizeof *entry, NULL)
            : NULL;
    if (!entry)
        return false;
    entry->region = region;
    entry->module = module;
    entry->address = offset;
    sonde_store_commit();
    function->entry = entry;
    return true;
}

static struct sonde_instrumented *add(const struct sonde_module *module, uint64_t offset)
{
    struct sonde_instrumented *function = sonde_arena_alloc(&known.arena, sizeof *function);
    if (!function || !sonde_map_put(&known.by_place, module->id, offset, (uintptr_t)function))
        return NULL;
    function->region = (struct sonde_region){"", SONDE_KIND_FUNCTION, SONDE_CLASS_WORK};
    function->off =
        sonde_is_excluded(module, offset) || !enter_in_record(function, module->id, offset);
    return function;
}

static struct sonde_instrumented *find(uintptr_t address)
{
    struct sonde_module module;
    if (sonde_modules_find(address, false, &module))
        address = start_in(&module, address) - module.image.dlpi_addr;
    else
        module = (struct sonde_module){0};
    sonde_lock(&known.lock);
    struct sonde_instrumented *function =
        (void *)sonde_map_get(&known.by_place, module.id, address);
    if (!function)
        function = add(&module, address);
    sonde_unlock(&known.lock);
    return function;
}

struct sonde_instrumented *sonde_function_of(struct sonde_thread *thread, uintptr_t key)
{
    struct sonde_instrumented *function =
        (void *)sonde_map_get(&thread->memo, (uintptr_t)&known, key);
    if (!function && (function = find(key)))
        sonde_thread_remember(thread, (uintptr_t)&known, key, (uintptr_t)function);
    return function;
}

static void mark(struct sonde_instrumented *function)
{
    if (function && function->entry)
        __atomic_store_n(&function->entry->flags, SONDE_FUNCTION_CALLS_MISSED, __ATOMIC_RELAXED);
}

void sonde_function_switch_off(struct sonde_instrumented *function)
{
    mark(function);
    function->off = true;
}

static void set_skipped(size_t slot, uintptr_t key)
{
    __atomic_store_n(&sonde_hooks.skipped[slot], key, __ATOMIC_RELAXED);
}

static void skip(const struct sonde_thread *thread, uintptr_t key)
{
    if (thread->unloads > sonde_hooks.unloads) {
        for (size_t slot = 0; slot < SONDE_COUNT_OF(sonde_hooks.skipped); slot++)
            set_skipped(slot, 0);
        __atomic_store_n(&sonde_hooks.unloads, thread->unloads, __ATOMIC_RELEASE);
    }
    sonde_hooks.skips = true;
    size_t slot = sonde_hash_slot(key, SONDE_SKIP_BITS);
    if (thread->unloads == sonde_hooks.unloads && sonde_hooks.skipped[slot] != key)
        set_skipped(sonde_hooks.skipped[slot] ? slot ^ 1 : slot, key);
}

/* The compiler may share one call among several inlined functions, so only a function's own calls
 * are removed. A hook that was reached by a jump has no call of its own. */
static bool may_remove(struct sonde_hook hook, const struct sonde_module *module)
{
    uintptr_t site = hook.from.record[1];
    return !hook.function ||
           (site != hook.return_address && start_in(module, site) == hook.function);
}

void sonde_hook_silence(const struct sonde_thread *thread, struct sonde_hook hook)
{
    struct sonde_module module;
    uintptr_t site = hook.from.record[1];
    bool found = sonde_modules_find(site, false, &module);
    sonde_lock(&known.lock);
    if (!found || !may_remove(hook, &module) || !sonde_remove_call(&module.image, site))
        skip(thread, sonde_hook_key(hook));
    sonde_unlock(&known.lock);
}

void sonde_functions_miss(uintptr_t key)
{
    for (size_t i = 0; i < MISSED_SLOTS; i++) {
        uintptr_t held = known.missed[i];
        if (held == key || (!held && atomic_compare_exchange_strong(&known.missed[i], &held, key)))
            break;
    }
    known.has_missed = true;
}

void sonde_functions_mark_missed(struct sonde_thread *thread)
{
    if (!known.has_missed || !atomic_exchange(&known.has_missed, false))
        return;
    for (size_t i = 0; i < MISSED_SLOTS; i++) {
        uintptr_t key = atomic_exchange(&known.missed[i], 0);
        if (key)
            mark(sonde_function_of(thread, key));
    }
}

void sonde_functions_forget(void)
{
    sonde_hooks.recording = false;
    sonde_hooks.unloads = 0;
    if (sonde_hooks.skips) {
        for (size_t slot = 0; slot < SONDE_COUNT_OF(sonde_hooks.skipped); slot++)
            set_skipped(slot, 0);
    }
    known = (struct known){0};
    sonde_excluded_forget();
}
