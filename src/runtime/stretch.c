#include "runtime/stretch_stack.h"

#include "base/pages.h"
#include "runtime/adapter.h"
#include "runtime/below.h"
#include "runtime/store.h"
#include "runtime/visit.h"

enum {
    MAX_STRETCHES = 1024, /* those without a scope included */
    QUOTED_BYTES = 120
};

static const struct sonde_region whole_thread = {.name = ""};
static const struct sonde_region ended = {.name = ""};

static struct sonde_stretch *top_of(const struct sonde_thread *thread)
{
    return thread->parts[SONDE_PART_USER];
}

static struct sonde_scope *no_scope(struct sonde_thread *thread)
{
    return thread->scopes + SONDE_MAX_SCOPES;
}

/* Entries above the top stay clean, so that the quick path need not set these fields. */
static void pop(struct sonde_thread *thread)
{
    struct sonde_stretch *top = top_of(thread);
    *top = (struct sonde_stretch){0};
    thread->parts[SONDE_PART_USER] = top - 1;
}

static bool make_stack(struct sonde_thread *thread)
{
    static struct sonde_path no_path;
    struct sonde_stretch *stack = sonde_pages_alloc(MAX_STRETCHES * sizeof *stack);
    if (!stack)
        return false;
    *stack =
        (struct sonde_stretch){.region = &whole_thread, .scope = thread->scopes, .path = &no_path};
    thread->parts[SONDE_PART_USER] = stack;
    return true;
}

static void warn_of_nesting(const struct sonde_region *region, const char *fault,
                            const struct sonde_region *other)
{
    static atomic_bool warned;
    if (atomic_exchange(&warned, true))
        return;
    sonde_store_note("Regions are wrongly nested: \"%.*s\" %s%s%.*s%s. Recording went on.",
                     QUOTED_BYTES, region->name, fault, other ? " \"" : "", QUOTED_BYTES,
                     other ? other->name : "", other ? "\", which was ended with it" : "");
}

static bool is_value(const struct sonde_stretch *stretch)
{
    return stretch->region->kind == SONDE_KIND_PARAMETER;
}

static bool is_measured(const struct sonde_thread *thread, const struct sonde_stretch *stretch)
{
    return stretch->path && stretch->scope <= thread->scope &&
           stretch->scope->node == stretch->path->node;
}

static void remove_remains(struct sonde_thread *thread, struct sonde_scope *scope)
{
    if (scope != thread->scope || scope->node != scope[-1].node)
        return;
    if (thread->observers & SONDE_OBSERVER_TRACE)
        sonde_trace_leave(thread, scope, sonde_clock_ticks());
    sonde_stretch_leave_scope(thread, scope);
}

/* Forgets the innermost stretches whose scopes others have dropped, and clears away remains. */
static void tidy(struct sonde_thread *thread)
{
    for (struct sonde_stretch *top = top_of(thread); !top->repeats; top--) {
        if (top->remains) {
            if (top->remains < thread->scope && top->remains->node == top->remains[-1].node)
                return;
            remove_remains(thread, top->remains);
        } else if (is_measured(thread, top)) {
            return;
        } else if (top->region != &ended && !is_value(top)) {
            warn_of_nesting(top->region, "outlasted the call that it began in, and is not counted",
                            NULL);
        }
        pop(thread);
    }
}

/* The thread's state, brought up to date for code at `sp`; NULL if nothing is to be recorded. */
static struct sonde_thread *arrive(struct sonde_visit visit, uintptr_t sp)
{
    struct sonde_thread *thread = visit.guard == SONDE_GUARD_BUSY ? NULL : sonde_thread_attend();
    if (!thread || (!top_of(thread) && !make_stack(thread)))
        return NULL;
    sonde_thread_drop_left_scopes(thread, sp);
    tidy(thread);
    if (top_of(thread)->dormant && !thread->paused)
        sonde_stretches_wake(thread);
    return thread;
}

/* The present as the starts of the thread's scopes reckon it: in a pause it stands still. */
static uint64_t scope_time(const struct sonde_thread *thread, uint64_t now)
{
    if (!thread->paused)
        return now;
    const struct sonde_rec_header *header = sonde_store_header();
    return header->start_ticks + sonde_rec_active_ticks(header, now) + thread->paused_ticks;
}

static struct sonde_stretch *bottom_of(const struct sonde_thread *thread)
{
    struct sonde_stretch *stretch = top_of(thread);
    while (stretch->region != &whole_thread)
        stretch--;
    return stretch;
}

/* Remembers a stretch that cannot be measured, so that its end is not taken for another's. */
static void skip(struct sonde_thread *thread, const struct sonde_region *region)
{
    struct sonde_stretch *top = top_of(thread);
    bool is_full = top - bottom_of(thread) >= MAX_STRETCHES - SONDE_MAX_SCOPES;
    if (top->repeats && (top->region == region || is_full)) {
        top->repeats++;
    } else if (!is_full) {
        top[1] = (struct sonde_stretch){.region = region, .scope = no_scope(thread), .repeats = 1};
        thread->parts[SONDE_PART_USER] = top + 1;
    }
}

