"""LAMMPS's melt example on 2 ranks, whose counts mpiP and Darshan's APMPI agree on."""

import re

import pytest

from support.processes import execute

MELT = "/usr/share/lammps/examples/melt/in.melt"
CALLS = {
    "MPI_Send": 1017,
    "MPI_Irecv": 1017,
    "MPI_Wait": 1017,
    "MPI_Allreduce": 90,
    "MPI_Bcast": 64,
    "MPI_Sendrecv": 39,
    "MPI_Barrier": 5,
    "MPI_Reduce": 3,
    "MPI_Scan": 1,
}


@pytest.fixture(scope="module")
def command(openmpi):
    return openmpi.launch(2, "lmp", "-in", MELT, "-log", "none")


@pytest.fixture(scope="module")
def melt(sonde, command):
    return sonde.run(command)


def test_the_physics_is_unchanged(melt, command):
    def thermodynamics(output):
        return re.search(r"^Step .*?(?=^Loop time)", output, re.M | re.S)[0]

    assert thermodynamics(melt.result.stdout) == thermodynamics(execute(command).stdout)


@pytest.mark.parametrize("rank", [0, 1])
def test_calls(melt, rank):
    assert {name: melt.calls(rank)[name] for name in CALLS} == CALLS


@pytest.mark.parametrize("rank", [0, 1])
def test_what_one_rank_sends_the_other_receives(melt, rank):
    sent = melt.row("functions", by="rank", rank=rank, name="MPI_Send")["bytes_sent"]
    received = melt.row("functions", by="rank", rank=1 - rank, name="MPI_Irecv")["bytes_received"]
    assert sent == received == pytest.approx(30.07e6, rel=0.001)


def test_paths_name_the_code_that_communicates(melt):
    busiest = max(melt.rows("paths", name="MPI_Send"), key=lambda row: row["calls"])
    assert busiest["path"][-2].startswith("LAMMPS_NS::CommBrick::")
    assert busiest["path"][-3].startswith("LAMMPS_NS::Verlet::run")


def test_the_summary_follows_the_run(melt):
    summary = melt.row("summary")
    assert (summary["program"], summary["ranks"], summary["complete"]) == ("lmp", 2, True)
    product = summary["load_balance"] * summary["communication_efficiency"]
    assert summary["parallel_efficiency"] == pytest.approx(product, rel=1e-4)
    assert "LAMMPS_NS::" in melt.result.stderr
    assert str(melt.directory) in melt.result.stderr
