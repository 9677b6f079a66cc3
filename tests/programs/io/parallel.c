/* Two ranks share one file through MPI-IO, and rank 1 alone writes others. */
#include <mpi.h>
#include <stdio.h>

static char bytes[1000];

static void write_text(const char *name)
{
    FILE *stream = fopen(name, "w");
    fwrite(bytes, 1, 100, stream);
    fclose(stream);
}

static void share(int rank)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, 2000L * rank, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_write_at_all(file, 250, bytes, 250, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write(file, bytes, 250, MPI_INT, MPI_STATUS_IGNORE); /* a step back */
    MPI_File_sync(file);
    MPI_File_read(file, bytes, 100, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    share(rank);
    if (rank == 1)
        write_text("alone");
    MPI_Pcontrol(0);
    if (rank == 1)
        write_text("paused");
    MPI_Pcontrol(1);
    MPI_Finalize();
    if (rank == 1)
        write_text("late");
    return 0;
}
