/* The program's regions, with what --filter and --selection make of them. */
#include "adapters/annotations/annotations.h"

#include "base/filter.h"
#include "base/lock.h"
#include "base/selection.h"
#include "record/format_user.h"
#include "runtime/control.h"
#include "runtime/process.h"
#include "runtime/store.h"
#include "runtime/stretch_stack.h"

#include <string.h>

enum {
    FIRST_OF_NAME = 1 << 8, /* beside the flags, in a key of `regions.known` */
    EXCLUDED = 1 << 9,
    RECENT_BITS = 4
};

struct user_region {
    struct sonde_abi_region calls;
    const struct sonde_region *region;
    size_t name_length;
    unsigned flags;
    bool is_listed;            /* by the selection */
    struct user_region *first; /* of that name; it counts the instances */
    _Atomic uint64_t instances;
};

static struct {
    struct sonde_map known; /* by region and flags */
    struct sonde_filter filter;
    struct sonde_selection selection;
    bool has_read_files;
} regions;

/* Recording is on for as long as any thread is inside a selected instance. */
static struct selecting {
    struct sonde_lock lock;
    unsigned holders;
    bool has_resumed; /* else it was on already, and stays on */
    bool was_ever_held;
} selecting;

static _Thread_local struct hold {
    const struct sonde_region *region; /* the selected one that the thread is inside, or NULL */
    unsigned depth;                    /* of that region within itself */
} hold;

/* What was last found by a name at each address. The text there may have changed since. */
static _Thread_local const struct user_region *recent[1 << RECENT_BITS];

static const struct user_region *own(const struct sonde_abi_region *calls)
{
    return (const struct user_region *)calls;
}

static void pass(const struct sonde_abi_region *calls)
{
    (void)calls;
}

static void enter_plain(const struct sonde_abi_region *calls)
{
    const struct sonde_region *region = own(calls)->region;
    if (!sonde_stretch_begin_quickly(region, SONDE_CALLER()) && sonde_user_is_ready())
        sonde_stretch_begin_slowly(region, SONDE_CALLER());
}

static void leave_plain(const struct sonde_abi_region *calls)
{
    const struct sonde_region *region = own(calls)->region;
    if (!sonde_stretch_end_quickly(region))
        sonde_stretch_end_slowly(region);
}

static void count_holder(bool arrives)
{
    struct sonde_user_call call = sonde_user_call_begin();
    sonde_lock(&selecting.lock);
    if (arrives && selecting.holders++ == 0) {
        selecting.was_ever_held = true;
        selecting.has_resumed = sonde_control_is_paused();
        sonde_control_resume();
    } else if (!arrives && --selecting.holders == 0 && selecting.has_resumed) {
        sonde_control_pause();
    }
    sonde_unlock(&selecting.lock);
    sonde_user_call_end(call);
}

static void hold_if_selected(const struct user_region *user)
{
    uint64_t instance = user->first->instances++;
    if (hold.region == user->region) {
        hold.depth++;
    } else if (!hold.region &&
               sonde_selection_has(&regions.selection, user->region->name, instance)) {
        hold = (struct hold){user->region, 1};
        count_holder(true);
    }
}

static void release(void)
{
    hold = (struct hold){0};
    count_holder(false);
}

static void enter_special(const struct sonde_abi_region *calls)
{
    const struct user_region *user = own(calls);
    if (!sonde_user_is_ready())
        return;
    if (user->is_listed)
        hold_if_selected(user);
    if (user->flags & SONDE_NO_CALLERS)
        sonde_stretch_begin_below(user->region);
    else
        sonde_stretch_begin(user->region, SONDE_CALLER());
    if (user->flags & SONDE_PER_ITERATION)
        sonde_user_next_instance(user->region);
}

/* With a selection, any region's end may end the selected one with it. */
static void leave_special(const struct sonde_abi_region *calls)
{
    if (sonde_local.guard == SONDE_GUARD_BUSY)
        return;
    sonde_stretch_end(own(calls)->region);
    if (hold.region == own(calls)->region ? --hold.depth == 0
                                          : hold.region && !sonde_stretch_is_open(hold.region))
        release();
}

static struct user_region *known_as(const struct sonde_region *region, unsigned flags)
{
    return (void *)sonde_map_get(&regions.known, (uintptr_t)region, flags);
}

