"""Waits in real programs with planted delays. The unit tests have the exact arithmetic."""

import pytest

pytestmark = pytest.mark.command

SLACK = 0.002  # Between the program's clock and sonde's, in seconds.
CASES = [
    ("late_sender", "late_sender", "MPI_Recv"),
    ("late_receiver", "late_receiver", "MPI_Ssend"),
    ("two_requests", "late_sender", "MPI_Waitall"),
    ("allreduce", "collective", "MPI_Allreduce"),
    ("ibarrier", "collective", "MPI_Wait"),
    ("bcast", "late_broadcast", "MPI_Bcast"),
    ("reduce", "early_reduce", "MPI_Reduce"),
    ("make_window", "rma_window", "MPI_Win_allocate"),
    ("fence", "rma_fence", "MPI_Win_fence"),
    ("late_complete", "late_complete", "MPI_Win_wait"),
]


@pytest.fixture(scope="module")
def delays(sonde, mpi):
    program = mpi.build("waits/delays.c", "-fno-optimize-sibling-calls")
    return sonde.run(mpi.launch(2, program), "--trace")


@pytest.fixture(scope="module")
def chain(sonde, mpi):
    return sonde.run(mpi.launch(3, mpi.build("waits/chain.c")), "--trace")


@pytest.fixture(scope="module")
def untraced_chain(sonde, openmpi):
    return sonde.run(openmpi.launch(3, openmpi.build("waits/chain.c")))


def time_in(run, view, case, name, **fields):
    rows = run.rows(view, by="rank", rank=1, name=name, **fields)
    return sum(row["time_s"] for row in rows if case in row["path"])


def after_the_delay(run, case):
    """No more than this of rank 1's call came after rank 0 had entered its own."""
    lines = (line.split() for line in run.result.stdout.splitlines())
    stamps = {rank: float(time) for name, rank, time in lines if name == case}
    return stamps["1"] - stamps["0"]


@pytest.mark.parametrize(("case", "pattern", "name"), CASES)
def test_a_wait_is_the_call_less_what_followed_the_delay(delays, case, pattern, name):
    call = time_in(delays, "paths", case, name)
    wait = time_in(delays, "waits", case, name, pattern=pattern)
    assert call > 0
    assert call - after_the_delay(delays, case) - SLACK <= wait <= call + SLACK


@pytest.mark.parametrize(("case", "name"), [("probe", "MPI_Probe"), ("polls", "MPI_Test")])
def test_a_wait_before_the_receive_is_for_the_sender(delays, case, name):
    rows = [row for row in delays.rows("waits", by="rank", rank=1) if case in row["path"]]
    assert {(row["pattern"], row["name"]) for row in rows} <= {("late_sender", name)}


def test_every_wait_is_charged_once(delays):
    waits = delays.report("waits")
    assert waits["warnings"] == []
    assert not any(row["estimated"] for row in waits["rows"])
    total = sum(row["time_s"] for row in waits["rows"])
    assert sum(row["time_s"] for row in delays.rows("waits", by="rank")) == pytest.approx(total)
    assert sum(row["time_s"] for row in delays.rows("causes")) == pytest.approx(total)


def test_the_critical_path_holds_the_delays(delays):
    on_path = sum(row["time_s"] for row in delays.rows("critical-path"))
    assert 12 * 0.04 <= on_path <= delays.row("summary")["wall_s"] + SLACK


def test_a_chain_is_charged_to_its_start(chain):
    wait = chain.row("waits", by="rank", rank=2, name="MPI_Sendrecv")
    assert wait["pattern"] == "late_sender"
    assert wait["time_s"] >= 0.1 - SLACK
    assert wait["path"] == ["main", "MPI_Sendrecv"]
    assert chain.row("causes", "--ranks", "2", by="rank", rank=0, name="grind")["time_s"] > 0


def test_the_critical_path_shows_imbalance(chain):
    row = chain.row("critical-path", name="grind")
    assert (row["path"], row["top_rank"]) == (["main", "grind"], 0)
    assert row["mean_s"] == pytest.approx(row["time_s"] / 3)
    assert row["imbalance_s"] == pytest.approx(row["time_s"] * 2 / 3)


def test_the_summary_splits_communication_efficiency(chain):
    row = chain.row("summary")
    product = row["serialisation_efficiency"] * row["transfer_efficiency"]
    assert product == pytest.approx(row["communication_efficiency"])
    for words in ("serialisation", "Longest waits", "late sender", "main > MPI_Sendrecv"):
        assert words in chain.result.stderr


@pytest.mark.parametrize("view", ["waits", "causes", "critical-path"])
def test_text_fits_the_page(chain, view):
    text = chain.text("--view", view, env={"COLUMNS": "80"})
    assert "main > " in text
    assert max(map(len, text.splitlines())) <= 80


def test_the_share_of_mpi_is_given_only_for_a_whole_trace(chain, sonde, mpi):
    share = "in MPI,"
    assert share in chain.text("--view", "waits")
    command = mpi.launch(2, mpi.build("waits/cut.c"))
    cut = sonde.run(command, "--trace", "--trace-limit", "1K").text("--view", "waits")
    assert "ends early" in cut and "late sender" in cut
    assert share not in cut


def test_without_a_trace_waits_are_estimated(untraced_chain):
    wait = untraced_chain.row("waits", by="rank", rank=2, name="MPI_Sendrecv")
    assert (wait["pattern"], wait["estimated"], wait["waits"]) == ("late_sender", True, None)
    assert wait["time_s"] >= 0.1 - SLACK
    assert "Estimated from the profile" in untraced_chain.text("--view", "waits")


def test_the_estimate_of_a_traced_run_is_on_request(chain):
    wait = chain.row("estimated-waits", by="rank", rank=2, name="MPI_Sendrecv")
    assert wait["estimated"]
    assert wait["time_s"] >= 0.1 - SLACK


def test_without_a_trace_there_is_no_critical_path(untraced_chain):
    report = untraced_chain.report("critical-path")
    assert report["rows"] == []
    assert "--trace" in report["warnings"][0]
    assert untraced_chain.row("summary")["transfer_efficiency"] is None


def test_a_thread_waits_at_an_openmp_barrier(sonde, build):
    run = sonde.run([build("waits/team.c", "-fopenmp")], "--trace")
    call = run.row("functions", by="thread", thread=0, name="omp barrier")["time_s"]
    wait = run.row("waits", pattern="openmp_barrier", name="omp barrier")["time_s"]
    assert wait >= call - float(run.result.stdout) - SLACK
    assert sum(row["time_s"] for row in run.rows("critical-path")) >= 0.05
