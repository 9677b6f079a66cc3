/* The floor, the least that timing a call can cost: two reads of the cycle counter and one sum.
 * A poll is only counted, as most are by sonde. */
#include <mpi.h>
#include <stdint.h>

_Thread_local uint64_t floor_ticks __attribute__((tls_model("initial-exec")));
_Thread_local uint64_t floor_polls __attribute__((tls_model("initial-exec")));

static inline uint64_t ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t value;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(value));
    return value;
#endif
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    uint64_t start = ticks();
    int result = PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
    floor_ticks += ticks() - start;
    return result;
}

int MPI_Testany(int count, MPI_Request requests[], int *indx, int *flag, MPI_Status *status)
{
    int result = PMPI_Testany(count, requests, indx, flag, status);
    floor_polls++;
    return result;
}
