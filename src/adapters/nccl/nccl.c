/* NCCL's calls, with the bytes that this rank gives and gets. A call only queues its operation:
 * the time that it takes on the device is that of NCCL's kernel, which CUDA's adapter sees. */
#include "adapters/inject/interpose.h"
#include "runtime/adapter.h"

#pragma GCC visibility push(default)
#include <nccl.h>
#pragma GCC visibility pop

/* How many blocks of `count` elements a rank sends or receives. */
enum blocks {
    NONE,
    ONE,
    ALL, /* one for each rank */
    ONE_AT_ROOT,
    ALL_AT_ROOT,
    ONE_ELSEWHERE
};

struct operation {
    size_t count;
    ncclDataType_t type;
    ncclComm_t comm;
    int root;
};

static int ask(struct sonde_interposed *query, ncclComm_t comm, struct sonde_frame from)
{
    ncclResult_t (*next)(ncclComm_t, int *) =
        (ncclResult_t(*)(ncclComm_t, int *))sonde_interposed_next(query, from);
    int value = 0;
    return next && next(comm, &value) == ncclSuccess ? value : 0;
}

static uint64_t bytes_of(enum blocks blocks, struct operation operation, struct sonde_frame from)
{
    /* By ncclDataType_t. */
    static const uint8_t sizes[] = {1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1};
    static struct sonde_interposed rank = {.region.name = "ncclCommUserRank"};
    static struct sonde_interposed size = {.region.name = "ncclCommCount"};
    if (blocks == NONE || (unsigned)operation.type >= sizeof sizes)
        return 0;
    if (blocks >= ONE_AT_ROOT &&
        (ask(&rank, operation.comm, from) == operation.root) == (blocks == ONE_ELSEWHERE))
        return 0;
    uint64_t block = operation.count * sizes[operation.type];
    return blocks == ALL || blocks == ALL_AT_ROOT ? block * ask(&size, operation.comm, from)
                                                  : block;
}

static void book(const struct sonde_call *call, enum blocks sent, enum blocks received,
                 struct operation operation)
{
    call->path->calls->bytes_sent += bytes_of(sent, operation, call->scope->frame);
    call->path->calls->bytes_received += bytes_of(received, operation, call->scope->frame);
}

#define WRAP(name, parameters, arguments, effect)                                                  \
    SONDE_INTERPOSE(ncclResult_t, ncclSystemError, name, SONDE_CLASS_OTHER, parameters, arguments, \
                    effect, )

#define MOVES(sent, received, root)                                                                \
    book(&call, sent, received, (struct operation){count, type, comm, root})

/* NOLINTBEGIN(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)
 */
/* clang-format off */
#define BUFFERS const void *in, void *out, size_t count, ncclDataType_t type
#define PLACE ncclComm_t comm, cudaStream_t stream

WRAP(ncclAllReduce, (BUFFERS, ncclRedOp_t op, PLACE), (in, out, count, type, op, comm, stream),
     MOVES(ONE, ONE, 0))
WRAP(ncclReduce, (BUFFERS, ncclRedOp_t op, int root, PLACE),
     (in, out, count, type, op, root, comm, stream), MOVES(ONE, ONE_AT_ROOT, root))
WRAP(ncclReduceScatter, (BUFFERS, ncclRedOp_t op, PLACE), (in, out, count, type, op, comm, stream),
     MOVES(ALL, ONE, 0))
WRAP(ncclBroadcast, (BUFFERS, int root, PLACE), (in, out, count, type, root, comm, stream),
     MOVES(ONE_AT_ROOT, ONE_ELSEWHERE, root))
WRAP(ncclBcast, (void *data, size_t count, ncclDataType_t type, int root, PLACE),
     (data, count, type, root, comm, stream), MOVES(ONE_AT_ROOT, ONE_ELSEWHERE, root))
WRAP(ncclAllGather, (BUFFERS, PLACE), (in, out, count, type, comm, stream), MOVES(ONE, ALL, 0))
WRAP(ncclAlltoAll, (BUFFERS, PLACE), (in, out, count, type, comm, stream), MOVES(ALL, ALL, 0))
WRAP(ncclGather, (BUFFERS, int root, PLACE), (in, out, count, type, root, comm, stream),
     MOVES(ONE, ALL_AT_ROOT, root))
WRAP(ncclScatter, (BUFFERS, int root, PLACE), (in, out, count, type, root, comm, stream),
     MOVES(ALL_AT_ROOT, ONE, root))
WRAP(ncclSend, (const void *in, size_t count, ncclDataType_t type, int peer, PLACE),
     (in, count, type, peer, comm, stream), MOVES(ONE, NONE, 0))
WRAP(ncclRecv, (void *out, size_t count, ncclDataType_t type, int peer, PLACE),
     (out, count, type, peer, comm, stream), MOVES(NONE, ONE, 0))

WRAP(ncclGroupStart, (void), (), )
WRAP(ncclGroupEnd, (void), (), )
WRAP(ncclCommInitRank, (ncclComm_t *comm, int size, ncclUniqueId id, int rank),
     (comm, size, id, rank), )
WRAP(ncclCommInitAll, (ncclComm_t *comms, int size, const int *devices), (comms, size, devices), )
WRAP(ncclCommDestroy, (ncclComm_t comm), (comm), )
/* clang-format on */
/* NOLINTEND(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)
 */

const struct sonde_adapter sonde_nccl_adapter = {0};
