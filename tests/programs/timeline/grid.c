/* Ranks on a periodic line pass 100 ints to the right in each of 20 rounds, with a rest before
 * each. With the argument "die", rank 0 then kills itself while the others wait in a barrier. */
#include <mpi.h>
#include <signal.h>
#include <string.h>
#include <time.h>

enum {
    ROUNDS = 20,
    COUNT = 100,
    REST_NS = 10 * 1000 * 1000
};

static int out[COUNT], in[COUNT];

static __attribute__((noinline)) void shift(MPI_Comm line, int round)
{
    int left, right;
    MPI_Request request;
    MPI_Cart_shift(line, 0, 1, &left, &right);
    MPI_Irecv(in, COUNT, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, line, &request);
    MPI_Send(out, COUNT, MPI_INT, right, round, line); /* the send */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    out[0] = in[0] + 1;
}

int main(int argc, char **argv)
{
    int rank, size, found, periodic = 1;
    MPI_Comm line;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &line);
    MPI_Comm_set_name(line, "line \xff");
    for (int i = 0; i < 50; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    for (int round = 0; round < ROUNDS; round++) {
        nanosleep(&(struct timespec){0, REST_NS}, NULL);
        shift(line, round);
    }
    MPI_Bcast(out, 10, MPI_INT, 1, MPI_COMM_WORLD);
    MPI_Allreduce(out, in, 5, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && argc > 1 && strcmp(argv[1], "die") == 0)
        raise(SIGKILL);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
