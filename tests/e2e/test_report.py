"""The forms of `sonde report`, and its account of runs that pause, hang, die or branch."""

import csv
import os
import pty
import shutil
import statistics
import time

import pytest

from support.processes import started
from support.programs import line_of

pytestmark = pytest.mark.command

VIEWS = ["summary", "ranks", "functions", "sites", "paths", "sizes", "matrix", "communicators"]
VIEWS += ["lines", "objects"]


@pytest.fixture(scope="module")
def melt(sonde, openmpi):
    script = "/usr/share/lammps/examples/melt/in.melt"
    return sonde.run(openmpi.launch(2, "lmp", "-in", script, "-screen", "none"))


@pytest.mark.parametrize("view", VIEWS)
def test_csv_has_the_rows_of_json_and_text_is_plain(melt, view):
    rows = list(csv.DictReader(melt.text("--view", view, "--format", "csv").splitlines()))
    assert rows
    assert [list(row) for row in rows] == [list(row) for row in melt.rows(view)]
    assert "\033" not in melt.text("--view", view)


def test_times_add_up(melt):
    for rank in melt.rows("ranks"):
        parts = rank["compute_s"] + rank["mpi_s"] + rank["outside_s"]
        assert rank["wall_s"] == pytest.approx(parts)
    total = sum(rank["mpi_s"] for rank in melt.rows("ranks"))
    assert melt.row("summary")["mpi_s"] == pytest.approx(total)


def test_ranks_and_top_select_rows(melt):
    assert melt.row("functions", "--ranks", "1", name="MPI_Send")["calls"] == 1017
    assert melt.rows("functions", "--top", "2") == melt.rows("functions")[:2]


def test_the_variance_is_that_of_the_ranks(melt):
    variance = statistics.pvariance(rank["mpi_s"] for rank in melt.rows("ranks"))
    assert melt.row("summary")["mpi_variance_s2"] == pytest.approx(variance)


def test_the_pair_computation_leads(melt):
    hottest = melt.rows("functions", kind="sampled")[0]
    assert hottest["name"] == "LAMMPS_NS::PairLJCut::compute(int, int)"
    assert "PairLJCut::compute" in melt.result.stderr
    callers = melt.rows("callers", "--function", "PairLJCut::compute", relation="caller")
    assert callers[0]["name"] == "LAMMPS_NS::Verlet::run(int)"


def test_an_ambiguous_function_is_refused(sonde, melt):
    options = ("--view", "callers", "--function", "compute")
    assert "could be any of" in sonde("report", melt.directory, *options, status=1).stderr


def test_the_threads_of_the_mpi_library_stay_out_of_the_way(melt):
    assert [rank["threads"] for rank in melt.rows("ranks")] == [1, 1]
    others = {row["name"] for row in melt.rows("functions", by="thread") if row["thread"]}
    assert others == {"[threads of the MPI library]"}


def test_the_spread_is_that_of_the_rows_by_rank(melt):
    for row in melt.rows("functions"):
        parts = melt.rows("functions", by="rank", name=row["name"])
        for field in ("self", "time"):
            times = [part[f"{field}_s"] for part in parts] + [0] * (2 - len(parts))
            spread = [row[f"{field}_rank_{which}_s"] for which in ("min", "mean", "max")]
            assert spread == pytest.approx([min(times), sum(times) / 2, max(times)])


def test_the_matrix_by_host_adds_up_the_ranks(melt):
    row = melt.row("matrix", by="host")
    assert row["from"] == row["to"] == melt.rows("ranks")[0]["host"]
    assert row["messages"] == 2 * (1017 + 39)


def test_a_grid_shows_its_shape(melt):
    assert melt.row("communicators", creator="MPI_Cart_create")["topology"] == "1px1px2p"


@pytest.mark.parametrize("width", [60, 80])
def test_text_fits_the_terminal(melt, width):
    for view in VIEWS:
        lines = melt.text("--view", view, env={"COLUMNS": str(width)}).splitlines()
        assert max(map(len, lines)) <= width, view


def test_the_summary_is_one_screen(melt):
    assert len(melt.text().splitlines()) <= 50


@pytest.mark.parametrize("no_colour", [None, "1"])
def test_colour_is_for_terminals(sonde, melt, no_colour):
    controller, terminal = pty.openpty()
    env = {"TERM": "xterm", "NO_COLOR": no_colour}
    sonde("report", melt.directory, "--view", "ranks", stdout=terminal, env=env)
    assert (b"\033[" in os.read(controller, 4096)) == (no_colour is None)
    os.close(terminal)
    os.close(controller)