static bool has_room(const struct sonde_thread *thread)
{
    if (thread->scope < &thread->scopes[SONDE_MAX_STRETCH_DEPTH])
        return true;
    static atomic_bool warned;
    if (!atomic_exchange(&warned, true))
        sonde_store_note("Regions nested more than %d deep are not counted; their time stays with "
                         "the region around them. Is an end missing?",
                         SONDE_MAX_STRETCH_DEPTH);
    return false;
}

static void open_stretch(struct sonde_thread *thread, const struct sonde_region *region,
                         struct sonde_path *path)
{
    struct sonde_scope *scope = sonde_stretch_push(thread, region, path);
    if (!thread->paused) {
        sonde_observe_enter(thread, path, SONDE_TIME_ALL);
        return;
    }
    top_of(thread)->dormant = thread->observers;
    thread->live->entered = scope->start = scope_time(thread, sonde_clock_ticks());
}

static void open_or_skip(struct sonde_thread *thread, const struct sonde_region *region,
                         struct sonde_path *path)
{
    if (path)
        open_stretch(thread, region, path);
    else
        skip(thread, region);
}

void sonde_stretch_begin_slowly(const struct sonde_region *region, struct sonde_frame from)
{
    struct sonde_visit visit = sonde_visit_begin();
    struct sonde_thread *thread = arrive(visit, from.sp);
    if (thread) {
        /* It needs a path even in a pause, for what it holds when the pause is over. */
        bool paused = thread->paused;
        thread->paused = false;
        struct sonde_path *path = has_room(thread) ? sonde_path_find(thread, region, from) : NULL;
        thread->paused = paused;
        open_or_skip(thread, region, path);
    }
    sonde_visit_end(visit);
}

void sonde_stretch_begin(const struct sonde_region *region, struct sonde_frame from)
{
    if (region && !(sonde_clock.uses_counter && sonde_stretch_begin_quickly(region, from)))
        sonde_stretch_begin_slowly(region, from);
}

void sonde_stretches_wake(struct sonde_thread *thread)
{
    if (!top_of(thread))
        return;
    for (struct sonde_stretch *stretch = bottom_of(thread); stretch <= top_of(thread); stretch++) {
        if (!stretch->dormant || !is_measured(thread, stretch))
            continue;
        stretch->dormant = false;
        struct sonde_scope *innermost = thread->scope;
        thread->scope = stretch->scope;
        if (thread->observers & SONDE_OBSERVER_ADAPTERS)
            sonde_adapters_call(thread, stretch->path, true);
        if (thread->observers & SONDE_OBSERVER_TRACE)
            sonde_trace_enter(thread, stretch->scope, false);
        thread->scope = innermost;
    }
}

static void close_stretch(struct sonde_thread *thread, struct sonde_stretch *stretch, uint64_t now)
{
    struct sonde_scope *scope = stretch->scope;
    uint64_t end = scope_time(thread, now);
    thread->live->last_ticks = now;
    if (!thread->paused || end > scope->start)
        sonde_stretch_count(stretch->path->calls, scope->start, end);
    if (scope == thread->scope) {
        if (thread->observers && !stretch->dormant)
            sonde_observe_leave(thread, stretch->path, scope, true);
        sonde_stretch_leave_scope(thread, scope);
        return;
    }
    if (thread->observers & SONDE_OBSERVER_ADAPTERS && !stretch->dormant)
        sonde_adapters_call(thread, stretch->path, false);
    stretch->remains = scope;
}

/* Ends `outermost` and all within it. */
static void end_from(struct sonde_thread *thread, struct sonde_stretch *outermost)
{
    uint64_t now = sonde_clock_ticks();
    for (struct sonde_stretch *stretch = top_of(thread); stretch >= outermost; stretch--) {
        if (!stretch->repeats && is_measured(thread, stretch))
            close_stretch(thread, stretch, now);
        *stretch = (struct sonde_stretch){&ended, no_scope(thread), .remains = stretch->remains};
    }
    /* What begins within remains belongs to the scope around them. */
    for (struct sonde_stretch *stretch = outermost; stretch <= top_of(thread); stretch++) {
        if (stretch->remains && stretch->remains < thread->scope)
            stretch->remains->node = stretch->remains[-1].node;
    }
    tidy(thread);
}

static void end_one(struct sonde_thread *thread, struct sonde_stretch *stretch)
{
    for (const struct sonde_stretch *inner = top_of(thread); inner > stretch; inner--) {
        if (inner->region != &ended && !is_value(inner))
            warn_of_nesting(stretch->region, "ended before", inner->region);
    }
    if (stretch->repeats > 1) {
        stretch->repeats--;
        stretch++;
    }
    end_from(thread, stretch);
}

