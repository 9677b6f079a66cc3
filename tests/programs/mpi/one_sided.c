/* Rank 0 works on the window of rank 1. The window's communicator is in reverse rank order. */
#include "cases.h"

enum {
    TARGET = 0
};

static MPI_Comm reversed;
static MPI_Win window;
static MPI_Request request;

CASE fenced(void)
{
    MPI_Win_fence(0, window);
    if (rank == 0) {
        COUNTED(MPI_Put)(out, 1, MPI_INT, TARGET, 0, 1, MPI_INT, window);
        COUNTED(MPI_Get)(in, 2, MPI_INT, TARGET, 10, 2, MPI_INT, window);
        COUNTED(MPI_Accumulate)(out, 3, MPI_INT, TARGET, 20, 3, MPI_INT, MPI_SUM, window);
        COUNTED(MPI_Get_accumulate)
        (out, 4, MPI_INT, in + 10, 4, MPI_INT, TARGET, 30, 4, MPI_INT, MPI_SUM, window);
        MPI_Fetch_and_op(out, in + 20, MPI_INT, TARGET, 40, MPI_SUM, window);
        MPI_Compare_and_swap(out, out + 1, in + 30, MPI_INT, TARGET, 50, window);
    }
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
}

CASE exposed(void)
{
    MPI_Group world, other;
    int peer = 1 - rank;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, &peer, &other);
    if (rank == 0) {
        MPI_Win_start(other, 0, window);
        COUNTED(MPI_Put)(out, 9, MPI_INT, TARGET, 100, 9, MPI_INT, window);
        MPI_Win_complete(window);
    } else {
        MPI_Win_post(other, 0, window);
        MPI_Win_wait(window);
    }
}

CASE requested(void)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, TARGET, 0, window);
    COUNTED(MPI_Rput)(out, 5, MPI_INT, TARGET, 60, 5, MPI_INT, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    COUNTED(MPI_Rget)(in, 6, MPI_INT, TARGET, 20, 6, MPI_INT, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    COUNTED(MPI_Raccumulate)(out, 7, MPI_INT, TARGET, 70, 7, MPI_INT, MPI_SUM, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    COUNTED(MPI_Rget_accumulate)
    (out, 8, MPI_INT, in + 10, 8, MPI_INT, TARGET, 80, 8, MPI_INT, MPI_SUM, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_unlock(TARGET, window);
}

CASE no_operation(void)
{
    MPI_Win_lock_all(0, window);
    COUNTED(MPI_Get_accumulate)
    (NULL, 0, MPI_DATATYPE_NULL, in, 4, MPI_INT, TARGET, 30, 4, MPI_INT, MPI_NO_OP, window);
    MPI_Fetch_and_op(NULL, in + 10, MPI_INT, TARGET, 40, MPI_NO_OP, window);
    COUNTED(MPI_Put)(out, 9, MPI_INT, MPI_PROC_NULL, 0, 9, MPI_INT, window);
    COUNTED(MPI_Get)(in + 20, 9, MPI_INT, MPI_PROC_NULL, 0, 9, MPI_INT, window);
    MPI_Win_flush(TARGET, window);
    MPI_Win_unlock_all(window);
}

int main(void)
{
    int *memory;
    start();
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Win_allocate(sizeof out, sizeof(int), MPI_INFO_NULL, reversed, (void *)&memory, &window);
#ifndef I_MPI_VERSION
    /* The window outlives its communicator, which Intel MPI itself does not survive. */
    MPI_Comm_free(&reversed);
#endif
    memcpy(memory, out, sizeof out);
    RUN(fenced);
    RUN(exposed);
    if (rank == 0) {
        RUN(requested);
        RUN(no_operation);
    }
    MPI_Barrier(WORLD);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
