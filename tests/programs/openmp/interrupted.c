/* Two ranks of two threads, whose data is reset inside a region. With an argument, rank 0 is then
 * killed in its sleep while rank 1 goes on. */
#include <mpi.h>
#include <omp.h>
#include <signal.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
#pragma omp parallel num_threads(2) /* reset */
    if (omp_get_thread_num() == 0) {
        usleep(400000);
        MPI_Pcontrol(2);
        usleep(100000);
    }
    if (argc > 1 && rank == 0) {
        sleep(1);
        raise(SIGKILL);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
