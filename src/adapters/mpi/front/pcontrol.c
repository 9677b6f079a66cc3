/* MPI_Pcontrol: the program's switch for the whole measurement. */
#include "adapters/mpi/front/gates.h"
#include "base/diag.h"
#include "runtime/control.h"
#include "runtime/process.h"
#include "runtime/store.h"
#include "runtime/visit.h"

enum level {
    PAUSE,
    RESUME,
    RESET,
    SAVE_VERBOSE,
    SAVE_CONCISE
};

/* Returns what was done, for the log. */
static const char *obey(int level, const struct sonde_options *options)
{
    switch (level) {
    case PAUSE:
        sonde_control_pause();
        return "paused";
    case RESET:
        sonde_control_reset();
        return "discarded the data so far";
    case SAVE_VERBOSE:
    case SAVE_CONCISE:
        sonde_process_snapshot(level == SAVE_CONCISE);
        return "saved the data so far";
    default:
        if (level != RESUME && !options->pcontrol_resume)
            return "no effect";
        sonde_control_resume();
        return "recording";
    }
}

static void apply(int level)
{
    const struct sonde_options *options = sonde_process_options();
    if (options->pcontrol == SONDE_PCONTROL_IGNORED) {
        sonde_store_flag(SONDE_PROCESS_IGNORED_PCONTROL);
        return;
    }
    struct sonde_visit visit = sonde_visit_begin();
    const char *effect = obey(level, options);
    if (options->pcontrol_log)
        sonde_say("rank %d: MPI_Pcontrol(%d): %s", sonde_store_header()->rank, level, effect);
    sonde_visit_end(visit);
}

uintptr_t sonde_mpi_forward_pcontrol(const struct sonde_mpi_gate *gate, const uintptr_t *registers,
                                     const uintptr_t *record)
{
    bool fortran = sonde_mpi_symbols[gate - sonde_mpi_gates].fortran;
    bool is_programs = sonde_local.guard == SONDE_GUARD_OPEN;
    int level = fortran ? *(const int *)registers[0] : (int)registers[0];
    uintptr_t result = fortran ? sonde_mpi_forward_fortran(gate, registers, record)
                               : sonde_mpi_forward_c(gate, registers, record);
    if (is_programs)
        apply(level);
    return result;
}
