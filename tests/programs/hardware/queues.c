/* On rank 1, 25 messages wait for their receives and 7 receives for their messages. Each rank also
 * receives into 2000 fresh pages. */
#include "pages.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum {
    EARLY = 25,
    POSTED = 7,
    PAGES = 2000
};

enum {
    TAG_EARLY,
    TAG_TURN,
    TAG_LATE
};

static void send_some(int count, int peer, int tag)
{
    for (int i = 0; i < count; i++)
        MPI_Send(NULL, 0, MPI_INT, peer, tag, MPI_COMM_WORLD);
}

static void receive_some(int count, int peer, int tag)
{
    for (int i = 0; i < count; i++)
        MPI_Recv(NULL, 0, MPI_INT, peer, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void let_queues_grow(void)
{
    MPI_Request requests[POSTED];
    for (int i = 0; i < POSTED; i++)
        MPI_Irecv(NULL, 0, MPI_INT, 0, TAG_LATE, MPI_COMM_WORLD, &requests[i]);
    receive_some(1, 0, TAG_TURN);
    usleep(20000);
    MPI_Barrier(MPI_COMM_SELF); /* a reading is due here */
    receive_some(EARLY, 0, TAG_EARLY);
    send_some(1, 0, TAG_TURN);
    MPI_Waitall(POSTED, requests, MPI_STATUSES_IGNORE);
}

static void receive_into_fresh_pages(void)
{
    int size = PAGES * getpagesize();
    char *from = memset(fresh_pages(PAGES), 1, (size_t)size);
    MPI_Sendrecv(from, size, MPI_CHAR, 0, 0, fresh_pages(PAGES), size, MPI_CHAR, 0, 0,
                 MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank;
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Query_thread(&level);
    printf("serialized: %d\n", level == MPI_THREAD_SERIALIZED);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        send_some(EARLY, 1, TAG_EARLY);
        send_some(1, 1, TAG_TURN);
        receive_some(1, 1, TAG_TURN);
        send_some(POSTED, 1, TAG_LATE);
    } else {
        let_queues_grow();
    }
    receive_into_fresh_pages();
    MPI_Finalize();
    return 0;
}
