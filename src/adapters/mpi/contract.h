/* What the two parts of the MPI adapter know of each other.
 *
 * front/ is in libsonde.so and includes no mpi.h. It exports the MPI functions, finds the library,
 * and counts and times any function. abi/ is built once for each family of MPIs and loaded on
 * demand. It has typed wrappers for the functions whose arguments have a meaning. */
#ifndef SONDE_ADAPTERS_MPI_CONTRACT_H
#define SONDE_ADAPTERS_MPI_CONTRACT_H

#include "runtime/call.h"

struct sonde_mpi_function {
    struct sonde_region region;
    uint16_t family; /* equal for a function and its large-count form */
    uint16_t any_of; /* enum sonde_mpi_group: one of these must be on, */
    uint16_t all_of; /* and all of these */
    enum sonde_timing timing;
};

/* What a wrapper needs at run time. The front fills it in before the first call. */
struct sonde_mpi_link {
    void *next; /* the function to call: the library's, or another tool's */
    const struct sonde_mpi_function *function;
};

struct sonde_mpi_wrapper {
    const char *name;
    /* By enum sonde_observers_known. The first is always right. The others, which may be NULL, are
     * quicker, and need the cycle counter and no --sync-time. */
    void *code[3];
    struct sonde_mpi_link *link;
};

/* An ABI part exports one of these as `sonde_mpi_module`. */
struct sonde_mpi_module {
    const char *version; /* of sonde: the parts must come from one build */
    /* Looks up the library's symbols through `find`. False if one is missing. Idempotent. */
    bool (*connect)(void *(*find)(const char *name));
    const struct sonde_mpi_wrapper *wrappers;
    size_t wrapper_count;
};

/* Has `notice` called in the sampler's signal handler, after each sample of a thread. */
SONDE_EXPORT void sonde_mpi_on_sample(void (*notice)(struct sonde_thread *thread));

/* A call of a Fortran function, whose arguments are never looked at. The C call that the binding
 * makes underneath adopts it and gives it its meaning. */
struct sonde_mpi_binding {
    const struct sonde_mpi_function *function;
    struct sonde_call measured;
    bool adopted;
};

struct sonde_mpi_call {
    /* `path` is NULL in a pause and in a group that is off. Handles are tracked all the same. */
    struct sonde_call measured;
    const struct sonde_mpi_function *function;
    const struct sonde_mpi_binding *binding; /* the one that it has adopted, or NULL */
    enum sonde_observers_known observers;
};

SONDE_HOT bool sonde_mpi_is_traced(const struct sonde_mpi_call *call)
{
    return call->observers == SONDE_OBSERVERS_UNKNOWN
               ? call->measured.thread->trace != NULL
               : call->observers == SONDE_OBSERVERS_TRACE_ONLY;
}

struct sonde_mpi_admission {
    bool admitted;
    struct sonde_path *path;
    const struct sonde_mpi_binding *binding;
};

SONDE_EXPORT struct sonde_mpi_admission
sonde_mpi_admit_slowly(const struct sonde_mpi_function *function, struct sonde_frame from);

/* False for a call that is not the program's own, which is to be passed on and no more. Otherwise
 * the guard is busy, and sonde_mpi_enter, the call, sonde_mpi_stop and sonde_mpi_end follow. */
SONDE_HOT bool sonde_mpi_admit(struct sonde_mpi_call *call,
                               const struct sonde_mpi_function *function, struct sonde_frame from)
{
    call->function = function;
    call->binding = NULL;
    call->observers = SONDE_OBSERVERS_UNKNOWN;
    call->measured.thread = sonde_local.thread;
    call->measured.path = sonde_path_recall(call->measured.thread, &function->region, from);
    if (SONDE_LIKELY(call->measured.path))
        return true;
    struct sonde_mpi_admission admission = sonde_mpi_admit_slowly(function, from);
    call->binding = admission.binding;
    call->measured.thread = sonde_local.thread;
    call->measured.path = admission.path;
    return admission.admitted;
}

/* Succeeds only for a recent stack and just these observers, for which the steps that follow
 * compile to far less. After a failure nothing has changed. */
SONDE_HOT bool sonde_mpi_admit_usual(struct sonde_mpi_call *call,
                                     const struct sonde_mpi_function *function,
                                     struct sonde_frame from, enum sonde_observers_known observers)
{
    struct sonde_thread *thread = sonde_local.thread;
    *call = (struct sonde_mpi_call){
        .measured.thread = thread, .function = function, .observers = observers};
    call->measured.path = sonde_path_recall_knowing(thread, &function->region, from, observers);
    return call->measured.path;
}

SONDE_HOT void sonde_mpi_enter(struct sonde_mpi_call *call, struct sonde_frame from,
                               enum sonde_timing timing)
{
    struct sonde_call *measured = &call->measured;
    if (SONDE_LIKELY(measured->path)) {
        sonde_call_enter_knowing(measured, measured->thread, measured->path, from, timing,
                                 call->observers);
        return;
    }
    *measured =
        call->binding ? call->binding->measured : (struct sonde_call){.thread = measured->thread};
    /* Said again, so that the compiler knows them on every path. */
    measured->timing = timing;
    measured->timed = timing == SONDE_TIME_ALL || measured->timed;
    sonde_guard_set(SONDE_GUARD_OPEN);
}

SONDE_HOT void sonde_mpi_stop(struct sonde_mpi_call *call)
{
    if (SONDE_LIKELY(call->measured.path))
        sonde_call_stop_knowing(&call->measured, call->observers);
    else
        sonde_guard_set(SONDE_GUARD_BUSY);
}

SONDE_HOT void sonde_mpi_end(const struct sonde_mpi_call *call)
{
    if (SONDE_LIKELY(call->measured.path))
        sonde_call_end_knowing(&call->measured, call->observers);
    else
        sonde_guard_set(SONDE_GUARD_OPEN);
    if (SONDE_UNLIKELY(call->binding))
        sonde_guard_set(SONDE_GUARD_DIVERTED);
}

#endif
