"""Each program of examples/findings has one planted fault, which must come first.

The faults are set times or counts. Those that need only counts run on one rank, since two that
answer each other are at the mercy of the scheduler on a loaded machine.
"""

import re
import sys

import pytest

from support.hosts import hosts  # noqa: F401
from support.processes import ROOT
from support.programs import line_of
from support.ucx import OVER_LOOPBACK, OVER_SHARED_MEMORY

EXAMPLES = ROOT / "examples/findings"
TWO_THREADS = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
NO_YIELD = {"OMPI_MCA_mpi_yield_when_idle": "0"}


def source(name):
    return EXAMPLES / f"{name}.c"


@pytest.fixture(scope="module")
def on_ranks(sonde, openmpi):
    def run(name, ranks, *options, **keywords):
        return sonde.run(openmpi.launch(ranks, openmpi.build(source(name))), *options, **keywords)

    return run


@pytest.fixture(scope="module")
def alone(sonde, build):
    return lambda name, *flags, **keywords: sonde.run([build(source(name), *flags)], **keywords)


def first(run, rule, function=None, example=None, marker="the fault"):
    """The first finding, checked for its rule and place, and against the run's length."""
    rows = run.rows("findings")
    assert [row["rule"] for row in rows[:1]] == [rule], run.text()
    losses = [row["lost_s"] for row in rows]
    assert losses == sorted(losses, reverse=True)
    assert sum(losses) <= run.row("summary")["wall_s"]
    row = rows[0]
    assert row["evidence"] and row["advice"]
    if function:
        assert function in row["path"]
    if example:
        assert (row["file"], row["line"]) == (
            str(source(example)),
            line_of(source(example), marker),
        )
    summary = " ".join(run.result.stderr.split())
    assert re.search(rf" 1\. [\d.]+ m?s \(\d+%\) {re.escape(row['title'])}", summary)
    return row


def test_a_healthy_program_has_none(on_ranks):
    run = on_ranks("healthy", 2)
    assert run.rows("findings") == [], run.text()
    assert run.report("findings")["warnings"] == []
    assert run.text().splitlines()[-1].startswith("No findings")


@pytest.fixture(scope="module")
def uneven(on_ranks):
    return on_ranks("load_imbalance", 2)


def test_imbalance_names_the_uneven_code(uneven):
    row = first(uneven, "load_imbalance", "refine_mesh", "load_imbalance")
    assert row["title"] == "Load imbalance in refine_mesh"
    assert row["evidence"].startswith("Rank 0 ") and "MPI_Barrier" in row["evidence"]
    summary = uneven.row("summary")
    gap = summary["compute_rank_max_s"] - summary["compute_rank_mean_s"]
    assert row["lost_s"] == pytest.approx(gap, rel=0.01)


@pytest.mark.command
def test_the_text_says_where_why_and_what_to_try(uneven):
    text = uneven.text("--view", "findings")
    assert re.search(r"Where: load_imbalance.c:\d+ in main > refine_mesh\n +Why: ", text)
    assert "Try: Divide the work of refine_mesh" in text
    assert uneven.rows("findings", "--ranks", "1") == uneven.rows("findings")


def test_late_senders_from_the_profile(on_ranks):
    row = first(on_ranks("serialisation", 2), "serialisation", "MPI_Recv", "serialisation")
    assert row["title"].startswith("Late senders") and "--trace" in row["advice"]
    assert row["lost_s"] > 0.3  # The other rank's sweep lasts 0.4 s.


def test_a_trace_names_the_late_code(on_ranks):
    run = on_ranks("serialisation", 2, "--trace", "--sample-rate", "250")
    row = first(run, "serialisation")
    assert "MPI_Recv from await_edge" in row["evidence"] and "estimated" not in row["evidence"]
    # Where a rank had a core for under a third of its time, no sample places most of the cause.
    ranks = run.rows("functions", by="rank", name="sweep")
    if min(rank["self_s"] for rank in ranks) > 0.4 / 3:
        first(run, "serialisation", "sweep", "serialisation", "the late code")


def test_ranks_that_work_in_turn_do_not_lack_cores(on_ranks):
    first(on_ranks("serialisation", 4), "serialisation")


def test_tiny_messages(on_ranks):
    run = on_ranks("tiny_messages", 1, env=NO_YIELD)
    row = first(run, "tiny_messages", "exchange_edge", "tiny_messages")
    assert "2,000,000 messages of 8 B" in row["evidence"]


def test_busy_polling(on_ranks):
    row = first(on_ranks("busy_polling", 1, env=NO_YIELD), "busy_polling", "search", "busy_polling")
    assert "10,000,000 polls" in row["evidence"]


