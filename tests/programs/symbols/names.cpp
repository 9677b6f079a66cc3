// Each function makes a barrier once where it is inlined, and once through a pointer.
#define OMPI_SKIP_MPICXX
#include <mpi.h>

static volatile int sink;

namespace solver
{
template <typename T> inline __attribute__((always_inline)) T step(T value)
{
    MPI_Barrier(MPI_COMM_SELF);
    sink = 1;
    return value;
}

namespace
{
inline __attribute__((always_inline)) void hidden()
{
    MPI_Barrier(MPI_COMM_SELF);
    sink = 2;
}
} // namespace
} // namespace solver

int main(int argc, char **argv)
{
    int (*volatile step)(int) = solver::step<int>;
    void (*volatile hidden)() = solver::hidden;
    MPI_Init(&argc, &argv);
    solver::step(1);
    step(1);
    solver::hidden();
    hidden();
    MPI_Finalize();
    return 0;
}
