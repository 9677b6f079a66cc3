"""A run that a released sonde stored must open, whole, in every later one.

tests/runs/version-1 is examples/heat.c on 2 ranks of MPICH, traced and with counters.
tests/runs/version-1-features is tests/programs/features.c, built by `sonde cc` and traced, with
memory and fpe. Neither is ever made anew: a new format version gets runs of its own beside them.
"""

import shutil

import pytest

from support.processes import ROOT

pytestmark = pytest.mark.command

STEPS = 1500


def open_copy(sonde, name):
    return sonde.open(shutil.copytree(ROOT / "tests/runs" / name, sonde.new_folder() / "run"))


@pytest.fixture(scope="module")
def stored(sonde):
    return open_copy(sonde, "version-1")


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


def test_released_columns_keep_their_places(sonde):
    """released_columns.txt has a view and the header of its CSV on each line."""
    run = shutil.copytree(ROOT / "tests/runs/version-1", sonde.new_folder() / "run")
    for line in (ROOT / "tests/e2e/released_columns.txt").read_text().splitlines():
        view, header = line.split()
        now = sonde("report", run, "--view", view, "--format", "csv").stdout.splitlines()[0]
        assert f"{now},".startswith(f"{header},")


def test_names_need_no_binaries(stored):
    site = stored.row("sites", name="MPI_Waitall")
    assert (site["file"], site["line"]) == ("/opt/heat/heat.c", 27)


def test_the_trace_and_the_counters_are_there(stored):
    waits = stored.rows("waits")
    assert waits and not any(row["estimated"] for row in waits)
    assert {"ucx", "rusage"} <= {row["source"] for row in stored.rows("counters")}


def test_regions_files_memory_and_exceptions_are_there(sonde):
    run = open_copy(sonde, "version-1-features")
    assert run.report("summary")["warnings"] == []
    assert [
        row["path"] for row in sorted(run.rows("paths", name="fwrite"), key=lambda r: r["path"])
    ] == [["main", "save", "output", f"step={step}", "fwrite"] for step in range(3)]
    assert run.row("functions", name="save")["calls"] == 3
    assert run.row("files")["bytes_written"] == 300
    assert sum(row["bytes_leaked"] for row in run.rows("memory")) == 4000
    assert run.row("fpe", exception="division_by_zero")["line"] == 27
    assert run.row("metadata", name="method")["value"] == "none"