def test_a_slow_rank(on_ranks):
    run = on_ranks("slow_rank", 2)
    row = first(run, "slow_rank")
    assert "rank 1 on" in row["title"] and "off the CPU" in row["evidence"]
    assert row["lost_s"] > 0.6  # It sleeps for 0.8 s.
    assert not run.rows("findings", rule="load_imbalance")


def test_a_slow_host(sonde, openmpi, hosts):  # noqa: F811
    run = sonde.run(hosts.launch(openmpi, 4, openmpi.build(source("slow_rank")), "2"))
    assert first(run, "slow_rank")["title"].endswith(f"slow host, {hosts.names[1]}")


def test_oversubscription_hides_the_waits_that_it_causes(alone):
    run = alone("oversubscription", "-fopenmp", env=TWO_THREADS)
    row = first(run, "oversubscription")
    assert "4 threads take turns on 1 CPU" in row["title"]
    assert row["lost_s"] == pytest.approx(3 * 0.15, rel=0.2)
    assert not run.rows("findings", rule="openmp_barrier")


def test_serial_code(alone):
    run = alone("openmp_serial", "-fopenmp", env=TWO_THREADS)
    assert first(run, "openmp_serial", "assemble", "openmp_serial")["lost_s"] > 0.29


def test_waiting_at_a_barrier(alone):
    run = alone("openmp_barrier", "-fopenmp", env=TWO_THREADS)
    row = first(run, "openmp_barrier", "omp closing barrier", "openmp_barrier")
    assert "schedule(dynamic)" in row["advice"]


def test_lock_contention(alone):
    first(alone("lock_contention"), "lock_contention", "pthread_mutex_lock", "lock_contention")


def test_small_writes(alone):
    row = first(alone("small_io"), "small_io", "write_checkpoint", "small_io")
    assert "500,000 times" in row["evidence"] and "8 B each" in row["evidence"]
    assert row["evidence"].endswith("/checkpoint.dat")


def test_metadata(alone):
    row = first(alone("metadata_io"), "small_io", "must_stop", "metadata_io")
    assert row["title"] == "Metadata-heavy I/O in must_stop"


def test_tcp_within_a_host(on_ranks):
    run = on_ranks("wrong_transport", 2, "--enable", "ucx", env=OVER_LOOPBACK)
    first(run, "wrong_transport", "combine", "wrong_transport")


# Runs a command, and meanwhile counts errors in the file that it is given.
FAILING_PORT = """
import os, subprocess, sys, time
job, errors = subprocess.Popen(sys.argv[2:]), 0
with open(sys.argv[1], "r+") as file:
    while job.poll() is None:
        errors += 10
        os.pwrite(file.fileno(), b"%d\\n" % errors, 0)
        time.sleep(0.02)
sys.exit(job.returncode)
"""


def test_network_errors(sonde, openmpi, hosts):  # noqa: F811
    sysfs = sonde.new_folder()
    port = sysfs / "class/infiniband/mlx5_0/ports/1"
    (port / "counters").mkdir(parents=True)
    (port / "state").write_text("4: ACTIVE\n")
    (port / "counters/port_rcv_errors").write_text("0\n")
    job = hosts.launch(openmpi, 2, openmpi.build(source("wrong_transport")))
    command = [sys.executable, "-c", FAILING_PORT, port / "counters/port_rcv_errors", *job]
    run = sonde.run(command, "--enable", "nic", env={"SONDE_SYSFS": sysfs})
    assert "port_rcv_errors of mlx5_0:1" in first(run, "network_errors")["evidence"]


def test_an_idle_device(alone, tmp_path):
    pocl = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd", "POCL_CACHE_DIR": tmp_path}
    first(alone("idle_device", "-lOpenCL", env=pocl), "idle_device", "prepare_input", "idle_device")


def test_own_overhead(on_ranks):
    row = first(on_ranks("overhead", 1), "overhead", "MPI_Comm_rank", "overhead")
    assert "10,000,002 calls" in row["evidence"]


@pytest.mark.command
def test_waiting_for_a_dead_rank_is_no_finding(sonde, openmpi):
    command = openmpi.launch(2, openmpi.build("findings/hang.c"))
    report = sonde.run(command, status=None).report("findings")
    assert report["rows"] == []
    assert "the run is incomplete, so waiting and imbalance were not judged" in report["warnings"]


def test_large_messages_on_the_right_transport_are_only_costly(on_ranks):
    run = on_ranks("wrong_transport", 2, "--enable", "ucx", env=OVER_SHARED_MEMORY)
    assert not run.rows("findings", rule="wrong_transport")
    first(run, "communication", "combine", "wrong_transport")
