/* The MPI symbols that libsonde.so exports: those of every MPI that the build knew. Each is a gate
 * (runtime/gate.inc) that finds its target at its first call. The tables are generated. */
#ifndef SONDE_ADAPTERS_MPI_FRONT_GATES_H
#define SONDE_ADAPTERS_MPI_FRONT_GATES_H

#include "adapters/mpi/contract.h"

struct sonde_mpi_gate {
    void *target;
    struct sonde_mpi_link link;
    size_t arguments;
};

_Static_assert(sizeof(struct sonde_mpi_gate) == 32, "the generated assembly code counts on this");

struct sonde_mpi_symbol {
    char name[60];
    uint16_t function; /* in sonde_mpi_functions */
    uint8_t arguments; /* hidden ones included */
    bool fortran;
};

extern const struct sonde_mpi_function sonde_mpi_functions[];
extern const struct sonde_mpi_symbol sonde_mpi_symbols[]; /* sorted by name */
extern struct sonde_mpi_gate sonde_mpi_gates[];           /* one for each symbol */
extern const size_t sonde_mpi_symbol_count;
extern const char *const sonde_mpi_trivial_patterns[]; /* without MPI_; ends with NULL */

/* The exported code of the gates, in their order and 16 bytes apart. */
extern const char sonde_mpi_gate_code[][16];

/* NULL unless sonde exports `name`. */
const struct sonde_mpi_symbol *sonde_mpi_symbol_named(const char *name);

static inline void *sonde_mpi_symbol_code(const struct sonde_mpi_symbol *symbol)
{
    return (void *)sonde_mpi_gate_code[symbol - sonde_mpi_symbols];
}

/* Targets for gates, in targets.S, and the functions behind them. */
void sonde_mpi_target_unbound(void);
void sonde_mpi_target_c(void);
void sonde_mpi_target_fortran(void);
void *sonde_mpi_bind(struct sonde_mpi_gate *gate, const uintptr_t *registers,
                     const uintptr_t *record);
uintptr_t sonde_mpi_forward_c(const struct sonde_mpi_gate *gate, const uintptr_t *registers,
                              const uintptr_t *record);
uintptr_t sonde_mpi_forward_fortran(const struct sonde_mpi_gate *gate, const uintptr_t *registers,
                                    const uintptr_t *record);

/* The same for MPI_Pcontrol, which must work with any MPI and pass on its variable arguments. */
void sonde_mpi_target_pcontrol(void);
uintptr_t sonde_mpi_forward_pcontrol(const struct sonde_mpi_gate *gate, const uintptr_t *registers,
                                     const uintptr_t *record);

/* Whether the options ask for the function to be recorded. */
bool sonde_mpi_function_is_on(const struct sonde_mpi_function *function);

#endif