static struct user_region *find_or_add(const struct sonde_region *region, unsigned flags)
{
    struct user_region *user = known_as(region, flags);
    if (user || !(user = sonde_user_alloc(sizeof *user)))
        return user;
    user->region = region;
    user->name_length = strlen(region->name);
    user->flags = flags;
    user->is_listed = sonde_selection_lists(&regions.selection, region->name);
    user->calls.enter =
        flags || user->is_listed || !sonde_clock.uses_counter ? enter_special : enter_plain;
    user->calls.leave =
        regions.selection.count || !sonde_clock.uses_counter ? leave_special : leave_plain;
    if (flags & EXCLUDED)
        user->calls = (struct sonde_abi_region){pass, pass};
    if (!(user->first = known_as(region, FIRST_OF_NAME))) {
        user->first = user;
        sonde_map_put(&regions.known, (uintptr_t)region, FIRST_OF_NAME, (uintptr_t)user);
    }
    sonde_map_put(&regions.known, (uintptr_t)region, flags, (uintptr_t)user);
    return user;
}

/* The guard is busy. */
static struct user_region *define(const struct sonde_region *region, unsigned flags,
                                  const char *file, bool takes_first)
{
    flags &= SONDE_PER_ITERATION | SONDE_NO_CALLERS;
    if (sonde_filter_excludes(&regions.filter, file, region->name, NULL))
        flags = EXCLUDED;
    sonde_user_lock();
    struct user_region *user = takes_first ? known_as(region, FIRST_OF_NAME) : NULL;
    if (!user)
        user = find_or_add(region, flags);
    sonde_user_unlock();
    return user;
}

const struct sonde_abi_region *sonde_user_define(const char *name, size_t length, unsigned flags,
                                                 const char *file)
{
    struct sonde_user_call call = sonde_user_call_begin();
    const struct sonde_region *region =
        call.thread ? sonde_stretch_named_busy(name, length, SONDE_KIND_USER) : NULL;
    const struct user_region *user = region ? define(region, flags, file, false) : NULL;
    sonde_user_call_end(call);
    return user ? &user->calls : NULL;
}

static __attribute__((noinline)) const struct user_region *look_up(const char *name, size_t length,
                                                                   unsigned flags, const char *file)
{
    struct sonde_user_call call = sonde_user_call_begin();
    const struct sonde_region *region =
        call.thread ? sonde_stretch_named_busy(name, length, SONDE_KIND_USER) : NULL;
    const struct user_region *user =
        region ? (void *)sonde_map_get(&call.thread->memo, (uintptr_t)&regions, (uintptr_t)region)
               : NULL;
    if (region && !user && (user = define(region, flags, file, true)))
        sonde_thread_remember(call.thread, (uintptr_t)&regions, (uintptr_t)region, (uintptr_t)user);
    sonde_user_call_end(call);
    return user;
}

static bool has_name(const struct user_region *user, const char *name, size_t length)
{
    size_t own_length = user->name_length;
    enum sonde_guard guard = sonde_guard_enter(); /* or samples would show strncmp as work */
    bool agrees = own_length <= length && strncmp(name, user->region->name, own_length) == 0;
    sonde_guard_set(guard);
    return agrees && (own_length == length || !name[own_length]);
}

const struct sonde_abi_region *sonde_user_find(const char *name, size_t length, unsigned flags,
                                               const char *file)
{
    const struct user_region **slot = &recent[sonde_hash_slot((uintptr_t)name, RECENT_BITS)];
    const struct user_region *user = *slot;
    if (!user || !name || !has_name(user, name, length))
        *slot = user = look_up(name, length, flags, file);
    return user ? &user->calls : NULL;
}

void sonde_user_regions_start(void)
{
    const struct sonde_options *options = sonde_process_options();
    struct sonde_error error;
    if (!regions.has_read_files) {
        if (options->filter && *options->filter &&
            !sonde_filter_read(&regions.filter, options->filter, &error))
            sonde_store_note("No annotated region was filtered: %s.", error.text);
        if (options->selection && *options->selection &&
            !sonde_selection_read(&regions.selection, options->selection, &error))
            sonde_store_note("Everything was recorded, not a selection: %s.", error.text);
    }
    regions.has_read_files = true;
    if (regions.selection.count)
        sonde_control_start(true);
}

void sonde_user_regions_finish(void)
{
    /* Any other process may be some tool that the program started. */
    uint32_t flags = sonde_store_header()->flags;
    uint32_t of_program =
        SONDE_PROCESS_WORTH_KEEPING | SONDE_PROCESS_USES_MPI | SONDE_PROCESS_IS_COMMAND;
    if (regions.selection.count && !selecting.was_ever_held && (flags & of_program) &&
        !(flags & SONDE_PROCESS_FORKED))
        sonde_store_note("A process entered none of the instances that --selection names.");
}

void sonde_user_regions_thread_end(void)
{
    if (hold.region)
        release();
}

void sonde_user_regions_forget(bool was_locked)
{
    if (was_locked)
        regions.known = (struct sonde_map){0};
    selecting = (struct selecting){0};
    hold = (struct hold){0};
}
