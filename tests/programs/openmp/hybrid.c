/* Two ranks of two threads. Only the `steered` region runs while MPI_Pcontrol has recording on. */
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <time.h>

static void rest(long milliseconds)
{
    nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL);
}

static __attribute__((noinline)) int exchange(int rank)
{
    int sum = 0;
#pragma omp parallel num_threads(2) /* exchanging */
    {
        rest(10L * (rank + 1) * (omp_get_thread_num() + 1));
        if (omp_get_thread_num() == 1)
            MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    return sum;
}

static __attribute__((noinline)) void steered(void)
{
#pragma omp parallel num_threads(2) /* steered */
    {
        if (omp_get_thread_num() == 0) {
            rest(300);
            MPI_Pcontrol(1);
        }
#pragma omp barrier
#pragma omp critical
        rest(10);
    }
    MPI_Pcontrol(0);
}

int main(int argc, char **argv)
{
    int level, rank, sum = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 3; i++)
        sum += exchange(rank);
    steered();
    sum += exchange(rank);
    printf("%d\n", sum);
    return MPI_Finalize();
}
