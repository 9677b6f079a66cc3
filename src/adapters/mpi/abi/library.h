/* The MPI library, as the ABI part uses it. The part is linked with no MPI, so that one build
 * serves every library of its family; functions and predefined handles come from this table. */
#ifndef SONDE_ADAPTERS_MPI_ABI_LIBRARY_H
#define SONDE_ADAPTERS_MPI_ABI_LIBRARY_H

#include "base/compiler.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#define SONDE_MPI_QUERIES(X)                                                                       \
    X(Barrier)                                                                                     \
    X(Cart_get)                                                                                    \
    X(Cartdim_get)                                                                                 \
    X(Comm_get_parent)                                                                             \
    X(Comm_group)                                                                                  \
    X(Comm_rank)                                                                                   \
    X(Comm_remote_group)                                                                           \
    X(Comm_remote_size)                                                                            \
    X(Comm_size)                                                                                   \
    X(Comm_test_inter)                                                                             \
    X(Dist_graph_neighbors_count)                                                                  \
    X(Get_elements_x)                                                                              \
    X(Get_processor_name)                                                                          \
    X(Graph_neighbors_count)                                                                       \
    X(Group_free)                                                                                  \
    X(Group_rank)                                                                                  \
    X(Group_size)                                                                                  \
    X(Group_translate_ranks)                                                                       \
    X(Initialized)                                                                                 \
    X(Query_thread)                                                                                \
    X(Test_cancelled)                                                                              \
    X(Topo_test)                                                                                   \
    X(Type_get_envelope)                                                                           \
    X(Type_size_x)                                                                                 \
    X(Win_get_group)

#define SONDE_MPI_MEMBER(name) __typeof__(PMPI_##name) *name; // NOLINT(bugprone-macro-parentheses)

struct sonde_mpi_library {
    SONDE_MPI_QUERIES(SONDE_MPI_MEMBER)
#ifdef MPI_SESSION_NULL
    SONDE_MPI_MEMBER(Group_from_session_pset) /* NULL before MPI 4.0 */
#endif
#if MPI_VERSION >= 4
    SONDE_MPI_MEMBER(Type_get_envelope_c)
#endif
    MPI_Comm comm_world, comm_self, comm_null;
    MPI_Request request_null;
    MPI_Request request_empty; /* Open MPI's for operations that were complete at once */
    MPI_Message message_no_proc;
    MPI_Datatype byte, datatype_null;
    MPI_Op no_op;

    bool concurrent; /* threads may call MPI at the same time */
    bool isendrecv_has_status;
    bool sync_time;
    uint64_t threshold; /* the option size-threshold, or UINT64_MAX */
};

extern struct sonde_mpi_library sonde_mpi __attribute__((visibility("hidden")));

bool sonde_mpi_connect(void *(*find)(const char *name));

SONDE_HOT MPI_Status *sonde_status_or(MPI_Status *given, MPI_Status *own)
{
    return given == MPI_STATUS_IGNORE ? own : given;
}

SONDE_HOT uint64_t sonde_status_bytes(const MPI_Status *status)
{
#if defined(SONDE_MPI_OPENMPI)
    return status->_ucount;
#elif defined(SONDE_MPI_MPICH)
    return (uint64_t)((unsigned)status->count_hi_and_cancelled >> 1) << 32 |
           (unsigned)status->count_lo;
#else
    MPI_Count bytes = 0;
    sonde_mpi.Get_elements_x(status, sonde_mpi.byte, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
#endif
}

SONDE_HOT bool sonde_status_cancelled(const MPI_Status *status)
{
#if defined(SONDE_MPI_OPENMPI)
    return status->_cancelled;
#elif defined(SONDE_MPI_MPICH)
    return status->count_hi_and_cancelled & 1;
#else
    int cancelled = 0;
    sonde_mpi.Test_cancelled(status, &cancelled);
    return cancelled;
#endif
}

#endif
