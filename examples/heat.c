/* Heat spreads through a plate that is cut into one strip of rows for each rank.
 *
 * Every strip has the same number of rows, but the first lies over a heater, whose cells cost
 * several times as much to update. The other ranks wait for it in every step. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum {
    ROWS = 256,
    COLUMNS = 512,
    STEPS = 1500,
};

/* Rows 0 and ROWS + 1 are copies of the neighbouring strips' edges. */
static double plate[ROWS + 2][COLUMNS];
static double next[ROWS + 2][COLUMNS];

static void exchange_edges(int above, int below)
{
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Irecv(plate[0], COLUMNS, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(plate[ROWS + 1], COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(plate[1], COLUMNS, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(plate[ROWS], COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

/* The heater's power falls as the cell warms, so the new temperature is found by iteration. */
static double heated(double temperature)
{
    double result = temperature;
    for (int i = 0; i < 3; i++)
        result = temperature + 1 / (1 + result * result);
    return result;
}

static double diffuse(int over_heater)
{
    double heat = 0;
    for (int y = 1; y <= ROWS; y++) {
        for (int x = 1; x < COLUMNS - 1; x++) {
            double mean =
                (plate[y - 1][x] + plate[y + 1][x] + plate[y][x - 1] + plate[y][x + 1]) / 4;
            next[y][x] = over_heater ? heated(mean) : mean;
            heat += next[y][x];
        }
    }
    memcpy(plate[1], next[1], ROWS * sizeof plate[1]);
    return heat;
}

static double total_heat(double own)
{
    double total;
    MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return total;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;

    /* Starting above zero keeps the far cells clear of subnormal numbers, which are slow. */
    for (int y = 1; y <= ROWS; y++)
        for (int x = 1; x < COLUMNS - 1; x++)
            plate[y][x] = 1;

    double heat = 0;
    for (int step = 0; step < STEPS; step++) {
        exchange_edges(above, below);
        heat = total_heat(diffuse(rank == 0));
    }
    if (rank == 0)
        printf("Mean temperature after %d steps: %.3f\n", STEPS, heat / (ranks * ROWS * COLUMNS));
    MPI_Finalize();
    return 0;
}
