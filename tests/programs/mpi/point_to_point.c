/* Rank 0 sends to rank 1 in every way that MPI has. */
#include "cases.h"

static MPI_Request request, requests[100];
static MPI_Status statuses[100];

static void receive(void)
{
    COUNTED(MPI_Recv)(in, ROOM, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void finish(void)
{
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void start_twice(void)
{
    for (int i = 0; i < 2; i++) {
        MPI_Start(&request);
        finish();
    }
    MPI_Request_free(&request);
}

/* The receives are posted before the barrier, as the ready mode demands. */
static void serve_modes(int messages)
{
    for (int i = 0; rank == 1 && i < messages; i++)
        COUNTED(MPI_Irecv)(in + 100 * i, 100, MPI_INT, 0, 0, WORLD, &requests[i]);
    MPI_Barrier(WORLD);
    if (rank == 1)
        MPI_Waitall(messages, requests, statuses);
}

CASE blocking(void)
{
    serve_modes(4);
    if (rank == 1)
        return;
    COUNTED(MPI_Send)(out, 1, MPI_INT, 1, 0, WORLD);
    COUNTED(MPI_Ssend)(out, 2, MPI_INT, 1, 0, WORLD);
    COUNTED(MPI_Bsend)(out, 3, MPI_INT, 1, 0, WORLD);
    COUNTED(MPI_Rsend)(out, 4, MPI_INT, 1, 0, WORLD);
}

CASE immediate(void)
{
    serve_modes(4);
    if (rank == 1)
        return;
    COUNTED(MPI_Isend)(out, 1, MPI_INT, 1, 0, WORLD, &requests[0]);
    COUNTED(MPI_Issend)(out, 2, MPI_INT, 1, 0, WORLD, &requests[1]);
    COUNTED(MPI_Ibsend)(out, 3, MPI_INT, 1, 0, WORLD, &requests[2]);
    COUNTED(MPI_Irsend)(out, 4, MPI_INT, 1, 0, WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

CASE persistent_modes(void)
{
    serve_modes(4);
    if (rank == 1)
        return;
    COUNTED(MPI_Send_init)(out, 1, MPI_INT, 1, 0, WORLD, &requests[0]);
    COUNTED(MPI_Ssend_init)(out, 2, MPI_INT, 1, 0, WORLD, &requests[1]);
    COUNTED(MPI_Bsend_init)(out, 3, MPI_INT, 1, 0, WORLD, &requests[2]);
    COUNTED(MPI_Rsend_init)(out, 4, MPI_INT, 1, 0, WORLD, &requests[3]);
    MPI_Startall(4, requests);
    MPI_Waitall(4, requests, statuses);
    MPI_Waitall(4, requests, statuses); /* They are inactive now. */
    for (int i = 0; i < 4; i++)
        MPI_Request_free(&requests[i]);
}

CASE persistent(void)
{
    if (rank == 0)
        COUNTED(MPI_Send_init)(out, 5, MPI_INT, 1, 0, WORLD, &request);
    else
        COUNTED(MPI_Recv_init)(in, ROOM, MPI_INT, 0, 0, WORLD, &request);
    start_twice();
}

CASE short_message(void)
{
    if (rank == 0)
        COUNTED(MPI_Send)(out, ROOM, MPI_BYTE, 1, 0, WORLD);
    else
        COUNTED(MPI_Recv)(in, sizeof in, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

/* The second type is likely to get the handle of the first. */
CASE derived_types(void)
{
    for (int blocks = 4; blocks >= 3; blocks--) {
        MPI_Datatype vector;
        MPI_Type_vector(blocks, 1, 10, MPI_DOUBLE, &vector);
        MPI_Type_commit(&vector);
        if (rank == 0)
            COUNTED(MPI_Send)(out, 1, vector, 1, 0, WORLD);
        else
            COUNTED(MPI_Irecv)(in, 1, vector, 0, 0, WORLD, &request);
        MPI_Type_free(&vector);
        if (rank == 1)
            finish();
    }
}

CASE part_of_an_element(void)
{
    MPI_Datatype four;
    MPI_Type_contiguous(4, MPI_INT, &four);
    MPI_Type_commit(&four);
    if (rank == 0)
        COUNTED(MPI_Send)(out, 6, MPI_INT, 1, 0, WORLD);
    else
        COUNTED(MPI_Recv)(in, 2, four, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&four);
}

/* A broadcast to nobody, of elements that all lie in one place, moves nothing and needs 1 MiB. */
CASE over_two_gigabytes(void)
{
    static char mebibyte[1 << 20];
    MPI_Datatype block, overlaid;
    MPI_Type_contiguous(sizeof mebibyte, MPI_BYTE, &block);
    MPI_Type_create_resized(block, 0, 0, &overlaid);
    MPI_Type_commit(&overlaid);
    COUNTED(MPI_Bcast)(mebibyte, 3000, overlaid, 0, MPI_COMM_SELF);
    MPI_Type_free(&overlaid);
    MPI_Type_free(&block);
}

CASE any_source(void)
{
    if (rank == 0) {
        COUNTED(MPI_Send)(out, 7, MPI_INT, 1, 0, WORLD);
        return;
    }
    COUNTED(MPI_Irecv)(in, ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    finish();
}

CASE nobody(void)
{
    COUNTED(MPI_Send)(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    COUNTED(MPI_Recv)(in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    COUNTED(MPI_Isend)(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    COUNTED(MPI_Irecv)(in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
}

CASE exchanges(void)
{
    int peer = 1 - rank;
    COUNTED(MPI_Sendrecv_replace)(in, 3, MPI_INT, peer, 0, peer, 0, WORLD, MPI_STATUS_IGNORE);
    COUNTED(MPI_Sendrecv)
    (out, rank + 1, MPI_INT, peer, 0, in, ROOM, MPI_INT, peer, 0, WORLD, statuses);
#if MPI_VERSION >= 4
    COUNTED(MPI_Isendrecv)(out, 5, MPI_INT, peer, 0, in, 5, MPI_INT, peer, 0, WORLD, &request);
    finish();
    COUNTED(MPI_Isendrecv_replace)(in, 6, MPI_INT, peer, 0, peer, 0, WORLD, &request);
    finish();
#endif
}

CASE matched(void)
{
    MPI_Message message;
    int found = 0;
    if (rank == 0) {
        COUNTED(MPI_Send)(out, 11, MPI_INT, 1, 0, WORLD);
        COUNTED(MPI_Send)(out, 12, MPI_INT, 1, 0, WORLD);
        return;
    }
    MPI_Mprobe(0, 0, WORLD, &message, MPI_STATUS_IGNORE);
    COUNTED(MPI_Mrecv)(in, ROOM, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE);
    while (!found)
        MPI_Improbe(0, 0, WORLD, &found, &message, MPI_STATUS_IGNORE);
    COUNTED(MPI_Imrecv)(in, ROOM, MPI_INT, &message, &request);
    finish();
}

CASE cancelled(void)
{
    COUNTED(MPI_Irecv)(in, ROOM, MPI_INT, 1 - rank, 77, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, statuses);
    MPI_Test_cancelled(statuses, in);
}

CASE tiny_sends(void)
{
    for (int i = 0; i < 100; i++) {
        if (rank == 0)
            COUNTED(MPI_Isend)(out + i, 1, MPI_INT, 1, 0, WORLD, &requests[i]);
        else
            COUNTED(MPI_Irecv)(in + i, 1, MPI_INT, 0, 0, WORLD, &requests[i]);
    }
    MPI_Waitall(100, requests, statuses);
}

/* Completes requests[1], which lies between null requests, by one of eight calls. */
static void complete(int way, MPI_Status *one, MPI_Status *several)
{
    int flag, index, indices[3];
    while (requests[1] != MPI_REQUEST_NULL) {
        switch (way) {
        case 0:
            MPI_Wait(&requests[1], one);
            break;
        case 1:
            MPI_Waitany(3, requests, &index, one);
            break;
        case 2:
            MPI_Waitsome(3, requests, &index, indices, several);
            break;
        case 3:
            MPI_Waitall(3, requests, several);
            break;
        case 4:
            MPI_Test(&requests[1], &flag, one);
            break;
        case 5:
            MPI_Testany(3, requests, &index, &flag, one);
            break;
        case 6:
            MPI_Testsome(3, requests, &index, indices, several);
            break;
        default:
            MPI_Testall(3, requests, &flag, several);
        }
    }
}

CASE completions(void)
{
    requests[0] = requests[2] = MPI_REQUEST_NULL;
    for (int i = 0; i < 16; i++) {
        if (rank == 0) {
            COUNTED(MPI_Send)(out, i + 1, MPI_INT, 1, i, WORLD);
            continue;
        }
        COUNTED(MPI_Irecv)(in, ROOM, MPI_INT, 0, MPI_ANY_TAG, WORLD, &requests[1]);
        complete(i / 2, i % 2 ? statuses : MPI_STATUS_IGNORE,
                 i % 2 ? statuses : MPI_STATUSES_IGNORE);
        in[100 + i] = i % 2 ? statuses[i / 2 % 4 == 3].MPI_TAG : 0;
    }
}

CASE nothing_active(void)
{
    requests[0] = requests[1] = MPI_REQUEST_NULL;
    MPI_Waitany(2, requests, &in[0], MPI_STATUS_IGNORE);
    MPI_Waitsome(2, requests, &in[1], &in[2], statuses);
    MPI_Waitall(0, requests, statuses);
}

CASE peeked(void)
{
    if (rank == 0) {
        COUNTED(MPI_Send)(out, 13, MPI_INT, 1, 0, WORLD);
        return;
    }
    COUNTED(MPI_Irecv)(in, ROOM, MPI_INT, 0, 0, WORLD, &request);
    for (int done = 0; !done;)
        MPI_Request_get_status(request, &done, statuses);
    finish();
}

CASE freed(void)
{
    if (rank == 1) {
        receive();
        return;
    }
    COUNTED(MPI_Isend)(out, 14, MPI_INT, 1, 0, WORLD, &request);
    MPI_Request_free(&request);
}

CASE polls(void)
{
    for (int i = 0; i < 50000; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 99, WORLD, in, MPI_STATUS_IGNORE);
}

CASE few_polls(void)
{
    request = MPI_REQUEST_NULL;
    for (int i = 0; i < 1000; i++)
        MPI_Test(&request, in, MPI_STATUS_IGNORE);
}

/* Unlike a probe, this never gives up the core, so it is frequent on a busy machine too. */
CASE quick_polls(void)
{
    int found = 0;
    request = MPI_REQUEST_NULL;
    for (int i = 0; i < 50000; i++)
        MPI_Test(&request, &found, MPI_STATUS_IGNORE);
}

CASE partitioned(void)
{
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    if (rank == 0)
        MPI_Psend_init(out, 4, 5, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(in, 4, 5, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&request);
        for (int part = 0; rank == 0 && part < 4; part++)
            MPI_Pready(part, request);
        finish();
    }
    MPI_Request_free(&request);
#endif
}

int main(void)
{
    static char buffer[1 << 16];
    start();
    MPI_Buffer_attach(buffer, sizeof buffer);
    RUN(blocking);
    RUN(immediate);
    RUN(persistent_modes);
    RUN(persistent);
    RUN(short_message);
    RUN(derived_types);
    RUN(part_of_an_element);
    RUN(over_two_gigabytes);
    RUN(any_source);
    RUN(nobody);
    RUN(exchanges);
    RUN(matched);
    RUN(cancelled);
    RUN(tiny_sends);
    RUN(completions);
    RUN(nothing_active);
    RUN(peeked);
    RUN(freed);
    RUN(polls);
    RUN(few_polls);
    RUN(quick_polls);
    RUN(partitioned);
    return MPI_Finalize();
}
