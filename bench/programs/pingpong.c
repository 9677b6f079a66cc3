/* Two ranks pass 8 bytes back and forth. Prints the median round's time for a round trip. */
#include "rounds.h"

#include <mpi.h>

enum {
    ROUNDS = 41,
    TRIPS = 5000
};

static double round_trip_ns(int rank)
{
    double message = 0;
    double start = now_ns();
    for (int i = 0; i < TRIPS; i++) {
        if (rank == 0)
            MPI_Send(&message, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(&message, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(&message, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    }
    return (now_ns() - start) / TRIPS;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    int rank = 0;
    double times[ROUNDS];
    int rounds = argc > 1 ? 1 : ROUNDS; /* any argument asks for a quick run */
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < rounds; i++)
        times[i] = round_trip_ns(rank);
    qsort(times, rounds, sizeof *times, compare);
    if (rank == 0)
        printf("round_trip_ns %.1f messages %d\n", times[rounds / 2], 2 * TRIPS * rounds);
    MPI_Finalize();
    return 0;
}
