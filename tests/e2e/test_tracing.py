"""What a trace holds when the program is killed, pauses, or runs out of room."""

import re
import shlex

import pytest

from support.processes import execute
from support.timelines import export

PROGRAM = "timeline/long.c"
BARRIERS = 30_000
QUIET = ("--trace", "--disable", "sampling")  # A sample would split a run of polls.


def test_a_killed_run_has_every_event(sonde, mpi):
    run = sonde.run(mpi.launch(1, mpi.build(PROGRAM), "kill"), *QUIET, status=None)
    drawn = export(run, "perfetto")
    assert len(drawn.named("MPI_Barrier")) == BARRIERS
    assert [polls.arguments["calls"] for polls in drawn.named("polling with MPI_Iprobe")] == [5000]
    assert drawn.named("sonde writes its buffer")
    assert not run.row("functions", name="MPI_Iprobe")["estimated"]


def assert_cut_short(run, cause):
    assert run.calls()["MPI_Barrier"] == BARRIERS
    (warning,) = [text for text in run.report("summary")["warnings"] if "ends early" in text]
    assert re.search(r"\d\.\d+ s into rank 0", warning) and cause in warning
    assert 0 < len(export(run, "perfetto").named("MPI_Barrier")) < BARRIERS


def test_the_size_limit_ends_the_trace_and_keeps_the_profile(sonde, mpich):
    assert_cut_short(sonde.run([mpich.build(PROGRAM)], *QUIET, "--trace-limit", "1K"), "size limit")


def test_a_full_disk_ends_the_trace_and_keeps_the_profile(sonde, mpich, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    measure = [sonde.path, "run", "-q", *QUIET, "-o", disk / "run", mpich.build(PROGRAM)]
    steps = [
        ["mount", "-t", "tmpfs", "-o", "size=10m", "none", disk],
        ["fallocate", "-l", "9m", disk / "ballast"],
        measure,
        ["cp", "-r", disk / "run", tmp_path],
    ]
    script = " && ".join(shlex.join(map(str, step)) for step in steps)
    execute(["unshare", "--map-root-user", "--mount", "sh", "-c", script])
    assert_cut_short(sonde.open(tmp_path / "run"), "disk is full")


@pytest.fixture(scope="module")
def switches(sonde, mpi):
    command = mpi.launch(1, mpi.build(PROGRAM), "switches")
    return sonde.run(command, *QUIET, "--pcontrol", "recording")


def test_messages_match_across_a_pause_and_nothing_hidden_shows(switches):
    drawn = export(switches, "perfetto")
    assert [(arrow.tag, arrow.size) for arrow in drawn.arrows] == [(0, 8), (0, 12)]
    names = ("MPI_Init", "MPI_Isend", "MPI_Recv", "MPI_Wait")
    assert [len(drawn.named(name)) for name in names] == [0, 2, 3, 0]


def test_a_threads_life_is_traced(switches):
    archive = export(switches, "otf2")
    (created,) = [event.sequence_count for event in archive.of("ThreadCreate")]
    for kind in ("ThreadBegin", "ThreadEnd", "ThreadWait"):
        assert created in [event.sequence_count for event in archive.of(kind)]
