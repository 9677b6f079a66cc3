/* A library whose destructor makes one more reduction, and finalises MPI. */
#include <mpi.h>

static int armed;

void finalize_at_unload(void);

void finalize_at_unload(void)
{
    armed = 1;
}

__attribute__((destructor)) static void finalize(void)
{
    if (!armed)
        return;
    MPI_Allreduce(MPI_IN_PLACE, &armed, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
}
