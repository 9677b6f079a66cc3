/* Hangs in as many ways as it has arguments: each names what the next pair of ranks does. The two
 * share a communicator in reverse order, so that no local rank is a world rank. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MANY = 40
};

static char data[sizeof(int)], room[sizeof(int)];
static MPI_Comm pair, bridge;
static int second, other;

static void compute(void)
{
    for (volatile int forever = 1; forever;)
        continue;
}

static void receives(void)
{
    MPI_Recv(room, 1, MPI_CHAR, other, 7 + second, pair, MPI_STATUS_IGNORE); /* receives */
}

static void waits(void)
{
    MPI_Request requests[MANY];
    MPI_Isend(data, 1, MPI_CHAR, MPI_PROC_NULL, 0, pair, &requests[0]);
    for (int i = 1; i < MANY; i++)
        requests[i] = MPI_REQUEST_NULL;
    MPI_Issend(data, 1, MPI_CHAR, other, 11, pair, &requests[1]);
    if (second)
        MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
    else
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
}

static void any(void)
{
    MPI_Request request;
    int index;
    if (second) {
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, bridge, MPI_STATUS_IGNORE);
    } else {
        MPI_Irecv(room, 1, MPI_CHAR, 0, 12, bridge, &request);
        MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE);
    }
}

static void polls(void)
{
    MPI_Request request;
    MPI_Irecv(room, 1, MPI_CHAR, other, 13, pair, &request);
    for (int done = 0; !done;) {
        if (second)
            MPI_Iprobe(other, 14, pair, &done, MPI_STATUS_IGNORE);
        else
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
}

static void skips(void)
{
    MPI_Barrier(pair);
    if (second)
        MPI_Sendrecv(data, 1, MPI_CHAR, MPI_PROC_NULL, 0, room, 1, MPI_CHAR, other, 15, pair,
                     MPI_STATUS_IGNORE);
    else
        MPI_Barrier(pair);
}

static void leaves(void)
{
    if (!second)
        MPI_Ssend(data, 1, MPI_CHAR, other, 16, pair);
}

static void computes(void)
{
    MPI_Request request;
    if (second)
        compute();
    MPI_Ibarrier(pair, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void add_slowly(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
    compute();
}

/* Healthy: one rank is busy in a collective that the other has left for the next. */
static void reduces(void)
{
    MPI_Op slow;
    MPI_Op_create(add_slowly, 1, &slow);
    MPI_Reduce(data, room, 1, MPI_INT, slow, 0, pair);
    MPI_Barrier(pair);
}

static void dies(void)
{
    MPI_Barrier(pair);
    if (second)
        _exit(0);
    receives();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {{"receives", receives}, {"waits", waits},     {"any", any},
                {"polls", polls},       {"skips", skips},     {"leaves", leaves},
                {"computes", computes}, {"reduces", reduces}, {"dies", dies}};
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *way = argv[1 + rank / 2];
    second = rank % 2;
    other = second;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, -rank, &pair);
    MPI_Comm_set_name(pair, "=\033[31m<\"pair\xff");
    if (strcmp(way, "any") == 0)
        MPI_Intercomm_create(MPI_COMM_SELF, 0, pair, other, 1, &bridge);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        puts("hanging");
        fflush(stdout);
    }
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(way, ways[i].name) == 0)
            ways[i].run();
    }
    return MPI_Finalize();
}
