"""A run that a released sonde stored must open, whole, in every later one.

tests/runs/version-1 is examples/heat.c on 2 ranks of MPICH, traced and with counters. It is never
made anew: a new format version gets a run of its own beside it.
"""

import shutil

import pytest

from support.processes import ROOT

pytestmark = pytest.mark.command

STEPS = 1500


@pytest.fixture(
    scope="module", params=sorted((ROOT / "tests/runs").iterdir()), ids=lambda p: p.name
)
def stored(sonde, request):
    return sonde.open(shutil.copytree(request.param, sonde.new_folder() / "run"))


def test_the_profile_is_whole(stored):
    summary = stored.report("summary")
    assert summary["warnings"] == []
    assert [summary["rows"][0][key] for key in ("program", "ranks", "complete")] == [
        "heat",
        2,
        True,
    ]
    assert stored.calls()["MPI_Isend"] == 2 * 2 * STEPS
    assert [row["messages"] for row in stored.rows("matrix")] == [STEPS, STEPS]


def test_names_need_no_binaries(stored):
    site = stored.row("sites", name="MPI_Waitall")
    assert (site["file"], site["line"]) == ("/opt/heat/heat.c", 27)


def test_the_trace_and_the_counters_are_there(stored):
    waits = stored.rows("waits")
    assert waits and not any(row["estimated"] for row in waits)
    assert {"ucx", "rusage"} <= {row["source"] for row in stored.rows("counters")}
