/* Measures LLVM's and Intel's runtimes, which report their events to a tool. Locks are the
 * exception: the events do not tell a wait from a failed test, so they go through the gates. */
#include "adapters/openmp/ompt.h"

#include "adapters/openmp/constructs.h"
#include "adapters/openmp/gates.h"
#include "adapters/openmp/target.h"
#include "adapters/openmp/teams.h"
#include "runtime/load.h"
#include "runtime/store.h"
#include "runtime/visit.h"

#include <stdlib.h>

enum {
    /* The runtime calls a body from no higher on the stack than this above its callback. */
    CALLBACK_DEPTH = 128,
    SEARCHED_WORDS = 64,
    MAX_RUNTIME_STACK = 64 * 1024,
    /* Bits of a task's data, beside its region. */
    TASK_UNDEFERRED = 1,
    TASK_RUNNING = 2,
    TASK_BITS = 3
};

/* What a region's data or an implicit task's points at if it is a league of teams or one of them.
 */
static char league;

static uintptr_t runtime_start, runtime_size; /* of its code */

/* 0 where the runtime gives none, or one of its own. */
static uintptr_t call_site(const void *return_address)
{
    uintptr_t address = (uintptr_t)return_address;
    return address && address - runtime_start >= runtime_size ? address - 1 : 0;
}

/* After `if (0)` the program calls a body itself, so the scope must take in the frame that called
 * the runtime. A limit that is too high only repeats frames in a path, hence the last match. */
__attribute__((no_sanitize("address"))) static uintptr_t limit_above_call(const uintptr_t *stack,
                                                                          uintptr_t return_address)
{
    for (size_t i = SEARCHED_WORDS; sonde_arch_record_tops_frame() && i-- > 0;) {
        if (stack[i] == return_address)
            return (uintptr_t)&stack[i + 1] + 1;
    }
    return UINTPTR_MAX;
}

static uintptr_t region_limit(const struct ompt_frame *frame, int flags, const void *return_address,
                              uintptr_t sp)
{
    const uintptr_t *entry = frame ? frame->enter_frame.pointer : NULL;
    if ((uintptr_t)entry < sp || (uintptr_t)entry - sp > MAX_RUNTIME_STACK)
        return UINTPTR_MAX;
    if (!(flags & OMPT_PARALLEL_INVOKER_PROGRAM))
        return (uintptr_t)entry;
    return return_address ? limit_above_call(entry, (uintptr_t)return_address) : UINTPTR_MAX;
}

static void on_parallel_begin(union ompt_data *task, const struct ompt_frame *frame,
                              union ompt_data *parallel, unsigned asked, int flags,
                              const void *return_address)
{
    /* Each team of a league reports a region that the program does not have. */
    if ((flags & OMPT_PARALLEL_LEAGUE) || (task && task->pointer == &league && !return_address)) {
        parallel->pointer = &league;
        return;
    }
    parallel->pointer = NULL;
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return;
    struct sonde_frame from = SONDE_CALLER();
    uintptr_t limit = region_limit(frame, flags, return_address, from.sp);
    struct sonde_omp_team *team =
        self->skipped ? NULL : sonde_omp_fork(self, call_site(return_address), from, limit, asked);
    if (team)
        team->opened_at = return_address;
    parallel->pointer = team;
    self->skipped += !team;
    sonde_omp_return(self);
}

static void end_implicit_task(struct sonde_omp_thread *self)
{
    const struct sonde_omp_scope *share = sonde_omp_share(self);
    if (self->skipped)
        self->skipped--;
    else if (share && !share->member.number)
        sonde_omp_join(self, true);
    else if (share && !self->parked)
        sonde_omp_depart(self);
}

static void on_implicit_task(int endpoint, union ompt_data *parallel, union ompt_data *task,
                             unsigned size, unsigned number, int flags)
{
    bool begins = endpoint == OMPT_BEGIN;
    void *team = begins && parallel ? parallel->pointer : NULL;
    if (begins && task)
        task->pointer = team == &league ? team : NULL;
    bool in_league = task && task->pointer == &league;
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return;
    bool has_share = !in_league && !(flags & OMPT_TASK_INITIAL);
    if (begins && has_share && team)
        sonde_omp_begin_share(self, team, number, size, SONDE_CALLER().sp + CALLBACK_DEPTH);
    else if (begins && (self->parked || sonde_omp_find(self, SONDE_OMP_IDLE, SONDE_OMP_IDLE)))
        sonde_omp_wake(self, sonde_omp_now(self));
    else if (!begins && has_share)
        end_implicit_task(self);
    sonde_omp_return(self);
}

/* Before version 5.1 only the return address tells the closing barrier from other implicit ones. */
static bool closes_region(const struct sonde_omp_scope *share, int kind, const void *return_address)
{
    if (!share || share->member.size < 2)
        return false;
    return kind == OMPT_SYNC_BARRIER_PARALLEL ||
           (kind == OMPT_SYNC_BARRIER_IMPLICIT &&
            return_address == (share->member.number ? NULL : share->member.opened_at));
}

