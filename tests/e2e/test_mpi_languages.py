"""Fortran, C++ and Python; MPI that is loaded late; threads."""

import sys

import pytest

from support.programs import PROGRAMS, line_of
from support.traffic import launch, matrix


@pytest.fixture(scope="module", params=["MPIF_H", "USE_MPI", "USE_MPI_F08"])
def fortran(sonde, mpi, request):
    mpi.skip_unless_fortran(f08=request.param == "USE_MPI_F08")
    flags = [f"-D{request.param}", "-fallow-argument-mismatch", "-ffree-line-length-none"]
    return sonde.run_unchanged(launch(mpi, 2, "bindings.F90", *flags))


def test_each_fortran_call_counts_once_under_its_c_name(fortran):
    shared = "Init Comm_rank Allreduce Get_address Type_create_hindexed Type_commit Bcast Irecv"
    shared += " Isend Waitall Barrier Finalize"
    for rank, own in enumerate(["Send", "Recv"]):
        assert fortran.calls(rank) == {f"MPI_{name}": 1 for name in [*shared.split(), own]}


def test_fortran_bytes(fortran):
    rows = [row for row in fortran.rows("functions") if row["bytes_sent"] or row["bytes_received"]]
    assert {row["name"]: (row["bytes_sent"], row["bytes_received"]) for row in rows} == {
        "MPI_Allreduce": (24, 24),
        "MPI_Bcast": (16, 16),
        "MPI_Send": (20, 0),
        "MPI_Recv": (0, 20),
        "MPI_Isend": (48, 0),
        "MPI_Irecv": (0, 48),
    }


def test_fortran_sites_are_in_the_program_and_not_in_the_bindings(fortran):
    assert all(row["file"].endswith("bindings.F90") for row in fortran.rows("sites"))
    site = fortran.row("sites", name="MPI_Allreduce")
    assert site["caller"].endswith("sum_in_place")
    assert site["line"] == line_of("mpi/bindings.F90", "! sum")


def test_cpp_names_and_exceptions(sonde, mpi):
    run = sonde.run_unchanged(launch(mpi, 2, "solver.cpp"))
    assert run.result.stdout == "caught: diverged\n" * 2
    step, destructor = (run.row("sites", name=name) for name in ("MPI_Allreduce", "MPI_Barrier"))
    assert step["caller"].startswith("physics::Solver<double>::step")
    assert destructor["caller"].startswith("physics::Solver<double>::~Solver")
    assert (step["calls"], destructor["calls"]) == (6, 2)


def test_mpi4py(sonde, openmpi):
    run = sonde.run_unchanged(openmpi.launch(2, sys.executable, PROGRAMS / "mpi/ring.py"))
    allreduce = run.row("functions", name="MPI_Allreduce")
    assert (allreduce["calls"], allreduce["bytes_sent"]) == (6, 240)
    assert matrix(run, "p2p") == {(0, 1): (1, 40), (1, 0): (1, 40)}
    assert run.row("summary")["complete"] is True


@pytest.mark.parametrize("way", ["by_linkage", "by_lookup"])
def test_mpi_opened_late_and_locally(sonde, mpi, build, way):
    plugin = mpi.build("mpi/plugin.c", "-shared", "-fPIC", "-Wl,--no-as-needed", name="plugin.so")
    # The host prints the MPI libraries that are mapped, which sonde must leave as they are.
    run = sonde.run_unchanged(mpi.launch(2, build("mpi/plugin_host.c", "-ldl"), plugin, way))
    assert "libmpi" in run.result.stdout
    assert run.calls() == {"MPI_Init": 2, "MPI_Barrier": 10, "MPI_Finalize": 2}
    assert run.row("sites", name="MPI_Barrier")["caller"] == way


@pytest.fixture(scope="module")
def threads(sonde, mpi):
    return sonde.run_unchanged(launch(mpi, 1, "threads.c"))


def test_totals_are_exact_when_threads_complete_each_others_requests(threads):
    size = 200 * 4 * sum(range(1, 9))
    assert threads.row("functions", name="MPI_Irecv")["bytes_received"] == size
    assert threads.calls()["MPI_Wait"] == 2 * 8 * 200
    assert matrix(threads, "p2p") == {(0, 0): (8 * 200, size)}


def test_bytes_belong_to_the_thread_that_started_the_transfer(threads):
    def by_thread(name, field):
        rows = threads.rows("functions", by="thread", name=name)
        return {row["thread"]: (row["calls"], row[field]) for row in rows}

    sent = by_thread("MPI_Isend", "bytes_sent")
    assert sorted(sent.values()) == [(200, 200 * 4 * ints) for ints in range(1, 9)]
    assert by_thread("MPI_Irecv", "bytes_received") == sent
