#include "adapters/mpi/abi/library.h"

#include "adapters/mpi/abi/awaited.h"
#include "runtime/process.h"

struct sonde_mpi_library sonde_mpi;

/* Open MPI's predefined handles are addresses of objects in a library that is not linked here. */
#ifdef SONDE_MPI_OPENMPI
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)find(#global))
#endif

#define FIND(name) (sonde_mpi.name = (__typeof__(sonde_mpi.name))find("PMPI_" #name))
#define REQUIRE(name) complete = FIND(name) && complete;

bool sonde_mpi_connect(void *(*find)(const char *name))
{
    bool complete = true;
    SONDE_MPI_QUERIES(REQUIRE)
#ifdef MPI_SESSION_NULL
    FIND(Group_from_session_pset);
#endif
#if MPI_VERSION >= 4
    FIND(Type_get_envelope_c);
#endif
#ifdef SONDE_MPI_OPENMPI
    sonde_mpi.isendrecv_has_status = true;
    sonde_mpi.request_empty = find("ompi_request_empty");
#endif
    sonde_mpi.comm_world = MPI_COMM_WORLD;
    sonde_mpi.comm_self = MPI_COMM_SELF;
    sonde_mpi.comm_null = MPI_COMM_NULL;
    sonde_mpi.request_null = MPI_REQUEST_NULL;
    sonde_mpi.message_no_proc = MPI_MESSAGE_NO_PROC;
    sonde_mpi.byte = MPI_BYTE;
    sonde_mpi.datatype_null = MPI_DATATYPE_NULL;
    sonde_mpi.no_op = MPI_NO_OP;

    const struct sonde_options *options = sonde_process_options();
    sonde_mpi.sync_time = options->sync_time;
    sonde_mpi.threshold = options->size_threshold ? options->size_threshold : UINT64_MAX;
    if (complete)
        sonde_mpi_on_sample(sonde_stall_notice);
    return complete;
}