/* Returns false unless this is a closing barrier. */
static bool begin_closing_barrier(int kind, const void *return_address)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return false;
    bool closes = !self->skipped && closes_region(sonde_omp_share(self), kind, return_address);
    if (closes)
        sonde_omp_arrive(self, true);
    sonde_omp_return(self);
    return closes;
}

/* A worker's report says nothing of when the team ended: it may come before that, or long after. */
static bool end_closing_barrier(void)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return false;
    struct sonde_omp_scope *barrier =
        self->skipped ? NULL
                      : sonde_omp_find(self, SONDE_OMP_CLOSING_BARRIER, SONDE_OMP_CLOSING_BARRIER);
    if (barrier && barrier != self->parked)
        sonde_omp_close_barrier(self, barrier, sonde_omp_now(self));
    sonde_omp_return(self);
    return barrier;
}

static void on_sync_wait(int kind, int endpoint, union ompt_data *parallel, union ompt_data *task,
                         const void *return_address)
{
    (void)parallel;
    if (kind == OMPT_SYNC_REDUCTION || kind == OMPT_SYNC_BARRIER_TEAMS ||
        (task && task->pointer == &league))
        return;
    enum sonde_omp_construct construct = SONDE_OMP_BARRIER;
    if (kind == OMPT_SYNC_TASKWAIT || kind == OMPT_SYNC_TASKGROUP)
        construct = kind == OMPT_SYNC_TASKWAIT ? SONDE_OMP_TASKWAIT : SONDE_OMP_TASKGROUP;
    bool is_barrier = construct == SONDE_OMP_BARRIER;
    if (endpoint == OMPT_BEGIN && !(is_barrier && begin_closing_barrier(kind, return_address)))
        sonde_omp_begin_wait(construct, SONDE_CALLER());
    else if (endpoint == OMPT_END && !(is_barrier && end_closing_barrier()))
        sonde_omp_end_wait(construct);
}

static void on_work(int kind, int endpoint, union ompt_data *parallel, union ompt_data *task,
                    uint64_t count, const void *return_address)
{
    (void)parallel, (void)task, (void)count;
    static const uint8_t constructs[] = {
        [OMPT_WORK_LOOP] = SONDE_OMP_FOR,
        [OMPT_WORK_SECTIONS] = SONDE_OMP_SECTIONS,
        [OMPT_WORK_SINGLE_EXECUTOR] = SONDE_OMP_SINGLE,
        [OMPT_WORK_LOOP_STATIC] = SONDE_OMP_FOR_STATIC,
        [OMPT_WORK_LOOP_DYNAMIC] = SONDE_OMP_FOR_DYNAMIC,
        [OMPT_WORK_LOOP_GUIDED] = SONDE_OMP_FOR_GUIDED,
        [OMPT_WORK_LOOP_OTHER] = SONDE_OMP_FOR,
    };
    bool is_known = (unsigned)kind < SONDE_COUNT_OF(constructs) && constructs[kind];
    if (kind == OMPT_WORK_TASKLOOP && endpoint == OMPT_BEGIN)
        sonde_omp_begin_wait(SONDE_OMP_TASKLOOP, SONDE_CALLER());
    else if (kind == OMPT_WORK_TASKLOOP)
        sonde_omp_end_wait(SONDE_OMP_TASKLOOP);
    else if (is_known && endpoint == OMPT_BEGIN)
        sonde_omp_begin_work(constructs[kind], call_site(return_address));
    else if (is_known)
        sonde_omp_end_work();
}

static void on_reduction(int kind, int endpoint, union ompt_data *parallel, union ompt_data *task,
                         const void *return_address)
{
    (void)kind, (void)parallel, (void)task, (void)return_address;
    if (endpoint == OMPT_BEGIN)
        sonde_omp_begin_reduction();
    else
        sonde_omp_end_wait(SONDE_OMP_REDUCTION);
}

static enum sonde_omp_construct mutex_construct(int kind)
{
    static const uint8_t constructs[] = {[OMPT_MUTEX_CRITICAL] = SONDE_OMP_CRITICAL,
                                         [OMPT_MUTEX_ATOMIC] = SONDE_OMP_ATOMIC,
                                         [OMPT_MUTEX_ORDERED] = SONDE_OMP_ORDERED};
    return (unsigned)kind < SONDE_COUNT_OF(constructs) ? constructs[kind] : 0;
}

static void on_mutex_acquire(int kind, unsigned hint, unsigned implementation, uint64_t id,
                             const void *return_address)
{
    (void)hint, (void)implementation, (void)id, (void)return_address;
    if (mutex_construct(kind))
        sonde_omp_begin_wait(mutex_construct(kind), SONDE_CALLER());
}

static void on_mutex_acquired(int kind, uint64_t id, const void *return_address)
{
    (void)id, (void)return_address;
    if (mutex_construct(kind))
        sonde_omp_end_wait(mutex_construct(kind));
}

