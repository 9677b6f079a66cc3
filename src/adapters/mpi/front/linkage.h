/* Looks at how the process's modules are linked to MPI, and mends what sonde's presence upsets. */
#ifndef SONDE_ADAPTERS_MPI_FRONT_LINKAGE_H
#define SONDE_ADAPTERS_MPI_FRONT_LINKAGE_H

#include <stdbool.h>
#include <stdint.h>

/* Clears weak references that only sonde satisfies, so that a program which tests for a function
 * gets the true answer. Leaves a note on calls that sonde will miss. */
void sonde_mpi_review_linkage(void);

/* Points the Fortran bindings' calls of PMPI_ functions at sonde's gates. */
void sonde_mpi_redirect_bindings(void);

/* Whether a call of `name` that returns to `caller` is the MPI library's own, as when its file
 * layer uses collectives. A callback's last call also returns into the library, but is the
 * program's. */
bool sonde_mpi_call_is_internal(const char *name, uintptr_t caller);

#endif
