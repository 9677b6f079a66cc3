/* Every collective in every form, on 3 ranks. What MPI must ignore is null, so that a tool which
 * looks at it fails. */
#include "cases.h"

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define PERSISTENT(function, ...) (function(__VA_ARGS__, MPI_INFO_NULL, &request), start_twice())
#else
#define PERSISTENT(function, ...) (void)0
#endif

/* The MPI_Scatter_init of MPICH 4.0, and of Intel MPI, fails by itself. */
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40100000
#define SCATTER(...)                                                                               \
    (COUNTED(MPI_Scatter)(__VA_ARGS__), COUNTED(MPI_Iscatter)(__VA_ARGS__, &request),              \
     MPI_Wait(&request, MPI_STATUS_IGNORE))
#else
#define SCATTER(...) ALL_FORMS(Scatter, scatter, __VA_ARGS__)
#endif

#define ALL_FORMS(Name, name, ...)                                                                 \
    (COUNTED(MPI_##Name)(__VA_ARGS__), COUNTED(MPI_I##name)(__VA_ARGS__, &request),                \
     MPI_Wait(&request, MPI_STATUS_IGNORE), PERSISTENT(COUNTED(MPI_##Name##_init), __VA_ARGS__))

#define NO_TYPE MPI_DATATYPE_NULL

enum {
    ROOT = 1
};

static MPI_Request request;
static MPI_Comm chain, fan, star, inter;
static const count_type rising[] = {1, 2, 3};
static const offset_type places[] = {0, 16, 32};

static inline void start_twice(void)
{
    for (int i = 0; i < 2; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
}

CASE barrier(void)
{
    MPI_Barrier(WORLD);
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    PERSISTENT(MPI_Barrier_init, WORLD);
}

CASE bcast(void)
{
    ALL_FORMS(Bcast, bcast, rank == ROOT ? out : in, 10, MPI_INT, ROOT, WORLD);
}

CASE reduce(void)
{
    ALL_FORMS(Reduce, reduce, out, rank == ROOT ? in : NULL, 5, MPI_INT, MPI_SUM, ROOT, WORLD);
}

CASE reduce_in_place(void)
{
    ALL_FORMS(Reduce, reduce, rank == ROOT ? MPI_IN_PLACE : out, in, 5, MPI_INT, MPI_SUM, ROOT,
              WORLD);
}

CASE allreduce(void)
{
    ALL_FORMS(Allreduce, allreduce, out, in, 6, MPI_INT, MPI_SUM, WORLD);
}

CASE allreduce_in_place(void)
{
    ALL_FORMS(Allreduce, allreduce, MPI_IN_PLACE, in, 6, MPI_INT, MPI_SUM, WORLD);
}

CASE scan(void)
{
    ALL_FORMS(Scan, scan, out, in, 7, MPI_INT, MPI_SUM, WORLD);
}

CASE exscan(void)
{
    ALL_FORMS(Exscan, exscan, out, in, 8, MPI_INT, MPI_SUM, WORLD);
}

CASE gather(void)
{
    if (rank == ROOT)
        ALL_FORMS(Gather, gather, out, 2, MPI_INT, in, 2, MPI_INT, ROOT, WORLD);
    else
        ALL_FORMS(Gather, gather, out, 2, MPI_INT, NULL, 99, NO_TYPE, ROOT, WORLD);
}

CASE gather_in_place(void)
{
    if (rank == ROOT)
        ALL_FORMS(Gather, gather, MPI_IN_PLACE, 99, NO_TYPE, in, 2, MPI_INT, ROOT, WORLD);
    else
        ALL_FORMS(Gather, gather, out, 2, MPI_INT, NULL, 99, NO_TYPE, ROOT, WORLD);
}

CASE gatherv(void)
{
    if (rank == ROOT)
        ALL_FORMS(Gatherv, gatherv, out, 2, MPI_INT, in, rising, places, MPI_INT, ROOT, WORLD);
    else
        ALL_FORMS(Gatherv, gatherv, out, rank + 1, MPI_INT, NULL, NULL, NULL, NO_TYPE, ROOT, WORLD);
}

CASE gatherv_in_place(void)
{
    if (rank == ROOT)
        ALL_FORMS(Gatherv, gatherv, MPI_IN_PLACE, 99, NO_TYPE, in, rising, places, MPI_INT, ROOT,
                  WORLD);
    else
        ALL_FORMS(Gatherv, gatherv, out, rank + 1, MPI_INT, NULL, NULL, NULL, NO_TYPE, ROOT, WORLD);
}

CASE scatter(void)
{
    if (rank == ROOT)
        SCATTER(out, 3, MPI_INT, in, 3, MPI_INT, ROOT, WORLD);
    else
        SCATTER(NULL, 99, NO_TYPE, in, 3, MPI_INT, ROOT, WORLD);
}

CASE scatter_in_place(void)
{
    if (rank == ROOT)
        SCATTER(out, 3, MPI_INT, MPI_IN_PLACE, 99, NO_TYPE, ROOT, WORLD);
    else
        SCATTER(NULL, 99, NO_TYPE, in, 3, MPI_INT, ROOT, WORLD);
}

CASE scatterv(void)
{
    if (rank == ROOT)
        ALL_FORMS(Scatterv, scatterv, out, rising, places, MPI_INT, in, 2, MPI_INT, ROOT, WORLD);
    else
        ALL_FORMS(Scatterv, scatterv, NULL, NULL, NULL, NO_TYPE, in, rank + 1, MPI_INT, ROOT,
                  WORLD);
}

CASE scatterv_in_place(void)
{
    if (rank == ROOT)
        ALL_FORMS(Scatterv, scatterv, out, rising, places, MPI_INT, MPI_IN_PLACE, 99, NO_TYPE, ROOT,
                  WORLD);
    else
        ALL_FORMS(Scatterv, scatterv, NULL, NULL, NULL, NO_TYPE, in, rank + 1, MPI_INT, ROOT,
                  WORLD);
}

CASE allgather(void)
{
    ALL_FORMS(Allgather, allgather, out, 10, MPI_INT, in, 10, MPI_INT, WORLD);
}

CASE allgather_in_place(void)
{
    ALL_FORMS(Allgather, allgather, MPI_IN_PLACE, 0, NO_TYPE, in, 10, MPI_INT, WORLD);
}

CASE allgatherv(void)
{
    ALL_FORMS(Allgatherv, allgatherv, out, rank + 1, MPI_INT, in, rising, places, MPI_INT, WORLD);
}

CASE allgatherv_in_place(void)
{
    ALL_FORMS(Allgatherv, allgatherv, MPI_IN_PLACE, 0, NO_TYPE, in, rising, places, MPI_INT, WORLD);
}

CASE alltoall(void)
{
    ALL_FORMS(Alltoall, alltoall, out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
}

CASE alltoall_in_place(void)
{
    ALL_FORMS(Alltoall, alltoall, MPI_IN_PLACE, 0, NO_TYPE, in, 2, MPI_INT, WORLD);
}

CASE alltoallv(void)
{
    count_type own[] = {rank + 1, rank + 1, rank + 1};
    ALL_FORMS(Alltoallv, alltoallv, out, own, places, MPI_INT, in, rising, places, MPI_INT, WORLD);
}

CASE alltoallv_in_place(void)
{
    count_type counts[] = {rank + 1, rank + 2, rank + 3};
    ALL_FORMS(Alltoallv, alltoallv, MPI_IN_PLACE, NULL, NULL, NO_TYPE, in, counts, places, MPI_INT,
              WORLD);
}

CASE alltoallw(void)
{
    count_type ones[] = {1, 1, 1};
    MPI_Datatype sent[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE};
    MPI_Datatype received[] = {sent[rank], sent[rank], sent[rank]};
    ALL_FORMS(Alltoallw, alltoallw, out, ones, places, sent, in, ones, places, received, WORLD);
}

CASE alltoallw_in_place(void)
{
    count_type twos[] = {2, 2, 2};
    MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT};
    ALL_FORMS(Alltoallw, alltoallw, MPI_IN_PLACE, NULL, NULL, NULL, in, twos, places, types, WORLD);
}

CASE alltoallw_sparse(void)
{
#ifdef OPEN_MPI /* It refuses a null type even with a count of 0. */
    MPI_Datatype none = MPI_DOUBLE;
#else
    MPI_Datatype none = NO_TYPE;
#endif
    int right = (rank + 1) % 3, left = (rank + 2) % 3;
    count_type to[3] = {0}, from[3] = {0};
    MPI_Datatype sent[] = {none, none, none}, received[] = {none, none, none};
    to[right] = from[left] = 3;
    sent[right] = received[left] = MPI_INT;
    ALL_FORMS(Alltoallw, alltoallw, out, to, places, sent, in, from, places, received, WORLD);
}

CASE reduce_scatter(void)
{
    ALL_FORMS(Reduce_scatter, reduce_scatter, out, in, rising, MPI_INT, MPI_SUM, WORLD);
}

CASE reduce_scatter_block(void)
{
    ALL_FORMS(Reduce_scatter_block, reduce_scatter_block, out, in, 2, MPI_INT, MPI_SUM, WORLD);
}

CASE chain_allgather(void)
{
    ALL_FORMS(Neighbor_allgather, neighbor_allgather, out, 2, MPI_INT, in, 2, MPI_INT, chain);
}

CASE chain_allgatherv(void)
{
    count_type counts[] = {rank, rank + 2};
    ALL_FORMS(Neighbor_allgatherv, neighbor_allgatherv, out, rank + 1, MPI_INT, in, counts, places,
              MPI_INT, chain);
}

CASE chain_alltoall(void)
{
    ALL_FORMS(Neighbor_alltoall, neighbor_alltoall, out, 3, MPI_INT, in, 3, MPI_INT, chain);
}

CASE chain_alltoallv(void)
{
    count_type falling[] = {2, 1};
    ALL_FORMS(Neighbor_alltoallv, neighbor_alltoallv, out, rising, places, MPI_INT, in, falling,
              places, MPI_INT, chain);
}

CASE chain_alltoallw(void)
{
    count_type ones[] = {1, 1};
    MPI_Aint offsets[] = {0, 16};
    MPI_Datatype sent[] = {MPI_INT, MPI_DOUBLE}, received[] = {MPI_DOUBLE, MPI_INT};
    ALL_FORMS(Neighbor_alltoallw, neighbor_alltoallw, out, ones, offsets, sent, in, ones, offsets,
              received, chain);
}

CASE fan_alltoall(void)
{
    ALL_FORMS(Neighbor_alltoall, neighbor_alltoall, out, 1, MPI_INT, in, 1, MPI_INT, fan);
}

CASE star_alltoall(void)
{
    ALL_FORMS(Neighbor_alltoall, neighbor_alltoall, out, 1, MPI_INT, in, 1, MPI_INT, star);
}

CASE inter_bcast(void)
{
    int roots[] = {0, MPI_ROOT, MPI_PROC_NULL};
    ALL_FORMS(Bcast, bcast, rank ? out : in, 10, MPI_INT, roots[rank], inter);
}

CASE inter_reduce(void)
{
    ALL_FORMS(Reduce, reduce, out, in, 5, MPI_INT, MPI_SUM, rank ? 0 : MPI_ROOT, inter);
}

CASE inter_allreduce(void)
{
    ALL_FORMS(Allreduce, allreduce, out, in, 6, MPI_INT, MPI_SUM, inter);
}

CASE inter_gather(void)
{
    if (rank == 0)
        ALL_FORMS(Gather, gather, NULL, 99, NO_TYPE, in, 2, MPI_INT, MPI_ROOT, inter);
    else
        ALL_FORMS(Gather, gather, out, 2, MPI_INT, NULL, 99, NO_TYPE, 0, inter);
}

CASE inter_gatherv(void)
{
    if (rank == 0)
        ALL_FORMS(Gatherv, gatherv, NULL, 99, NO_TYPE, in, rising, places, MPI_INT, MPI_ROOT,
                  inter);
    else
        ALL_FORMS(Gatherv, gatherv, out, rank, MPI_INT, NULL, NULL, NULL, NO_TYPE, 0, inter);
}

CASE inter_scatter(void)
{
    if (rank == 0)
        SCATTER(out, 3, MPI_INT, NULL, 99, NO_TYPE, MPI_ROOT, inter);
    else
        SCATTER(NULL, 99, NO_TYPE, in, 3, MPI_INT, 0, inter);
}

CASE inter_allgather(void)
{
    ALL_FORMS(Allgather, allgather, out, 2, MPI_INT, in, 2, MPI_INT, inter);
}

CASE inter_alltoall(void)
{
    ALL_FORMS(Alltoall, alltoall, out, 2, MPI_INT, in, 2, MPI_INT, inter);
}

CASE inter_reduce_scatter_block(void)
{
    ALL_FORMS(Reduce_scatter_block, reduce_scatter_block, out, in, rank ? 2 : 4, MPI_INT, MPI_SUM,
              inter);
}

/* chain: 0 - 1 - 2, with open ends. fan: 0 sends to 1 and 2. star: 0 is joined to 1 and 2.
 * inter: rank 0 faces ranks 1 and 2. */
static void make_communicators(void)
{
    int three = 3, periodic = 0, centre = 0, leaves[] = {1, 2}, weights[] = {1, 1};
    int ends[] = {2, 3, 4}, edges[] = {1, 2, 0, 0};
    MPI_Comm side;
    MPI_Cart_create(WORLD, 1, &three, &periodic, 0, &chain);
    MPI_Dist_graph_create_adjacent(WORLD, rank > 0, &centre, weights, rank ? 0 : 2, leaves, weights,
                                   MPI_INFO_NULL, 0, &fan);
    MPI_Graph_create(WORLD, 3, ends, edges, 0, &star);
    MPI_Comm_split(WORLD, rank > 0, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 0, &inter);
}

int main(void)
{
    start();
    make_communicators();
    RUN(barrier);
    RUN(bcast);
    RUN(reduce);
    RUN(reduce_in_place);
    RUN(allreduce);
    RUN(allreduce_in_place);
    RUN(scan);
    RUN(exscan);
    RUN(gather);
    RUN(gather_in_place);
    RUN(gatherv);
    RUN(gatherv_in_place);
    RUN(scatter);
    RUN(scatter_in_place);
    RUN(scatterv);
    RUN(scatterv_in_place);
    RUN(allgather);
    RUN(allgather_in_place);
    RUN(allgatherv);
    RUN(allgatherv_in_place);
    RUN(alltoall);
    RUN(alltoall_in_place);
    RUN(alltoallv);
    RUN(alltoallv_in_place);
    RUN(alltoallw);
    RUN(alltoallw_in_place);
    RUN(alltoallw_sparse);
    RUN(reduce_scatter);
    RUN(reduce_scatter_block);
    RUN(chain_allgather);
    RUN(chain_allgatherv);
    RUN(chain_alltoall);
    RUN(chain_alltoallv);
    RUN(chain_alltoallw);
    RUN(fan_alltoall);
    RUN(star_alltoall);
    RUN(inter_bcast);
    RUN(inter_reduce);
    RUN(inter_allreduce);
    RUN(inter_gather);
    RUN(inter_gatherv);
    RUN(inter_scatter);
    RUN(inter_allgather);
    RUN(inter_alltoall);
    RUN(inter_reduce_scatter_block);
    return MPI_Finalize();
}