static void on_task_create(union ompt_data *parent, const struct ompt_frame *frame,
                           union ompt_data *task, int flags, int has_dependences,
                           const void *return_address)
{
    (void)parent, (void)frame, (void)has_dependences;
    task->value = 0;
    struct sonde_omp_thread *self = flags & OMPT_TASK_EXPLICIT ? sonde_omp_attend() : NULL;
    if (!self)
        return;
    task->value =
        (uintptr_t)sonde_omp_region_at(self->thread, SONDE_OMP_TASK, call_site(return_address));
    task->value |= flags & OMPT_TASK_UNDEFERRED ? TASK_UNDEFERRED : 0;
    sonde_omp_return(self);
}

static bool is_explicit(const union ompt_data *task)
{
    return task && task->value && task->pointer != &league;
}

static void begin_task(union ompt_data *task, const union ompt_data *interrupted, uintptr_t sp)
{
    const struct sonde_region *region = (const void *)(task->value & ~(uint64_t)TASK_BITS);
    const struct sonde_omp_site *site =
        region == &sonde_omp_regions[SONDE_OMP_TASK] ? NULL : (const void *)region;
    uintptr_t limit = sp + CALLBACK_DEPTH;
    if (site && (task->value & TASK_UNDEFERRED))
        limit = limit_above_call((const uintptr_t *)sp, site->address + 1);
    task->value |= TASK_RUNNING;
    sonde_omp_begin_task(region, limit, interrupted);
}

/* An untied task may give way to the one that it interrupted, and go on later. */
static void on_task_schedule(union ompt_data *prior, int status, union ompt_data *next)
{
    bool finished =
        status == OMPT_TASK_COMPLETE || status == OMPT_TASK_CANCEL || status == OMPT_TASK_DETACH;
    if (!finished && status != OMPT_TASK_SWITCH && status != OMPT_TASK_YIELD)
        return;
    if (finished || sonde_omp_task_interrupted(next)) {
        /* A cancelled task may never have begun. */
        if (is_explicit(prior) && (prior->value & TASK_RUNNING)) {
            prior->value &= ~(uint64_t)TASK_RUNNING;
            sonde_omp_end_task(finished);
        }
    } else if (is_explicit(next)) {
        begin_task(next, prior, SONDE_CALLER().sp);
    }
}

/* All of its code lies in one segment. */
static void find_runtime(uintptr_t function)
{
    struct dl_phdr_info module = {0};
    sonde_module_at(function, &module);
    for (size_t i = 0; i < module.dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module.dlpi_phdr[i];
        uintptr_t start = module.dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && function - start < segment->p_memsz) {
            runtime_start = start;
            runtime_size = segment->p_memsz;
        }
    }
}

static int initialize(ompt_lookup *lookup, int initial_device, union ompt_data *tool_data)
{
    (void)initial_device, (void)tool_data;
    ompt_set_callback *set = (ompt_set_callback *)lookup("ompt_set_callback");
    if (!set)
        return 0;
    find_runtime((uintptr_t)set);
    set(OMPT_ON_PARALLEL_BEGIN, (ompt_function *)on_parallel_begin);
    set(OMPT_ON_IMPLICIT_TASK, (ompt_function *)on_implicit_task);
    set(OMPT_ON_SYNC_REGION_WAIT, (ompt_function *)on_sync_wait);
    set(OMPT_ON_WORK, (ompt_function *)on_work);
    set(OMPT_ON_REDUCTION, (ompt_function *)on_reduction);
    set(OMPT_ON_MUTEX_ACQUIRE, (ompt_function *)on_mutex_acquire);
    set(OMPT_ON_MUTEX_ACQUIRED, (ompt_function *)on_mutex_acquired);
    set(OMPT_ON_TASK_CREATE, (ompt_function *)on_task_create);
    set(OMPT_ON_TASK_SCHEDULE, (ompt_function *)on_task_schedule);
    sonde_omp_watch_targets(set);
    return 1;
}

static void finalize(union ompt_data *tool_data)
{
    (void)tool_data;
}

/* A runtime takes one tool, and the user's own comes first. */
struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct ompt_tool ours = {initialize, finalize, {0}};
    if (sonde_local.guard == SONDE_GUARD_BUSY)
        return NULL; /* the next in line has come back here */
    struct sonde_visit visit = sonde_visit_begin();
    struct ompt_tool *(*next)(unsigned, const char *) =
        (struct ompt_tool * (*)(unsigned, const char *))
            sonde_find_definition("ompt_start_tool", (uintptr_t)__builtin_return_address(0));
    struct ompt_tool *tool = next ? next(version, runtime) : NULL;
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");
    if (sonde_omp_is_wanted()) {
        if (tool || (libraries && libraries[0]))
            sonde_store_note(SONDE_OMPT_TAKEN);
        else
            tool = &ours;
    }
    sonde_visit_end(visit);
    return tool;
}
