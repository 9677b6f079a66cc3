#include "adapters/mpi/abi/collectives.h"

/* Across an intercommunicator the root has no block of its own, and its group's other members take
 * no part at all. */
struct role {
    bool root;
    bool has_block;
};

static struct role role_in(const struct sonde_comm *comm, int root)
{
    if (comm->inter)
        return (struct role){root == MPI_ROOT, root != MPI_ROOT && root != MPI_PROC_NULL};
    return (struct role){root == comm->rank, comm->size > 0};
}

static struct sonde_operation rootless(const struct sonde_comm *comm, uint64_t sent,
                                       uint64_t received, uint64_t size)
{
    return sonde_collective(sonde_operation(comm, sent, received, size));
}

static struct sonde_operation rooted(const struct sonde_comm *comm, int root, uint64_t sent,
                                     uint64_t received, uint64_t size)
{
    struct sonde_operation operation = rootless(comm, sent, received, size);
    operation.envelope.rank = root == MPI_ROOT        ? SONDE_IS_ROOT
                              : root == MPI_PROC_NULL ? SONDE_BESIDE_ROOT
                                                      : root;
    return operation;
}

struct sonde_operation sonde_bcast(MPI_Count count, MPI_Datatype type, int root, MPI_Comm handle)
{
    const struct sonde_comm *comm = sonde_comm(handle);
    struct role role = role_in(comm, root);
    uint64_t bytes = role.root || role.has_block ? sonde_bytes(count, type) : 0;
    return rooted(comm, root, role.root ? bytes : 0, role.root ? 0 : bytes, bytes);
}

struct sonde_operation sonde_reduce(MPI_Count count, MPI_Datatype type, int root, MPI_Comm handle)
{
    const struct sonde_comm *comm = sonde_comm(handle);
    struct role role = role_in(comm, root);
    uint64_t bytes = role.root || role.has_block ? sonde_bytes(count, type) : 0;
    return rooted(comm, root, role.has_block ? bytes : 0, role.root ? bytes : 0, bytes);
}

struct sonde_operation sonde_exscan(MPI_Count count, MPI_Datatype type, MPI_Comm handle)
{
    const struct sonde_comm *comm = sonde_comm(handle);
    uint64_t bytes = sonde_bytes(count, type);
    return rootless(comm, bytes, comm->rank == 0 ? 0 : bytes, bytes);
}

static uint64_t own_block(struct sonde_blocks blocks, const struct sonde_comm *comm)
{
    return comm->rank >= 0 ? sonde_block_bytes(blocks, comm->rank) : 0;
}

struct sonde_operation sonde_reduce_scatter(struct sonde_blocks blocks, MPI_Comm handle)
{
    const struct sonde_comm *comm = sonde_comm(handle);
    uint64_t all = sonde_blocks_bytes(blocks, comm->size, 0);
    uint64_t own = own_block(blocks, comm);
    return rootless(comm, all, own, sonde_blocks_vary(blocks) ? all : own);
}

/* A gather, from the members' `single` blocks into the root's `many`. A scatter is its mirror. */
static struct sonde_operation converge(struct sonde_blocks single, struct sonde_blocks many,
                                       int root, MPI_Comm handle)
{
    const struct sonde_comm *comm = sonde_comm(handle);
    struct role role = role_in(comm, root);
    if (!role.root) {
        uint64_t own = role.has_block ? sonde_block_bytes(single, 0) : 0;
        return rooted(comm, root, own, 0, own);
    }
    /* The root's own block is read from `many`, which holds in place too. */
    uint64_t own = role.has_block || !sonde_blocks_vary(many) ? own_block(many, comm) : 0;
    return rooted(comm, root, role.has_block ? own : 0, sonde_blocks_bytes(many, comm->peers, 0),
                  own);
}

struct sonde_operation sonde_gather(struct sonde_blocks out, struct sonde_blocks in, int root,
                                    MPI_Comm handle)
{
    return converge(out, in, root, handle);
}

struct sonde_operation sonde_scatter(struct sonde_blocks out, struct sonde_blocks in, int root,
                                     MPI_Comm handle)
{
    struct sonde_operation mirror = converge(in, out, root, handle);
    struct sonde_operation operation = mirror;
    operation.sent = mirror.received;
    operation.received = mirror.sent;
    return operation;
}

struct sonde_operation sonde_allgather(const void *sendbuf, struct sonde_blocks out,
                                       struct sonde_blocks in, MPI_Comm handle)
{
    const struct sonde_comm *comm = sonde_comm(handle);
    uint64_t own = own_block(sendbuf == MPI_IN_PLACE ? in : out, comm);
    return rootless(comm, own, sonde_blocks_bytes(in, comm->peers, 0), own);
}

static struct sonde_operation all_pairs(const struct sonde_comm *comm, struct sonde_blocks out,
                                        uint64_t sent, uint64_t received)
{
    uint64_t size = sonde_blocks_vary(out) || !sent ? sent : sonde_block_bytes(out, 0);
    struct sonde_operation operation = rootless(comm, sent, received, size);
    operation.volume = received;
    return operation;
}

struct sonde_operation sonde_alltoall(const void *sendbuf, struct sonde_blocks out,
                                      struct sonde_blocks in, MPI_Comm handle)
{
    const struct sonde_comm *comm = sonde_comm(handle);
    if (sendbuf == MPI_IN_PLACE)
        out = in;
    return all_pairs(comm, out, sonde_blocks_bytes(out, comm->peers, 0),
                     sonde_blocks_bytes(in, comm->peers, 0));
}

struct sonde_operation sonde_neighbor_allgather(struct sonde_blocks out, struct sonde_blocks in,
                                                MPI_Comm handle)
{
    const struct sonde_comm *comm = sonde_comm(handle);
    bool has_target = comm->out_degree > __builtin_popcountll(comm->absent_neighbors);
    uint64_t own = has_target ? sonde_block_bytes(out, 0) : 0;
    return rootless(comm, own, sonde_blocks_bytes(in, comm->in_degree, comm->absent_neighbors),
                    own);
}

struct sonde_operation sonde_neighbor_alltoall(struct sonde_blocks out, struct sonde_blocks in,
                                               MPI_Comm handle)
{
    const struct sonde_comm *comm = sonde_comm(handle);
    return all_pairs(comm, out, sonde_blocks_bytes(out, comm->out_degree, comm->absent_neighbors),
                     sonde_blocks_bytes(in, comm->in_degree, comm->absent_neighbors));
}