def test_output_to_a_file(sonde, melt, tmp_path):
    assert melt.text("--view", "paths", "-o", tmp_path / "paths.txt") == ""
    assert (tmp_path / "paths.txt").read_text() == melt.text("--view", "paths")
    assert "cannot write" in sonde("report", melt.directory, "-o", "/dev/full", status=1).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--view callers", "needs --function"),
        ("--function main", "--function goes with"),
        ("--by thread", "cannot be shown by thread"),
        ("--view functoins", "did you mean 'functions'"),
    ],
)
def test_mistakes_in_the_options(sonde, melt, options, message):
    assert message in sonde("report", melt.directory, *options.split(), status=2).stderr


def assert_parts_add_up(run):
    for rank in run.rows("ranks"):
        parts = run.rows("functions", by="thread", rank=rank["rank"], thread=0)
        assert sum(row["self_s"] for row in parts) == pytest.approx(rank["wall_s"], rel=0.03)


def test_a_running_job(sonde, mpich, tmp_path):
    command = mpich.launch(2, mpich.build("samples/stuck.c"))
    with started([sonde.path, "run", "-o", tmp_path / "run", *command]) as job:
        assert job.stdout.readline() == "ready\n"
        for _ in range(300):
            run = sonde.open(tmp_path / "run")
            if [rank["inside"] for rank in run.rows("ranks")] == [None, "MPI_Recv"]:
                break
            time.sleep(0.1)
        assert len(run.rows("ranks", state="running")) == 2
        assert run.row("summary")["complete"] is False
        line = line_of("samples/stuck.c", "MPI_Recv")
        assert f"rank 1: inside MPI_Recv, called from main (stuck.c:{line})" in run.text()
        waiting = run.row("functions", name="MPI_Recv")
        assert (waiting["calls"], waiting["max_s"]) == (0, None)
        assert waiting["time_s"] > 0
        job.communicate("", timeout=60)
    assert sonde.open(tmp_path / "run").row("summary")["complete"] is True


def test_a_rank_that_died(sonde, mpich):
    run = sonde.run(mpich.launch(1, mpich.build("endings.c"), "inside"), status=None)
    rank = run.row("ranks", state="died")
    assert rank["inside_path"] == ["main", "end_badly", "die_in_receive", "MPI_Recv"]
    assert "the run is incomplete: rank 0 died" in run.result.stderr
    assert_parts_add_up(run)


@pytest.mark.parametrize("script", ["s0s1x", "ss2sx", "s0s2s1sx"])
def test_pauses_and_resets_are_in_no_row(sonde, mpich, script):
    command = mpich.launch(1, mpich.build("mpi/steered.c"), script)
    run = sonde.run(command, "--pcontrol", "recording")
    assert run.row("functions", name="[off CPU]")["self_s"] >= 0.25
    assert_parts_add_up(run)


def test_a_snapshot_is_a_run_that_has_not_ended(sonde, mpich, tmp_path):
    program = shutil.copy(mpich.build("mpi/steered.c"), tmp_path)
    run = sonde.run(mpich.launch(1, program, "sx3sx"), "--pcontrol", "recording")
    os.remove(program)
    (folder,) = run.directory.glob("snapshots/*")
    snapshot = sonde.open(folder)
    assert snapshot.row("ranks", state="running")["wall_s"] < run.row("ranks")["wall_s"] - 0.25
    assert_parts_add_up(snapshot)
    assert snapshot.row("sites", name="MPI_Sendrecv")["caller"] == "exchange"


def test_two_launches_are_two_worlds(sonde, mpich):
    launch = " ".join(mpich.launch(2, mpich.build("mpi/late.c")))
    run = sonde.run(["sh", "-c", f"{launch}; {launch}"], "--sync-time")
    places = [(rank["rank"], rank["world"], rank["world_rank"]) for rank in run.rows("ranks")]
    assert places == [(0, 0, 0), (1, 0, 1), (2, 1, 0), (3, 1, 1)]
    assert run.row("summary")["ranks"] == 4
    assert "late: 4 ranks on 1 host" in run.result.stderr
    collective = run.row("functions", name="MPI_Allreduce")
    assert collective["sync_s"] == pytest.approx(run.row("summary")["sync_wait_s"])
    assert run.row("functions", name="MPI_Wait")["sync_s"] is None


def test_the_heading_counts_ranks_without_a_record(sonde, mpich, tmp_path):
    program = mpich.build("endings.c")
    measured = [sonde.path, "run", "--quiet", "-o", tmp_path / "run", program]
    with started(mpich.launch(1, *measured, ":", "-n", 1, program)) as job:
        job.communicate(timeout=60)
    run = sonde.open(tmp_path / "run")
    summary = run.row("summary")
    assert (summary["ranks"], summary["recorded_ranks"], summary["complete"]) == (2, 1, False)
    assert "endings: 2 ranks (1 recorded) on 1 host" in run.text()
