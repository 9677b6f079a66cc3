#include "adapters/openmp/gomp.h"

#include "adapters/openmp/constructs.h"
#include "adapters/openmp/stubs.h"
#include "adapters/openmp/teams.h"
#include "runtime/gate.h"
#include "runtime/store.h"

#include <string.h>

/* The positions of arguments. */
enum {
    BODY,
    BODY_ARGUMENT,
    THREADS_ASKED
};

enum {
    SCHEDULE_FROM_END = 6,    /* in the functions that take a loop's schedule as an argument */
    SCHEDULE_KIND_MASK = 0xff /* the rest are modifiers */
};

static uintptr_t forward(const struct sonde_omp_gate *gate, const uintptr_t *registers,
                         const uintptr_t *record)
{
    return sonde_gate_call(gate->next, gate->arguments, registers, record);
}

/* Returns whether the thread has a share. */
static bool begin_member(struct sonde_omp_team *team, uint32_t number, uintptr_t limit)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return false;
    bool began = sonde_omp_begin_share(self, team, number, (uint32_t)sonde_gomp.team_size(), limit);
    sonde_omp_return(self);
    if (began && team->work)
        sonde_omp_begin_work(team->work, (uintptr_t)team->body);
    return began;
}

static void arrive(bool parks)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return;
    sonde_omp_arrive(self, parks);
    sonde_omp_return(self);
}

static void depart(void)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return;
    sonde_omp_depart(self);
    sonde_omp_return(self);
}

/* Stands for the body of a parallel region. Only a worker can write its trace, so a traced team
 * meets in a barrier here, where it sees the end. That would hang in a cancelled region. */
static void run_member(void *argument)
{
    struct sonde_omp_team *team = argument;
    uint32_t number = (uint32_t)sonde_gomp.thread_number();
    bool began = begin_member(team, number, SONDE_CALLER().sp);
    bool meets = team->traced && !sonde_gomp.may_cancel();
    team->body(team->argument);
    if (began)
        arrive(!meets);
    if (!meets)
        return;
    sonde_gomp.barrier();
    if (began && number)
        depart();
}

static uintptr_t run_region(const struct sonde_omp_gate *gate, const uintptr_t *registers,
                            const uintptr_t *record, void *reductions)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return forward(gate, registers, record);
    struct sonde_frame from = sonde_gate_caller(record);
    struct sonde_omp_team *team = self->skipped
                                      ? NULL
                                      : sonde_omp_fork(self, registers[BODY], from, from.sp,
                                                       (uint32_t)registers[THREADS_ASKED]);
    uintptr_t changed[SONDE_GATE_REGISTERS];
    memcpy(changed, registers, sizeof changed);
    if (team) {
        team->reductions = reductions;
        team->body = (void (*)(void *))registers[BODY];
        team->argument = (void *)registers[BODY_ARGUMENT];
        team->work = gate->construct == SONDE_OMP_PARALLEL ? 0 : gate->construct;
        changed[BODY] = (uintptr_t)run_member;
        changed[BODY_ARGUMENT] = (uintptr_t)team;
    }
    self->skipped += !team;
    sonde_omp_return(self);

    uintptr_t result = forward(gate, changed, record);

    if ((self = sonde_omp_attend())) {
        /* The workers of a nested team end with it. */
        if (team)
            sonde_omp_join(self, sonde_gomp.level() == 0);
        else if (self->skipped)
            self->skipped--;
        sonde_omp_return(self);
    }
    return result;
}

uintptr_t sonde_gomp_parallel(const struct sonde_omp_gate *gate, const uintptr_t *registers,
                              const uintptr_t *record)
{
    return run_region(gate, registers, record, NULL);
}

uintptr_t sonde_gomp_parallel_reductions(const struct sonde_omp_gate *gate,
                                         const uintptr_t *registers, const uintptr_t *record)
{
    return run_region(gate, registers, record, *(void **)registers[BODY_ARGUMENT]);
}

static uintptr_t call_site(const uintptr_t *record)
{
    return record[1] - 1;
}

uintptr_t sonde_gomp_work(const struct sonde_omp_gate *gate, const uintptr_t *registers,
                          const uintptr_t *record)
{
    sonde_omp_begin_work(gate->construct, call_site(record));
    return forward(gate, registers, record);
}

