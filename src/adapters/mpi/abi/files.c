#include "adapters/mpi/abi/files.h"

#include "adapters/mpi/abi/datatypes.h"
#include "adapters/mpi/abi/requests.h"

struct sonde_operation sonde_file_write(MPI_File file, MPI_Count count, MPI_Datatype type)
{
    struct sonde_operation operation =
        sonde_operation(sonde_comm_known((uintptr_t)file), 0, 0, sonde_bytes(count, type));
    operation.outcome = SONDE_OUTCOME_WRITTEN;
    return operation;
}

struct sonde_operation sonde_file_read(MPI_File file, MPI_Count count, MPI_Datatype type)
{
    struct sonde_operation operation = sonde_file_write(file, count, type);
    operation.outcome = SONDE_OUTCOME_READ;
    operation.flags = SONDE_TRANSFER_INBOUND;
    return operation;
}

void sonde_split_begun(const struct sonde_mpi_call *call, MPI_File file,
                       struct sonde_operation operation)
{
    sonde_request_begun(call, (uintptr_t)file, SONDE_CLASS_IO, operation);
}

void sonde_split_ended(struct sonde_call call, MPI_File file, const MPI_Status *status)
{
    sonde_request_finished(call.thread, (uintptr_t)file, UINT64_MAX, SONDE_TAKE_ALWAYS, status);
}
