"""One-sided operations. Rank 0 works on the window of rank 1."""

import pytest

from support.traffic import cases_fixture, matrix

cases = cases_fixture("one_sided.c", ranks=2)


@pytest.mark.parametrize(
    ("case", "name", "sent", "received"),
    [
        ("fenced", "MPI_Put", 4, 0),
        ("fenced", "MPI_Get", 0, 8),
        ("fenced", "MPI_Accumulate", 12, 0),
        ("fenced", "MPI_Get_accumulate", 16, 16),
        ("fenced", "MPI_Fetch_and_op", 4, 4),
        ("fenced", "MPI_Compare_and_swap", 8, 4),
        ("exposed", "MPI_Put", 36, 0),
        ("requested", "MPI_Rput", 20, 0),
        ("requested", "MPI_Rget", 0, 24),
        ("requested", "MPI_Raccumulate", 28, 0),
        ("requested", "MPI_Rget_accumulate", 32, 32),
        ("no_operation", "MPI_Get_accumulate", 0, 16),
        ("no_operation", "MPI_Fetch_and_op", 0, 4),
        ("no_operation", "MPI_Put", 0, 0),
        ("no_operation", "MPI_Get", 0, 0),
    ],
)
def test_bytes(cases, case, name, sent, received):
    assert cases.traffic(case, name) == [[1, 0], [sent, 0], [received, 0]]


def test_synchronisation_is_counted(cases):
    def calls(rank):
        named = cases.run.calls(rank).items()
        return {name[8:]: count for name, count in named if name.startswith("MPI_Win_")}

    shared = {"allocate": 1, "fence": 2, "free": 1}
    origin = ["start", "complete", "lock", "unlock", "lock_all", "flush", "unlock_all"]
    assert calls(0) == {**shared, **dict.fromkeys(origin, 1)}
    assert calls(1) == {**shared, "post": 1, "wait": 1}


def test_matrix_follows_the_data_between_world_ranks(cases):
    put = (9, 4 + 12 + 16 + 4 + 8 + 36 + 20 + 28 + 32)
    got = (8, 8 + 16 + 4 + 4 + 24 + 32 + 16 + 4)
    assert matrix(cases.run, "rma") == {(0, 1): put, (1, 0): got}
