"""A generated run that is too large to be kept in memory. bench/generator/model.h describes it."""

import json
import os
import shutil
import sys

import pytest

from support.processes import ROOT, execute

pytestmark = pytest.mark.command

RANKS, HOSTS, STEPS, ROUTINES = 1700, 54, 1000, 50
HALO_BYTES = sum(64 * (routine + 1) for routine in range(ROUTINES))


@pytest.fixture(scope="module")
def large(sonde):
    directory = sonde.new_folder() / "run.sonde"
    made = execute([ROOT / "build/bin/generate-run", directory, str(RANKS)])
    run = sonde.open(directory)
    run.totals = json.loads(made.stdout)
    return run


def test_totals(large):
    rows = {row["name"]: row for row in large.rows("functions", kind="mpi")}
    assert rows["MPI_Isend"]["calls"] == RANKS * STEPS * ROUTINES * 4
    assert rows["MPI_Isend"]["bytes_sent"] == RANKS * STEPS * HALO_BYTES * 4
    assert rows["MPI_Bcast"]["bytes_sent"] == HOSTS * STEPS * ROUTINES * 256
    assert sum(row["calls"] for row in rows.values()) == large.totals["calls"]
    summary = large.row("summary")
    assert (summary["ranks"], summary["hosts"], summary["complete"]) == (RANKS, HOSTS, True)
    assert summary["mpi_s"] == pytest.approx(large.totals["mpi_s"], 1e-8)
    assert summary["cpu_s"] == pytest.approx(600 * RANKS, 1e-3)


def test_the_summary_is_the_same_on_one_core_and_from_every_record(sonde, large):
    """With --ranks, its tables cannot come from the sums that opening the run has made."""
    text = sonde("report", large.directory).stdout
    assert "85,000,000  global_sum" in text
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0))), sonde.path]
    again = execute([*one_core, "report", large.directory, "--ranks", f"0-{RANKS - 1}"]).stdout
    assert again.split("\n\nWhat to fix")[0].strip() == text.split("\n\nWhat to fix")[0].strip()


def test_damage_costs_one_rank(sonde, large):
    directory = shutil.copytree(large.directory, sonde.new_folder() / "run.sonde")
    with open(directory / "node00050.host", "r+b") as file:
        file.seek(100)
        file.write(b"damage")
    report = sonde.open(directory).report("ranks")
    assert len(report["rows"]) == RANKS - 1
    assert "wrong checksum in the section at byte 16" in report["warnings"][0]
    assert "rank 1600 left no usable record" in report["warnings"][1]


def test_a_late_process_without_mpi_changes_nothing(sonde, large):
    """It could have been a rank's child, so the sums made during the first reading are dropped."""
    other = sonde.run([sys.executable, "-c", "import time; time.sleep(0.2)"])
    directory = shutil.copytree(large.directory, sonde.new_folder() / "run.sonde")
    (host_file,) = other.directory.glob("*.host")
    shutil.copy(host_file, directory / "zenith.host")
    for view in ("ranks", "findings"):
        assert sonde.open(directory).report(view) == large.report(view)
