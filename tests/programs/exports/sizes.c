/* Two ranks move amounts that lie on both sides of the edges of mpiP's and APMPI's bins. */
#include <mpi.h>

static char out[1 << 21], in[1 << 21];

static void point_to_point(int rank)
{
    static const int sizes[] = {7,    8,    256,    257,    1024,    1025,
                                8192, 8193, 262144, 262145, 1048576, 1048577};
    for (int i = 0; i < 12; i++) {
        MPI_Request request;
        if (rank == 0) {
            MPI_Send(out, sizes[i], MPI_BYTE, 1, 0, MPI_COMM_WORLD); /* the send */
        } else {
            MPI_Irecv(in, sizeof in, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
    }
    MPI_Sendrecv(out, 200, MPI_BYTE, 1 - rank, 1, in, 200, MPI_BYTE, 1 - rank, 1, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void one_sided(int rank)
{
    MPI_Win window;
    void *base;
    MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 24, MPI_BYTE, 1 - rank, 0, 24, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void write_file(int rank)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "sizes.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at(file, 500 * rank, out, 500, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    point_to_point(rank);
    MPI_Bcast(in, 10, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Alltoall(out, 150, MPI_BYTE, in, 150, MPI_BYTE, MPI_COMM_WORLD);
    MPI_Pcontrol(4);
    MPI_Barrier(MPI_COMM_WORLD);
    one_sided(rank);
    write_file(rank);
    MPI_Finalize();
    return 0;
}
