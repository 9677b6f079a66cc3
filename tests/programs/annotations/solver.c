/* Uses all of sonde's own annotations, on two ranks. */
#include <mpi.h>
#include <sonde/annotate.h>
#include <stdio.h>

static __attribute__((noinline)) void start_timer(const char *name)
{
    sonde_begin(name);
    __asm__ volatile("");
}

static __attribute__((noinline)) void solve(sonde_metric_t cells, int step)
{
    sonde_region_t sweep = sonde_region("sweep", 0);
    sonde_enter(sweep);
    sonde_parameter("parity", step % 2 ? "odd" : "even");
    sonde_parameter_int("sign", -1);
    sonde_value(cells, step - 1);
    MPI_Barrier(MPI_COMM_WORLD);
    sonde_leave(sweep);
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sonde_metadata("mesh", "coarse");
    sonde_metadata("mesh", "fine");
    sonde_metadata("role", rank ? "worker" : "leader");

    sonde_topology_t grid = sonde_topology("grid", 2);
    sonde_axis(grid, "x", 2, 1);
    sonde_axis(grid, "y", 3, 0);
    sonde_position(grid, 2, (int[]){rank, 2 - rank});

    sonde_metric_t cells = sonde_metric("cells", NULL, SONDE_SUM);
    sonde_metric_t residual = sonde_metric("residual", "m", SONDE_LEVEL);
    sonde_region_t iteration = sonde_region("step", SONDE_PER_ITERATION);
    for (int step = 0; step < 5; step++) {
        sonde_enter(iteration);
        solve(cells, step);
        sonde_value(residual, 8.0 / (1 << step));
        sonde_leave(iteration);
    }

    sonde_pause();
    solve(cells, 100);
    sonde_begin("began paused");
    sonde_resume();
    MPI_Bcast(&argc, 1, MPI_INT, 0, MPI_COMM_WORLD);
    sonde_pause();
    sonde_end("began paused");
    sonde_resume();

    start_timer("timer");
    MPI_Allreduce(MPI_IN_PLACE, &argc, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    sonde_end("timer");
    printf("%d\n", argc);
    return MPI_Finalize();
}
