#include "adapters/mpi/abi/files.h"

#include "adapters/mpi/abi/datatypes.h"
#include "adapters/mpi/abi/requests.h"
#include "runtime/load.h"

#include <errno.h>

struct sonde_operation sonde_mpi_file_write(MPI_File file, MPI_Count count, MPI_Datatype type)
{
    struct sonde_operation operation =
        sonde_operation(sonde_comm_known((uintptr_t)file), 0, 0, sonde_bytes(count, type));
    operation.outcome = SONDE_OUTCOME_WRITTEN;
    return operation;
}

struct sonde_operation sonde_mpi_file_read(MPI_File file, MPI_Count count, MPI_Datatype type)
{
    struct sonde_operation operation = sonde_mpi_file_write(file, count, type);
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
    sonde_io_mpi_call(&call, sonde_io_mpi_file((uintptr_t)file), SONDE_IO_AWAIT);
}

/* Looked up at the first open, since a library may be built without MPI-IO. */
static struct {
    __typeof__(PMPI_File_get_position) *position;
    __typeof__(PMPI_File_get_byte_offset) *byte_offset;
} queries;

static bool find_queries(void)
{
    if (!queries.position || !queries.byte_offset) {
        int saved_errno = errno;
        uintptr_t library = (uintptr_t)sonde_mpi.Barrier;
        *(void **)&queries.position = sonde_find_definition("PMPI_File_get_position", library);
        *(void **)&queries.byte_offset =
            sonde_find_definition("PMPI_File_get_byte_offset", library);
        errno = saved_errno;
    }
    return queries.position && queries.byte_offset;
}

struct sonde_file_place sonde_place_shared(MPI_File file)
{
    return (struct sonde_file_place){sonde_io_mpi_file((uintptr_t)file), SONDE_IO_NO_OFFSET};
}

/* A query that fails would call the file's error handler, so none is made that could. */
static bool can_locate(struct sonde_file_place place, MPI_Count count)
{
    return place.file && place.file->has_offsets && count > 0;
}

static int64_t byte_offset(MPI_File file, MPI_Offset offset)
{
    MPI_Offset bytes = 0;
    return offset >= 0 && queries.byte_offset(file, offset, &bytes) == MPI_SUCCESS
               ? bytes
               : SONDE_IO_NO_OFFSET;
}

struct sonde_file_place sonde_place_at(MPI_File file, MPI_Count count, MPI_Offset offset)
{
    struct sonde_file_place place = sonde_place_shared(file);
    if (can_locate(place, count))
        place.offset = byte_offset(file, offset);
    return place;
}

struct sonde_file_place sonde_place_own(MPI_File file, MPI_Count count)
{
    struct sonde_file_place place = sonde_place_shared(file);
    MPI_Offset offset = 0;
    if (can_locate(place, count) && queries.position(file, &offset) == MPI_SUCCESS)
        place.offset = byte_offset(file, offset);
    return place;
}

struct sonde_operation sonde_file_moved(const struct sonde_mpi_call *call,
                                        struct sonde_file_place place, enum sonde_io_manner manner,
                                        struct sonde_operation operation, const MPI_Status *status)
{
    struct sonde_operation settled = operation;
    if (status)
        sonde_operation_settle(&settled, status);
    sonde_io_mpi_data(&call->measured, place.file,
                      operation.outcome == SONDE_OUTCOME_READ ? SONDE_IO_READ : SONDE_IO_WRITE,
                      manner, settled.size, place.offset);
    return operation;
}

static void track(const struct sonde_mpi_call *call, MPI_Comm comm, int mode, MPI_File handle)
{
    const struct sonde_comm *group = sonde_comm(comm);
    uint8_t access = (mode & MPI_MODE_WRONLY ? 0 : SONDE_IO_MAY_READ) |
                     (mode & MPI_MODE_RDONLY ? 0 : SONDE_IO_MAY_WRITE) |
                     (mode & MPI_MODE_APPEND ? SONDE_IO_APPENDS : 0);
    struct sonde_io_mpi_file *file =
        sonde_io_mpi_open(&call->measured, (uintptr_t)handle, access,
                          group && group->size > 1 ? SONDE_IO_COLLECTIVE : SONDE_IO_INDEPENDENT);
    if (file) {
        file->is_sequential = mode & MPI_MODE_SEQUENTIAL;
        file->has_offsets = !file->is_sequential && find_queries();
    }
}

void sonde_file_open_ended(const struct sonde_mpi_call *call, MPI_Comm comm, int mode,
                           const MPI_File *file)
{
    if (file)
        track(call, comm, mode, *file);
    else
        sonde_io_mpi_named(&call->measured, SONDE_IO_OPEN, false);
    sonde_io_mpi_announce(NULL);
}

/* To find an offset, libraries divide by the size of the view's type. */
void sonde_file_viewed(const struct sonde_mpi_call *call, MPI_File file, MPI_Datatype type)
{
    struct sonde_io_mpi_file *known = sonde_io_mpi_file((uintptr_t)file);
    if (known)
        known->has_offsets = !known->is_sequential && sonde_bytes(1, type) && find_queries();
    sonde_io_mpi_call(&call->measured, known, SONDE_IO_VIEW);
}

void sonde_file_called(const struct sonde_mpi_call *call, MPI_File file,
                       enum sonde_io_operation operation)
{
    sonde_io_mpi_call(&call->measured, sonde_io_mpi_file((uintptr_t)file), operation);
}
