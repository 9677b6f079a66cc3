"""sonde top and the view hang, on programs that really hang."""

import contextlib
import fcntl
import json
import os
import pty
import re
import signal
import struct
import termios
import time
from types import SimpleNamespace

import pytest

from support.processes import TIME_LIMIT_S, started
from support.programs import line_of

WAYS = ("receives", "waits", "any", "polls", "skips", "leaves", "computes", "reduces")
VERDICTS = [*["deadlock"] * 6, *["probable_deadlock"] * 2, *["deadlock"] * 3, *[None] * 5]


def top(sonde, directory):
    return json.loads(sonde("top", directory, "--format", "json").stdout)["rows"]


def watch_until(sonde, directory, condition):
    deadline = time.monotonic() + TIME_LIMIT_S
    while not condition(rows := top(sonde, directory)):
        assert time.monotonic() < deadline, rows
        time.sleep(0.3)
    return rows


def having(verdicts):
    return lambda rows: [row["verdict"] for row in rows] == verdicts


@contextlib.contextmanager
def hanging(sonde, command, *options):
    """Gives the run's directory, and ends the ranks by SIGKILL."""
    directory = sonde.new_folder() / "run.sonde"
    words = [sonde.path, "run", "-o", directory, *options, "--", *command]
    # Ranks that yield a busy core use too little of it to be sampled soon.
    spinning = {"OMPI_MCA_mpi_yield_when_idle": 0, "I_MPI_THREAD_YIELD": 0, "I_MPI_WAIT_MODE": 0}
    with started(words, env=spinning) as job:
        assert job.stdout.readline() == "hanging\n"
        try:
            yield directory
        finally:
            for row in sonde.open(directory).rows("ranks", state="running"):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(row["pid"], signal.SIGKILL)
        job.communicate(timeout=TIME_LIMIT_S)


def first_frame(sonde, directory, height, width):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", height, width, 0, 0))
    with started([sonde.path, "top", directory], stdout=theirs, env={"TERM": "xterm"}):
        os.close(theirs)
        seen = b""
        while b"\033[J" not in seen:
            seen += os.read(ours, 4096)
    os.close(ours)
    return seen.decode().partition("\033[J")[0]


@pytest.fixture(scope="module")
def hung(sonde, mpi):
    with hanging(sonde, mpi.launch(16, mpi.build("hangs.c", "-O0"), *WAYS)) as directory:
        rows = watch_until(sonde, directory, having(VERDICTS))
        live = SimpleNamespace(rows=rows, files=sorted(os.listdir(directory)))
        live.text = sonde("top", directory, "--once", env={"COLUMNS": 200}).stdout
        live.frame = first_frame(sonde, directory, 20, 60)
        live.files_after = sorted(os.listdir(directory))
    return SimpleNamespace(live=live, killed=sonde.open(directory))


def test_each_ranks_call_and_peers_while_it_runs(hung):
    rows = hung.live.rows
    assert [row["inside"] for row in rows[:14]] == [
        *("MPI_Recv", "MPI_Recv", "MPI_Wait", "MPI_Waitall", "MPI_Waitany", "MPI_Probe"),
        *("MPI_Test", "MPI_Iprobe", "MPI_Barrier", "MPI_Sendrecv", "MPI_Ssend", "MPI_Finalize"),
        *("MPI_Wait", None),
    ]
    assert [row["waits_for"] for row in rows[:11]] == [str(rank ^ 1) for rank in range(11)]
    assert {row["state"] for row in rows} == {"running"}
    assert rows[0]["inside_s"] >= 1
    assert rows[0]["mpi_share"] > rows[13]["mpi_share"]
    assert rows[13]["path"][-2:] == ["computes", "compute"]


def test_the_diagnosis_is_the_same_after_sigkill(hung):
    assert hung.killed.row("summary")["hang"] == "deadlock"
    assert [row["verdict"] for row in hung.killed.rows("hang")] == VERDICTS
    for text in (hung.live.text, hung.killed.text("--view", "hang", env={"COLUMNS": 200})):
        assert "Deadlock: cycle rank 0 (MPI_Recv) -> rank 1 (MPI_Recv) -> rank 0" in text
        assert re.search(r"rank 10 waits in MPI_Ssend for rank 11, which \w+ in MPI_Finalize", text)
        assert re.search(r"rank 8 in MPI_Barrier: .*missing: rank 9", text)
        assert re.search(r"ranks 0-1: in MPI_Recv for .*hangs\.c", text)
    assert "Deadlock: cycle rank 0" in hung.killed.text()


