/* Recording begins and ends inside OpenMP's constructs, with MPI calls among the regions. */
#include <mpi.h>
#include <sonde/annotate.h>

static void visit(const char *name)
{
    sonde_begin(name);
    sonde_end(name);
}

/* All threads of the team call this. */
static void switch_recording(int on)
{
#pragma omp barrier
#pragma omp master
    on ? sonde_resume() : sonde_pause();
#pragma omp barrier
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    for (int step = 0; step < 2; step++) {
        sonde_pause();
        sonde_begin("outer");
#pragma omp parallel num_threads(2)
        {
            sonde_begin("share");
            switch_recording(1);
            visit("first");
            visit("second");
#pragma omp master
            MPI_Barrier(MPI_COMM_WORLD);
            sonde_end("share");
            visit("third");
        }
        sonde_end("outer");
#pragma omp parallel num_threads(2)
        {
            visit("fourth");
            switch_recording(0);
            visit("hidden");
        }
        sonde_resume();
        visit("last");
    }
    return MPI_Finalize();
}
