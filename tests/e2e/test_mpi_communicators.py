"""Communicators, message sizes and the matrix; several executables, spawning and sessions."""

import pytest

from support.traffic import FLAGS, Cases, launch, matrix, under


@pytest.fixture(scope="module")
def cases(sonde, mpi):
    return Cases(sonde.run_unchanged(launch(mpi, 3, "communicators.c")), mpi, 3)


def test_the_ends_of_an_open_chain_move_nothing(cases):
    assert cases.traffic("open_chain", "MPI_Sendrecv") == [[1, 1, 1], [800, 800, 0], [0, 800, 800]]


def test_matrix_shows_world_ranks(cases):
    chain = {(0, 1): (1, 800), (1, 2): (1, 800)}
    assert matrix(cases.run, "p2p") == {**chain, (2, 1): (1, 20), (0, 2): (1, 24)}


def test_size_bins_have_the_edges_of_both_mpip_and_apmpi(cases):
    rows = cases.run.rows("sizes", name="MPI_Bcast", comm_size=3)
    bins = {(row["min_bytes"], row["max_bytes"]): row["calls"] for row in rows}
    assert bins == {(0, 0): 3, (5, 7): 3, (8, 8): 3, (256, 256): 6, (257, 511): 3}


def test_sizes_are_kept_by_the_size_of_the_communicator(cases):
    rows = cases.run.rows("sizes", name="MPI_Allreduce", min_bytes=8)
    assert {row["comm_size"]: row["calls"] for row in rows} == {1: 1, 2: 2}


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("chain", 3),
        ("backwards", 3),
        ("single", 1),
        ("pair", 2),
        ("first twin", 3),
        ("second twin", 3),
    ],
)
def test_a_communicator_is_one_row_for_all_its_ranks(cases, name, size):
    assert cases.run.row("communicators", name=name)["size"] == size


def test_both_sides_of_an_intercommunicator_are_one_row(cases):
    bridge = cases.run.row("communicators", name="bridge")
    assert {bridge["size"], bridge["remote_size"]} == {1, 2}


def test_two_executables_across_an_intercommunicator(sonde, mpi):
    ocean, air = (mpi.build("mpi/coupled.c", *FLAGS, name=name) for name in ("ocean", "air"))
    cases = Cases(sonde.run_unchanged(mpi.launch(1, ocean, ":", "-n", 3, air)), mpi, 4)
    assert cases.traffic("couple", "MPI_Bcast")[1:] == [[40, 0, 0, 0], [0, 40, 40, 40]]
    assert cases.traffic("couple", "MPI_Alltoallv")[1:] == [[24, 4, 4, 4], [12, 8, 8, 8]]


@under(lambda mpi: mpi.name != "mpich")  # Debian builds it over UCX, where it cannot spawn.
def test_a_spawned_world_is_part_of_the_run(sonde, mpi):
    over_loopback = {"OMPI_MCA_btl": "self,tcp", "I_MPI_FABRICS": "shm:ofi", "I_MPI_SPAWN": "on"}
    run = sonde.run_unchanged(launch(mpi, 1, "spawn.c"), env=over_loopback)
    assert len(run.rows("ranks", state="finished")) == 2
    assert run.calls()["MPI_Init"] == 2
    assert run.calls()["MPI_Comm_spawn"] == 1
    assert run.row("functions", name="MPI_Recv")["bytes_received"] == 20
    assert matrix(run, "p2p") == {(0, 1): (1, 20)}


@under(lambda mpi: mpi.name != "openmpi")  # Open MPI has sessions from version 5.
def test_sessions_alone(sonde, mpi):
    run = sonde.run_unchanged(launch(mpi, 2, "session.c"))
    assert run.calls()["MPI_Session_init"] == run.calls()["MPI_Session_finalize"] == 2
    assert run.row("summary")["complete"] is True
    assert run.row("summary")["ranks"] == 2
    assert matrix(run, "p2p") == {(1, 0): (1, 12)}
