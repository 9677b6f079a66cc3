/* Decides whether a call is the program's, and measures those that have no typed wrapper. */
#include "adapters/mpi/front/gates.h"
#include "adapters/mpi/front/linkage.h"
#include "record/format_blocked.h"
#include "runtime/gate.h"

enum verdict {
    PROGRAMS_CALL = 1,
    INTERNAL_CALL
};

/* The Fortran call in progress. It counts only while the guard is diverted. */
struct open_binding {
    struct sonde_mpi_binding *binding;
    struct sonde_frame frame;
    uintptr_t return_address;
};

static _Thread_local struct open_binding current __attribute__((tls_model("initial-exec")));

static bool is_inside_binding(struct sonde_frame from)
{
    return sonde_local.guard == SONDE_GUARD_DIVERTED && current.binding &&
           sonde_frame_encloses(current.frame, current.return_address, from.sp);
}

static bool is_internal(struct sonde_thread *thread, const struct sonde_mpi_function *function,
                        uintptr_t caller)
{
    uint64_t verdict = thread ? sonde_map_get(&thread->memo, (uintptr_t)function, caller) : 0;
    if (!verdict) {
        verdict = sonde_mpi_call_is_internal(function->region.name, caller) ? INTERNAL_CALL
                                                                            : PROGRAMS_CALL;
        if (thread)
            sonde_thread_remember(thread, (uintptr_t)function, caller, verdict);
    }
    return verdict == INTERNAL_CALL;
}

/* Of the C calls that a binding makes, one is the program's; the rest are the binding's own. */
static struct sonde_mpi_admission adopt(const struct sonde_mpi_function *function)
{
    struct sonde_mpi_binding *binding = current.binding;
    if (binding->adopted || binding->function->family != function->family)
        return (struct sonde_mpi_admission){.admitted = false};
    binding->adopted = true;
    sonde_guard_set(SONDE_GUARD_BUSY);
    return (struct sonde_mpi_admission){.admitted = true, .binding = binding};
}

struct sonde_mpi_admission sonde_mpi_admit_slowly(const struct sonde_mpi_function *function,
                                                  struct sonde_frame from)
{
    if (sonde_local.guard == SONDE_GUARD_BUSY)
        return (struct sonde_mpi_admission){.admitted = false};
    if (is_inside_binding(from))
        return adopt(function);

    sonde_guard_set(SONDE_GUARD_BUSY);
    struct sonde_thread *thread = sonde_thread_attend();
    if (is_internal(thread, function, from.record[1])) {
        sonde_guard_set(SONDE_GUARD_OPEN);
        return (struct sonde_mpi_admission){.admitted = false};
    }
    bool wanted = thread && sonde_mpi_function_is_on(function);
    return (struct sonde_mpi_admission){
        .admitted = true, .path = wanted ? sonde_path_find(thread, &function->region, from) : NULL};
}

uintptr_t sonde_mpi_forward_c(const struct sonde_mpi_gate *gate, const uintptr_t *registers,
                              const uintptr_t *record)
{
    struct sonde_frame from = sonde_gate_caller(record);
    struct sonde_mpi_call call;
    if (!sonde_mpi_admit(&call, gate->link.function, from))
        return sonde_gate_call(gate->link.next, gate->arguments, registers, record);
    sonde_mpi_enter(&call, from, call.function->timing);
    uintptr_t result = sonde_gate_call(gate->link.next, gate->arguments, registers, record);
    sonde_mpi_stop(&call);
    sonde_mpi_end(&call);
    return result;
}

static uintptr_t measure_fortran(const struct sonde_mpi_gate *gate, const uintptr_t *registers,
                                 const uintptr_t *record)
{
    struct sonde_frame from = sonde_gate_caller(record);
    struct sonde_mpi_call call;
    if (!sonde_mpi_admit(&call, gate->link.function, from))
        return sonde_gate_call(gate->link.next, gate->arguments, registers, record);
    if (call.measured.path) {
        /* Until the C call adopts this one, the arguments in the record are an earlier call's. */
        struct sonde_rec_awaited *awaited = sonde_rec_awaited(call.measured.thread->live);
        awaited->node = awaited->watch_node = 0;
    }
    sonde_mpi_enter(&call, from, call.function->timing);

    struct sonde_mpi_binding binding = {call.function, call.measured, false};
    current = (struct open_binding){&binding, from, record[1]};
    sonde_guard_set(SONDE_GUARD_DIVERTED);
    uintptr_t result = sonde_gate_call(gate->link.next, gate->arguments, registers, record);
    if (!binding.adopted) {
        sonde_mpi_stop(&call);
        sonde_mpi_end(&call);
    }
    return result;
}

uintptr_t sonde_mpi_forward_fortran(const struct sonde_mpi_gate *gate, const uintptr_t *registers,
                                    const uintptr_t *record)
{
    bool nested = is_inside_binding(sonde_gate_caller(record));
    /* One binding may be built on another. */
    if (sonde_local.guard == SONDE_GUARD_BUSY ||
        (nested && current.binding->function->family == gate->link.function->family))
        return sonde_gate_call(gate->link.next, gate->arguments, registers, record);

    struct open_binding outer = current;
    sonde_guard_set(SONDE_GUARD_OPEN);
    uintptr_t result = measure_fortran(gate, registers, record);
    current = outer;
    sonde_guard_set(nested ? SONDE_GUARD_DIVERTED : SONDE_GUARD_OPEN);
    return result;
}