uintptr_t sonde_gomp_loop(const struct sonde_omp_gate *gate, const uintptr_t *registers,
                          const uintptr_t *record)
{
    static const uint8_t constructs[] = {SONDE_OMP_FOR_RUNTIME, SONDE_OMP_FOR_STATIC,
                                         SONDE_OMP_FOR_DYNAMIC, SONDE_OMP_FOR_GUIDED,
                                         SONDE_OMP_FOR_RUNTIME};
    uintptr_t kind = registers[gate->arguments - SCHEDULE_FROM_END] & SCHEDULE_KIND_MASK;
    sonde_omp_begin_work(kind < SONDE_COUNT_OF(constructs) ? constructs[kind] : SONDE_OMP_FOR,
                         call_site(record));
    return forward(gate, registers, record);
}

uintptr_t sonde_gomp_single(const struct sonde_omp_gate *gate, const uintptr_t *registers,
                            const uintptr_t *record)
{
    (void)registers;
    bool chosen = ((bool (*)(void))gate->next)();
    if (chosen)
        sonde_omp_count_work(SONDE_OMP_SINGLE, call_site(record));
    return chosen;
}

uintptr_t sonde_gomp_nowait(const struct sonde_omp_gate *gate, const uintptr_t *registers,
                            const uintptr_t *record)
{
    sonde_omp_end_work();
    return forward(gate, registers, record);
}

uintptr_t sonde_gomp_wait(const struct sonde_omp_gate *gate, const uintptr_t *registers,
                          const uintptr_t *record)
{
    sonde_omp_begin_wait(gate->construct, sonde_gate_caller(record));
    uintptr_t result = forward(gate, registers, record);
    sonde_omp_end_wait(gate->construct);
    return result;
}

uintptr_t sonde_gomp_lock(const struct sonde_omp_gate *gate, const uintptr_t *registers,
                          const uintptr_t *record)
{
    if (SONDE_LIKELY(((int (*)(uintptr_t))gate->test)(registers[0])))
        return 0;
    return sonde_gomp_wait(gate, registers, record);
}

static const struct sonde_omp_site *stub_sites[SONDE_OMP_STUBS];

void sonde_omp_run_task(void *argument, unsigned stub)
{
    const struct sonde_omp_site *site = stub_sites[stub];
    sonde_omp_begin_task(&site->region, SONDE_CALLER().sp, NULL);
    ((void (*)(void *))site->address)(argument);
    sonde_omp_end_task(true);
}

/* Threads that race here use up a stub each, and any of them will do. */
static void *assign_stub(struct sonde_omp_site *site)
{
    static atomic_uint used;
    unsigned number = used < SONDE_OMP_STUBS ? used++ : SONDE_OMP_STUBS;
    void *stub = (void *)site->address;
    if (number < SONDE_OMP_STUBS) {
        stub_sites[number] = site;
        stub = (void *)((uintptr_t)sonde_omp_stubs + ((uintptr_t)number << SONDE_OMP_STUB_BITS));
    } else {
        sonde_store_note("the program has over %d task constructs: the time of the rest is shown "
                         "as waiting",
                         SONDE_OMP_STUBS);
    }
    site->stub = stub;
    return stub;
}

static uintptr_t stub_for(uintptr_t body)
{
    struct sonde_omp_thread *self = sonde_omp_attend();
    if (!self)
        return body;
    struct sonde_omp_site *site = sonde_omp_site(self->thread, SONDE_OMP_TASK, body);
    void *stub = site ? site->stub : (void *)body;
    if (site && !stub)
        stub = assign_stub(site);
    sonde_omp_return(self);
    return (uintptr_t)stub;
}

uintptr_t sonde_gomp_task(const struct sonde_omp_gate *gate, const uintptr_t *registers,
                          const uintptr_t *record)
{
    uintptr_t changed[SONDE_GATE_REGISTERS];
    memcpy(changed, registers, sizeof changed);
    changed[BODY] = stub_for(registers[BODY]);
    return gate->construct == SONDE_OMP_TASK ? forward(gate, changed, record)
                                             : sonde_gomp_wait(gate, changed, record);
}
