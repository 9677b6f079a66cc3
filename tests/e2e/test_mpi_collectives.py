"""The bytes of every collective, in blocking, non-blocking, persistent and large-count form."""

import pytest

from support.traffic import cases_fixture, matrix

cases = cases_fixture("collectives.c", ranks=3)

# Case: the function, then the bytes that ranks 0, 1 and 2 send and receive. An int has 4 bytes.
EXPECTED = {
    "barrier": ("Barrier", [0, 0, 0], [0, 0, 0]),
    # The root is rank 1.
    "bcast": ("Bcast", [0, 40, 0], [40, 0, 40]),
    "reduce": ("Reduce", [20, 20, 20], [0, 20, 0]),
    "gather": ("Gather", [8, 8, 8], [0, 24, 0]),
    "gatherv": ("Gatherv", [4, 8, 12], [0, 24, 0]),
    "scatter": ("Scatter", [0, 36, 0], [12, 12, 12]),
    "scatterv": ("Scatterv", [0, 24, 0], [4, 8, 12]),
    # Without a root.
    "allreduce": ("Allreduce", [24, 24, 24], [24, 24, 24]),
    "scan": ("Scan", [28, 28, 28], [28, 28, 28]),
    "exscan": ("Exscan", [32, 32, 32], [0, 32, 32]),
    "allgather": ("Allgather", [40, 40, 40], [120, 120, 120]),
    "allgatherv": ("Allgatherv", [4, 8, 12], [24, 24, 24]),
    "alltoall": ("Alltoall", [24, 24, 24], [24, 24, 24]),
    "alltoallv": ("Alltoallv", [12, 24, 36], [24, 24, 24]),
    "alltoallv_in_place": ("Alltoallv", [24, 36, 48], [24, 36, 48]),
    "alltoallw": ("Alltoallw", [13, 13, 13], [3, 12, 24]),
    "alltoallw_in_place": ("Alltoallw", [24, 24, 24], [24, 24, 24]),
    "alltoallw_sparse": ("Alltoallw", [12, 12, 12], [12, 12, 12]),
    "reduce_scatter": ("Reduce_scatter", [24, 24, 24], [4, 8, 12]),
    "reduce_scatter_block": ("Reduce_scatter_block", [24, 24, 24], [8, 8, 8]),
    # The ends of the chain have one real neighbour. Allgather takes its block once.
    "chain_allgather": ("Neighbor_allgather", [8, 8, 8], [8, 16, 8]),
    "chain_allgatherv": ("Neighbor_allgatherv", [4, 8, 12], [8, 16, 8]),
    "chain_alltoall": ("Neighbor_alltoall", [12, 24, 12], [12, 24, 12]),
    "chain_alltoallv": ("Neighbor_alltoallv", [8, 12, 4], [4, 12, 8]),
    "chain_alltoallw": ("Neighbor_alltoallw", [8, 12, 4], [4, 12, 8]),
    "fan_alltoall": ("Neighbor_alltoall", [8, 0, 0], [0, 4, 4]),
    "star_alltoall": ("Neighbor_alltoall", [8, 4, 4], [8, 4, 4]),
    # Rank 0 faces ranks 1 and 2. It is the root, except of the broadcast.
    "inter_bcast": ("Bcast", [0, 40, 0], [40, 0, 0]),
    "inter_reduce": ("Reduce", [0, 20, 20], [20, 0, 0]),
    "inter_allreduce": ("Allreduce", [24, 24, 24], [24, 24, 24]),
    "inter_gather": ("Gather", [0, 8, 8], [16, 0, 0]),
    "inter_gatherv": ("Gatherv", [0, 4, 8], [12, 0, 0]),
    "inter_scatter": ("Scatter", [24, 0, 0], [0, 12, 12]),
    "inter_allgather": ("Allgather", [8, 8, 8], [16, 8, 8]),
    "inter_alltoall": ("Alltoall", [16, 8, 8], [16, 8, 8]),
    "inter_reduce_scatter_block": ("Reduce_scatter_block", [16, 16, 16], [16, 8, 8]),
}
SAME_IN_PLACE = "reduce allreduce gather gatherv scatter scatterv allgather allgatherv alltoall"
EXPECTED.update({f"{case}_in_place": EXPECTED[case] for case in SAME_IN_PLACE.split()})
ONCE, NONE = [1, 1, 1], [0, 0, 0]


@pytest.mark.parametrize("case", EXPECTED)
def test_every_form_has_the_same_bytes(cases, case):
    name, sent, received = EXPECTED[case]
    assert cases.traffic(case, f"MPI_{name}") == [ONCE, sent, received]
    assert cases.traffic(case, f"MPI_I{name.lower()}") == [ONCE, sent, received]
    assert cases.traffic(case, "MPI_Wait")[1:] == [NONE, NONE]
    left_out = name == "Scatter" and cases.mpi.name in ("mpich", "intel")  # The program says why.
    if cases.mpi.declares(f"MPI_{name}_init") and not left_out:
        twice = [[2 * value for value in values] for values in (ONCE, sent, received)]
        assert cases.traffic(case, f"MPI_{name}_init") == [ONCE, NONE, NONE]
        assert cases.traffic(case, "MPI_Start") == twice


def test_collectives_are_not_messages_between_pairs(cases):
    assert matrix(cases.run, "p2p") == {}