/* Ends the innermost stretch of `region`, or where that is NULL, of `kind`. */
static void end_innermost(const struct sonde_region *region, enum sonde_region_kind kind)
{
    static const struct sonde_region nameless = {.name = "(a region)"};
    struct sonde_visit visit = sonde_visit_begin();
    struct sonde_thread *thread = arrive(visit, (uintptr_t)__builtin_dwarf_cfa());
    if (thread) {
        struct sonde_stretch *stretch = top_of(thread);
        while (stretch->region != &whole_thread &&
               (region ? stretch->region != region : stretch->region->kind != kind))
            stretch--;
        if (stretch->region != &whole_thread)
            end_one(thread, stretch);
        else if (!(sonde_store_header()->flags & SONDE_PROCESS_FORKED)) /* or the parent began it */
            warn_of_nesting(region ? region : &nameless, "ended without being open on its thread",
                            NULL);
    }
    sonde_visit_end(visit);
}

void sonde_stretch_end_slowly(const struct sonde_region *region)
{
    end_innermost(region, region->kind);
}

void sonde_stretch_end(const struct sonde_region *region)
{
    if (region && !(sonde_clock.uses_counter && sonde_stretch_end_quickly(region)))
        sonde_stretch_end_slowly(region);
}

void sonde_stretch_pop(enum sonde_region_kind kind)
{
    const struct sonde_stretch *top = top_of(sonde_local.thread);
    if (!top || top->region->kind != kind || !sonde_clock.uses_counter ||
        !sonde_stretch_end_quickly(top->region))
        end_innermost(NULL, kind);
}

void sonde_stretches_end_within(struct sonde_thread *thread, const struct sonde_scope *scope)
{
    struct sonde_stretch *outermost = NULL;
    for (struct sonde_stretch *stretch = top_of(thread);
         stretch && stretch->region != &whole_thread && stretch->scope > scope; stretch--) {
        if (!stretch->repeats || scope == thread->scopes)
            outermost = stretch;
    }
    if (outermost)
        end_from(thread, outermost);
}

void sonde_stretch_values_end(struct sonde_thread *thread, const struct sonde_scope *scope)
{
    struct sonde_stretch *stretch = top_of(thread);
    while (stretch && is_value(stretch) && stretch->scope > scope + 1)
        stretch--;
    if (stretch && is_value(stretch) && stretch->scope == scope + 1)
        end_from(thread, stretch);
}

static struct sonde_path *path_below(struct sonde_thread *thread, const struct sonde_region *region)
{
    return sonde_path_below(thread, thread->scope->node, region);
}

void sonde_stretch_begin_below(const struct sonde_region *region)
{
    struct sonde_visit visit = sonde_visit_begin();
    struct sonde_thread *thread = arrive(visit, (uintptr_t)__builtin_dwarf_cfa());
    if (thread)
        open_or_skip(thread, region, has_room(thread) ? path_below(thread, region) : NULL);
    sonde_visit_end(visit);
}

bool sonde_stretch_is_open(const struct sonde_region *region)
{
    const struct sonde_stretch *stretch = top_of(sonde_local.thread);
    while (stretch && stretch->region != &whole_thread && stretch->region != region)
        stretch--;
    return stretch && stretch->region == region;
}

static void split(struct sonde_thread *thread, const struct sonde_region *parameter,
                  const struct sonde_scope *function, sonde_value_chooser *choose, void *context)
{
    struct sonde_stretch *top = top_of(thread);
    if (top->repeats)
        return;
    bool in_stretch = top->region != &whole_thread && top->scope == thread->scope;
    if (!in_stretch && thread->scope != function) {
        sonde_store_note("The parameter \"%.*s\" was ignored where it was not set directly inside "
                         "a region.",
                         QUOTED_BYTES, parameter->name);
        return;
    }
    for (const struct sonde_scope *scope = thread->scope; is_value(top) && top->scope == scope;
         top--, scope--) {
        if (top->region == parameter) {
            end_from(thread, top);
            break;
        }
    }
    const struct sonde_region *value =
        has_room(thread) ? choose(context, thread, thread->scope->node) : NULL;
    struct sonde_path *path = value ? path_below(thread, value) : NULL;
    if (path)
        open_stretch(thread, parameter, path);
}

void sonde_stretch_split(const struct sonde_region *parameter, const struct sonde_scope *function,
                         sonde_value_chooser *choose, void *context)
{
    struct sonde_visit visit = sonde_visit_begin();
    struct sonde_thread *thread = arrive(visit, (uintptr_t)__builtin_dwarf_cfa());
    if (thread && parameter)
        split(thread, parameter, function, choose, context);
    sonde_visit_end(visit);
}
