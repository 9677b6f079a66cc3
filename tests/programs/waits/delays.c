/* In each case rank 0 comes late to a call of rank 1. Rank 0 prints when it set out for its call,
 * and rank 1 when its own had returned, which bounds the wait whatever the machine's load. */
#include "../mpi/cases.h"

#include <time.h>

static MPI_Win window;
static MPI_Group other;

static void stamp(const char *name)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    printf("%s %d %ld.%09ld\n", name, rank, now.tv_sec, now.tv_nsec);
}

static void dawdle(const char *name)
{
    if (rank == 0) {
        nanosleep(&(struct timespec){.tv_nsec = 40000000}, NULL);
        stamp(name);
    }
}

CASE late_sender(void)
{
    dawdle(__func__);
    if (rank == 0)
        MPI_Send(out, 1, MPI_INT, 1, 0, WORLD);
    else
        MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
}

CASE late_receiver(void)
{
    dawdle(__func__);
    if (rank == 0)
        MPI_Recv(in, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Ssend(out, 1, MPI_INT, 0, 0, WORLD);
}

CASE two_requests(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    for (int tag = 0; tag < 2; tag++) {
        if (tag == 1)
            dawdle(__func__);
        if (rank == 0)
            MPI_Isend(out, 1, MPI_INT, 1, tag, WORLD, &requests[tag]);
        else
            MPI_Irecv(&in[tag], 1, MPI_INT, 0, tag, WORLD, &requests[tag]);
    }
    MPI_Waitall(2, requests, statuses);
}

CASE probe(void)
{
    dawdle(__func__);
    if (rank == 0) {
        MPI_Send(out, 1, MPI_INT, 1, 0, WORLD);
    } else {
        MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(in, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

CASE polls(void)
{
    MPI_Request request;
    dawdle(__func__);
    if (rank == 0) {
        MPI_Send(out, 1, MPI_INT, 1, 0, WORLD);
    } else {
        MPI_Irecv(in, 1, MPI_INT, 0, 0, WORLD, &request);
        for (int arrived = 0; !arrived;)
            MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
    }
}

CASE allreduce(void)
{
    dawdle(__func__);
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
}

CASE ibarrier(void)
{
    MPI_Request request;
    dawdle(__func__);
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

CASE bcast(void)
{
    dawdle(__func__);
    MPI_Bcast(in, 1, MPI_INT, 0, WORLD);
}

CASE reduce(void)
{
    dawdle(__func__);
    MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, 1, WORLD);
}

CASE make_window(void)
{
    int *base;
    dawdle(__func__);
    MPI_Win_allocate(sizeof *base, sizeof *base, MPI_INFO_NULL, WORLD, &base, &window);
}

CASE fence(void)
{
    MPI_Put(out, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window);
    dawdle(__func__);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
}

CASE late_complete(void)
{
    if (rank == 0) {
        MPI_Win_start(other, 0, window);
        dawdle(__func__);
        MPI_Win_complete(window);
    } else {
        MPI_Win_post(other, 0, window);
        MPI_Win_wait(window);
    }
}

static void run(void (*function)(void), const char *name)
{
    MPI_Barrier(WORLD);
    function();
    if (rank == 1)
        stamp(name);
}

#define TIMED(function) run(function, #function)

int main(void)
{
    MPI_Group all;
    start();
    MPI_Comm_group(WORLD, &all);
    MPI_Group_excl(all, 1, &rank, &other);
    TIMED(late_sender);
    TIMED(late_receiver);
    TIMED(two_requests);
    TIMED(probe);
    TIMED(polls);
    TIMED(allreduce);
    TIMED(ibarrier);
    TIMED(bcast);
    TIMED(reduce);
    TIMED(make_window);
    MPI_Win_fence(0, window);
    TIMED(fence);
    TIMED(late_complete);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
