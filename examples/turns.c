/* Particles move on all ranks, and in each step one rank, in turn, also sorts its particles.
 *
 * In the end every rank has done the same work, so a profile shows a perfect balance. Yet in every
 * step all wait for the one that sorts. A trace shows this as poor serialisation, and finds the
 * sorting on the critical path. */
#include <mpi.h>
#include <stdio.h>

enum {
    PARTICLES = 2000,
    STEPS = 600,
};

static double position[PARTICLES];

static void move_particles(void)
{
    for (int substep = 0; substep < 600; substep++) {
        for (int i = 0; i < PARTICLES; i++)
            position[i] = 3.9 * position[i] * (1 - position[i]);
    }
}

static void sort_particles(void)
{
    for (int i = 0; i < PARTICLES; i++) {
        int lowest = i;
        for (int k = i + 1; k < PARTICLES; k++)
            lowest = position[k] < position[lowest] ? k : lowest;
        double displaced = position[i];
        position[i] = position[lowest];
        position[lowest] = displaced;
    }
}

static double centre_of_mass(int ranks)
{
    double own = 0, total;
    for (int i = 0; i < PARTICLES; i++)
        own += position[i];
    MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return total / ranks / PARTICLES;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int i = 0; i < PARTICLES; i++)
        position[i] = (i + 1.0) / (PARTICLES + 2 + rank);

    double centre = 0;
    for (int step = 0; step < STEPS; step++) {
        move_particles();
        if (step % ranks == rank)
            sort_particles();
        centre = centre_of_mass(ranks);
    }
    if (rank == 0)
        printf("Centre of mass after %d steps: %.3f\n", STEPS, centre);
    MPI_Finalize();
    return 0;
}
