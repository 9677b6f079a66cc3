/* What the name of an MPI function says about the events within its calls. */
#ifndef SONDE_ANALYSIS_REPLAY_ROLES_H
#define SONDE_ANALYSIS_REPLAY_ROLES_H

#include "analysis/replay/replay.h"

enum sonde_window_role {
    SONDE_WINDOW_NONE,
    SONDE_WINDOW_CREATE,
    SONDE_WINDOW_FREE,
    SONDE_WINDOW_FENCE,
    SONDE_WINDOW_POST,
    SONDE_WINDOW_START,
    SONDE_WINDOW_COMPLETE,
    SONDE_WINDOW_WAIT,
};

struct sonde_role {
    const char
        *stem; /* "bcast" for MPI_Bcast, MPI_Ibcast and their _c forms; NULL without a role */
    enum sonde_flow flow;
    bool uneven; /* a rank that receives something need not receive from all */
    enum sonde_window_role window;
};

/* Whether `name` is MPI's function `stem`, or its non-blocking or large-count form. */
bool sonde_mpi_name_is(const char *name, const char *stem);

/* The same for a function of any kind. One of OpenSHMEM acts as its counterpart in MPI. */
bool sonde_function_acts_as(const struct sonde_function *function, const char *stem);

/* Indexed by the run's functions. The caller frees it. */
struct sonde_role *sonde_roles_of(const struct sonde_run *run);

#endif
