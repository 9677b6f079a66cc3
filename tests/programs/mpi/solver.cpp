// MPI calls from a template's member, and from a destructor while an exception unwinds the stack.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

#include <cstdio>
#include <stdexcept>

namespace physics
{
template <typename Real> struct Solver {
    __attribute__((noinline)) ~Solver()
    {
        MPI_Barrier(MPI_COMM_WORLD);
    }

    __attribute__((noinline)) void step(Real residual)
    {
        MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        if (residual > 3)
            throw std::runtime_error("diverged");
    }
};
} // namespace physics

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    try {
        physics::Solver<double> solver;
        for (double residual = argc - 1;; residual++)
            solver.step(residual);
    } catch (const std::exception &error) {
        std::printf("caught: %s\n", error.what());
    }
    return MPI_Finalize();
}
