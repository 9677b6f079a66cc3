/* Sleeps for a share of fixed work, and for a time that grows with the ranks. */
#include <mpi.h>
#include <sonde/annotate.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    sonde_begin("shared");
    usleep(600000 / size);
    sonde_end("shared");
    sonde_begin("growing");
    usleep(300000 * size);
    sonde_end("growing");
    MPI_Finalize();
    return 0;
}
