/* Messages on communicators other than the world, on 3 ranks. */
#include "cases.h"

CASE open_chain(void)
{
    int three = 3, periodic = 0, left, right;
    MPI_Comm chain;
    MPI_Cart_create(WORLD, 1, &three, &periodic, 0, &chain);
    MPI_Comm_set_name(chain, "chain");
    MPI_Cart_shift(chain, 0, 1, &left, &right);
    MPI_Sendrecv(out, 200, MPI_INT, right, 0, in, 200, MPI_INT, left, 0, chain, MPI_STATUS_IGNORE);
    MPI_Comm_free(&chain);
}

/* Local 0 sends to local 1. This is likely to get the handle that the chain had. */
CASE reversed(void)
{
    MPI_Comm backwards;
    MPI_Comm_split(WORLD, 0, -rank, &backwards);
    MPI_Comm_set_name(backwards, "backwards");
    if (rank == 2)
        MPI_Send(out, 5, MPI_INT, 1, 0, backwards);
    if (rank == 1)
        MPI_Recv(in, 5, MPI_INT, 0, 0, backwards, MPI_STATUS_IGNORE);
    MPI_Comm_free(&backwards);
}

/* Rank 0 faces ranks 1 and 2, and sends to the second of them. */
CASE across(void)
{
    MPI_Comm side, bridge;
    MPI_Comm_split(WORLD, rank > 0, 0, &side);
    MPI_Comm_set_name(side, rank ? "pair" : "single");
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 0, &bridge);
    MPI_Comm_set_name(bridge, "bridge");
    if (rank == 0)
        MPI_Send(out, 6, MPI_INT, 1, 0, bridge);
    if (rank == 2)
        MPI_Recv(in, 6, MPI_INT, 0, 0, bridge, MPI_STATUS_IGNORE);
    MPI_Allreduce(out, in + 10, 2, MPI_INT, MPI_SUM, side);
}

/* They have the same members, and are two communicators all the same. */
CASE twins(void)
{
    MPI_Comm first, second;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &first);
    MPI_Comm_idup(WORLD, &second, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_set_name(first, "first twin");
    MPI_Comm_set_name(second, "second twin");
    MPI_Barrier(first);
    MPI_Barrier(second);
    MPI_Barrier(second);
}

CASE bin_edges(void)
{
    const int sizes[] = {0, 7, 8, 256, 256, 257};
    for (int i = 0; i < 6; i++)
        MPI_Bcast(rank ? in : out, sizes[i], MPI_BYTE, 0, WORLD);
}

int main(void)
{
    start();
    RUN(open_chain);
    RUN(reversed);
    RUN(across);
    RUN(twins);
    RUN(bin_edges);
    return MPI_Finalize();
}