@pytest.mark.parametrize(
    ("rank", "operation", "peer", "tag"),
    [
        *((0, "receive", 1, 7), (1, "receive", 0, 8), (2, "send", 3, 11), (3, "send", 2, 11)),
        *((4, "receive", 5, 12), (5, "receive", None, None), (6, "receive", 7, 13)),
        *((7, "receive", 6, 14), (8, "collective", None, None), (9, "receive", 8, 15)),
        *((10, "send", 11, 16), (12, "collective", None, None)),
    ],
)
def test_peer_tag_and_communicator(hung, rank, operation, peer, tag):
    row = hung.killed.row("hang", rank=rank)
    assert (row["operation"], row["peer"], row["tag"]) == (operation, peer, tag)
    assert row["waits_for"] == str(rank ^ 1)
    comm = hung.killed.row("communicators", id=row["comm"])
    assert comm["ranks"] == f"{rank & ~1}-{rank | 1}"
    assert comm["remote_size"] == (1 if rank in (4, 5) else None)


def test_the_call_site(hung):
    assert hung.killed.row("hang", rank=0)["line"] == line_of("hangs.c", "/* receives */")


def test_a_slow_collective_that_others_have_left_misses_nobody(hung):
    rows = {hung.killed.row("hang", rank=rank)["inside"]: rank for rank in (14, 15)}
    assert hung.killed.row("hang", rank=rows["MPI_Reduce"])["waits_for"] is None


def test_a_frame_fits_the_window(hung):
    assert hung.live.frame.startswith("\033[H")
    lines = re.sub(r"\033\[\d*[HKm]", "", hung.live.frame).split("\r\n")
    assert len(lines) <= 20
    assert max(map(len, lines)) < 60
    assert any("Deadlock" in line for line in lines)


def test_watching_leaves_no_file(hung):
    assert hung.live.files == hung.live.files_after
    assert "symbols" not in hung.live.files


def test_a_communicators_name_stays_text(hung):
    assert '=?[31m<"pair?' in hung.live.text
    assert "\033" not in hung.live.text
    assert hung.killed.row("hang", rank=0)["comm_name"] == '=\033[31m<"pair\ufffd'
    assert "\"'=?[31m" in hung.killed.text("--view", "hang", "--format", "csv")


def test_fortran(sonde, mpi):
    mpi.skip_unless_fortran(f08=True)
    with hanging(sonde, mpi.launch(2, mpi.build("hangs.f90", "-O0"))) as directory:
        watch_until(sonde, directory, having(["deadlock"] * 2))
    rows = sonde.open(directory).rows("hang")
    assert [(row["inside"], row["waits_for"], row["tag"], row["comm_name"]) for row in rows] == [
        ("MPI_Wait", "1", 21, "MPI_COMM_WORLD"),
        ("MPI_Barrier", "0", None, "MPI_COMM_WORLD"),
    ]


def test_a_peer_that_died(sonde, openmpi):
    command = openmpi.launch(2, "--enable-recovery", openmpi.build("hangs.c", "-O0"), "dies")
    with hanging(sonde, command) as directory:
        watch_until(sonde, directory, having(["peer_died", None]))
        assert "rank 0 waits in MPI_Recv for rank 1, which died" in sonde("top", directory).stdout


def test_without_samples_there_are_peers_but_no_verdict(sonde, mpich):
    command = mpich.launch(2, mpich.build("hangs.c", "-O0"), "receives")
    with hanging(sonde, command, "--disable", "sampling") as directory:
        watch_until(sonde, directory, lambda rows: [row["waits_for"] for row in rows] == ["1", "0"])
    assert "verdicts need samples" in sonde.open(directory).text("--view", "hang")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ((), 2, "no run directory"),
        (("a", "b"), 2, "'b' is a second"),
        (("a", "--interval", "nan"), 2, "--interval needs seconds"),
        (("a", "--format", "xml"), 2, "text, json or csv"),
        (("nowhere",), 1, "nowhere"),
    ],
)
def test_bad_arguments(sonde, words, status, message):
    assert message in sonde("top", *words, status=status).stderr
