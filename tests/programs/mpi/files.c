/* Two ranks write and read one file through every kind of MPI-IO call. */
#include "cases.h"

#define IGNORE MPI_STATUS_IGNORE

static MPI_File file;
static MPI_Request request;

/* Each verb in its 14 forms, which move 1 to 14 ints. */
#define ALL_FORMS(verb, buffer)                                                                    \
    MPI_Offset at = 2000 + 1000 * rank;                                                            \
    MPI_File_seek(file, at, MPI_SEEK_SET);                                                         \
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);                                                   \
    COUNTED(MPI_File_##verb)(file, buffer, 1, MPI_INT, IGNORE);                                    \
    COUNTED(MPI_File_##verb##_all)(file, buffer, 2, MPI_INT, IGNORE);                              \
    COUNTED(MPI_File_##verb##_at)(file, at, buffer, 3, MPI_INT, IGNORE);                           \
    COUNTED(MPI_File_##verb##_at_all)(file, at, buffer, 4, MPI_INT, IGNORE);                       \
    COUNTED(MPI_File_##verb##_shared)(file, buffer, 5, MPI_INT, IGNORE);                           \
    COUNTED(MPI_File_##verb##_ordered)(file, buffer, 6, MPI_INT, IGNORE);                          \
    COUNTED(MPI_File_i##verb)(file, buffer, 7, MPI_INT, &request);                                 \
    MPI_Wait(&request, IGNORE);                                                                    \
    COUNTED(MPI_File_i##verb##_all)(file, buffer, 8, MPI_INT, &request);                           \
    MPI_Wait(&request, IGNORE);                                                                    \
    COUNTED(MPI_File_i##verb##_at)(file, at, buffer, 9, MPI_INT, &request);                        \
    MPI_Wait(&request, IGNORE);                                                                    \
    COUNTED(MPI_File_i##verb##_at_all)(file, at, buffer, 10, MPI_INT, &request);                   \
    MPI_Wait(&request, IGNORE);                                                                    \
    COUNTED(MPI_File_i##verb##_shared)(file, buffer, 11, MPI_INT, &request);                       \
    MPI_Wait(&request, IGNORE);                                                                    \
    COUNTED(MPI_File_##verb##_all_begin)(file, buffer, 12, MPI_INT);                               \
    MPI_File_##verb##_all_end(file, buffer, IGNORE);                                               \
    COUNTED(MPI_File_##verb##_at_all_begin)(file, at, buffer, 13, MPI_INT);                        \
    MPI_File_##verb##_at_all_end(file, buffer, IGNORE);                                            \
    COUNTED(MPI_File_##verb##_ordered_begin)(file, buffer, 14, MPI_INT);                           \
    MPI_File_##verb##_ordered_end(file, buffer, IGNORE)

CASE writes(void)
{
    ALL_FORMS(write, out);
}

CASE reads(void)
{
    ALL_FORMS(read, in);
}

CASE last_kilobyte(void)
{
    COUNTED(MPI_File_write_at)(file, 4000 + 1000 * rank, out, 1000, MPI_BYTE, IGNORE);
}

/* The file ends at 6000. */
CASE past_the_end(void)
{
    COUNTED(MPI_File_read_at)(file, 5900, in, 1000, MPI_BYTE, IGNORE);
}

int main(void)
{
    start();
    /* The ranks reach the shared pointer in any order, so they must write the same there. */
    memset(out, 7, sizeof out);
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    RUN(writes);
    RUN(last_kilobyte);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_sync(file);
    RUN(reads);
    RUN(past_the_end);
    MPI_File_close(&file);
    return MPI_Finalize();
}
