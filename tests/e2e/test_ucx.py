"""UCX as the distributions build it: transports, endpoints, and the call paths behind them."""

import re

import pytest

from support import mpis, programs, ucx
from support.hosts import hosts  # noqa: F401
from support.ucx import BYTES, MIB, OVER_LOOPBACK, OVER_SHARED_MEMORY, total, warnings

# What ucx/load.c sends from rank 0 to the last rank.
SMALL, MEDIUM, LARGE = 100 * 8, 50 * 4096, 10 * MIB
HEADERS = 32 * 1024  # More than the headers, answers and handshakes of its 400 messages take.
ENABLE = ("--enable", "ucx")


@pytest.fixture(
    scope="module",
    params=[mpi for mpi in mpis.under_test() if mpi.name not in ("intel", "mpich5-abi")],
    ids=lambda mpi: mpi.name,
)
def mpi(request):
    """Each MPI that calls UCX directly."""
    return request.param


def load(mpi, *arguments):
    return mpi.launch(2, mpi.build("ucx/load.c"), *arguments)


@pytest.fixture(scope="module")
def shared(sonde, mpi):
    return sonde.run_unchanged(load(mpi), *ENABLE, env=OVER_SHARED_MEMORY)


def below(run, function, *names, rank):
    """The counters charged to the MPI calls within a function of the program."""
    rows = run.rows("counter-paths", by="rank", rank=rank, source="ucx")
    calls = [row for row in rows if (row["function"] or "").startswith("MPI_")]
    return sum(row["value"] for row in calls if row["name"] in names and function in row["path"])


def test_all_bytes_are_counted_once(shared):
    assert 0 <= total(shared, *BYTES) - (SMALL + MEDIUM + LARGE) < HEADERS
    assert total(shared, "am") == total(shared, "rx_am") >= 2 * 180
    assert {row["transport"] for row in shared.rows("counters", source="ucx")} <= {
        "sysv",
        "posix",
        "cma",
        "self",
    }


def test_messages_are_charged_to_their_calls(shared):
    """A tag of 8 bytes goes with each message, and is all there is of an answer."""
    assert below(shared, "small", "am", rank=0) == 100
    assert below(shared, "small", "bytes_short", rank=0) == SMALL + 100 * 8
    assert below(shared, "small", "bytes_short", rank=1) == 100 * 8
    assert below(shared, "small", "rx_am", rank=0) == 100
    assert below(shared, "medium", "bytes_bcopy", rank=0) == MEDIUM + 50 * 8
    senders = shared.rows("counter-paths", by="rank", rank=0, name="bytes_bcopy")
    assert {r["function"] for r in senders if r["value"] and "medium" in r["path"]} == {"MPI_Send"}


def test_the_paths_add_up_to_the_totals(shared):
    for name in (*BYTES, "am", "rx_am_bytes"):
        assert total(shared, name, view="counter-paths") == total(shared, name)


def test_exact_counts_have_no_note_on_samples(shared):
    text = shared.text("--view", "counter-paths")
    assert "bytes_short" in text and "~" not in text


def test_counters_have_a_series(shared):
    rows = shared.rows("counters", "--series", by="rank", rank=0, name="bytes_bcopy")
    assert len(rows) >= 2
    assert max(row["value"] for row in rows) == total(shared, "bytes_bcopy", rank=0)


def test_endpoints_have_their_peers_lanes_and_thresholds(shared):
    for rank in (0, 1):
        row = shared.row("endpoints", by="rank", rank=rank, reach="same host")
        assert (row["peers"], row["endpoints"]) == (str(1 - rank), 1)
        assert row["transport"] in ("sysv", "posix")
        assert re.search(rf"{row['transport']}/memory \([^)]*\bam\b", row["lanes"])
    row = shared.row("endpoints", by="rank", rank=0, reach="same host")
    assert 65536 in (row["rendezvous_bytes"], row["rendezvous_fast_bytes"])
    assert sum(row["endpoints"] for row in shared.rows("endpoints", reach="same host")) == 2


@pytest.mark.command
def test_the_summary_names_the_transports(shared):
    summary = shared.row("summary")
    assert re.fullmatch(r"1\.\d+\.\d+", summary["ucx_version"])
    assert "tcp" not in summary["ucx_transports"]
    assert re.search(r"Transports of UCX 1.*\n.*\n +\w+ +memory +[\d,]+ +10\.\d MiB", shared.text())
    assert "UCX" not in warnings(shared)


@pytest.mark.command
def test_tcp_within_a_host_is_warned_of(sonde, mpi):
    run = sonde.run(load(mpi), *ENABLE, env=OVER_LOOPBACK)
    assert "TCP between ranks of one host (ranks 0-1)" in warnings(run)
    assert "TCP between ranks of one host" in run.result.stderr
    assert run.row("summary")["ucx_transports"].split()[0] == "tcp/lo"


def test_tcp_between_hosts(sonde, mpi, hosts):  # noqa: F811
    command = hosts.launch(mpi, 2, mpi.build("ucx/load.c"), ucx=True)
    by_slot = {"PRTE_MCA_rmaps_default_mapping_policy": "slot"}  # Or Open MPI 5 fills one host.
    run = sonde.run(command, *ENABLE, env={**OVER_LOOPBACK, **by_slot})
    sent = total(run, *BYTES, rank=0, transport="tcp", device=hosts.device)
    assert 0 <= sent - (SMALL + MEDIUM + LARGE) < HEADERS
    row = run.row("endpoints", by="rank", rank=0, reach="other host")
    assert (row["peers"], row["transport"], row["device"]) == ("1", "tcp", hosts.device)
    assert "UCX" not in warnings(run)


def test_threads_count_their_own_messages(sonde, mpi):
    run = sonde.run_unchanged(load(mpi, "threads"), *ENABLE, env=OVER_SHARED_MEMORY)
    assert below(run, "threaded", "bytes_bcopy", rank=0) == 4 * 5 * (4096 + 8)
    assert total(run, "am") == total(run, "rx_am")


def test_a_pause_is_left_out(sonde, mpich):
    options = (*ENABLE, "--pcontrol", "recording")
    run = sonde.run(load(mpich, "pause"), *options, env=OVER_SHARED_MEMORY)
    assert 0 <= total(run, *BYTES) - (SMALL + MEDIUM + LARGE) < HEADERS


def test_a_killed_run_keeps_its_counts_and_lanes(sonde, mpich):
    run = sonde.run(load(mpich, "die"), *ENABLE, env=OVER_SHARED_MEMORY, status=None)
    assert not run.row("summary")["complete"]
    assert total(run, *BYTES) >= SMALL + MEDIUM + LARGE
    assert run.row("endpoints", by="rank", rank=0, reach="same host")["lanes"]


def test_the_plugins_settings_enable_and_limit(sonde, mpich):
    settings = {
        "SCOREP_METRIC_PLUGINS": "scorep_plugin_ucx",
        "SCOREP_METRIC_SCOREP_PLUGIN_UCX": "UCX@2",
    }
    run = sonde.run(load(mpich), env={**OVER_SHARED_MEMORY, **settings})
    assert {row["name"] for row in run.rows("counters", source="ucx")} == set(BYTES[:2])
    assert "KiB" not in run.text().partition("Transports of UCX")[2].partition("\n\n")[0]


@pytest.mark.command
def test_a_program_without_ucx_is_told_so(sonde, openmpi):
    run = sonde.run(load(openmpi), *ENABLE, env={"OMPI_MCA_osc": "^ucx"})
    assert "did not use UCX" in warnings(run)
    assert "did not use UCX" in warnings(run, "endpoints")
    assert run.row("summary")["ucx_transports"] is None
    assert not run.rows("counters", source="ucx")


def test_nothing_is_recorded_unless_asked_for(sonde):
    run = sonde.run_unchanged(ucx.workers(), env=OVER_SHARED_MEMORY)
    assert not run.rows("counters", source="ucx")
    assert not run.rows("endpoints")
    assert "UCX" not in run.text()


def test_workers_on_threads_without_mpi(sonde):
    run = sonde.run_unchanged(ucx.workers(), *ENABLE, env=OVER_SHARED_MEMORY)
    assert total(run, "am", transport="self") == total(run, "rx_am") == ucx.WORKER_MESSAGES
    assert total(run, *BYTES) == total(run, "rx_am_bytes") == 16 * ucx.WORKER_MESSAGES
    threads = run.rows("counters", by="thread", name="am")
    assert [row["value"] for row in threads] == [ucx.WORKER_MESSAGES // 4] * 4
    assert run.row("endpoints", reach="self")["endpoints"] == 4 * 50


def test_endpoints_that_fail_or_use_socket_addresses(sonde, mpi):
    """The program uses no MPI, but gets the MPI's own UCX."""
    program = mpi.build("ucx/sockets.c", "-lucp", "-lucs")
    settings = {**OVER_LOOPBACK, "UCX_TLS": "tcp", "UCX_LOG_LEVEL": "fatal"}
    run = sonde.run_unchanged([program], *ENABLE, env=settings)
    assert run.result.stdout == "hello\n"
    assert run.row("endpoints", reach=None, lanes=None)["endpoints"] == 4
    assert run.row("endpoints", reach="self", transport="tcp")["endpoints"] == 1


def imitation(minor):
    """A plugin with a UCX of its own, whose symbols are versioned and bound within it."""
    script = programs.PROGRAMS / "ucx/imitation.map"
    shared = ("-shared", "-fPIC", "-w")
    binding = (f"-Wl,--version-script={script}", "-Wl,-Bsymbolic")
    library = programs.build("ucx/imitation.c", *shared, *binding, f"-DMINOR={minor}")
    return programs.build("ucx/operations.c", *shared, library)


@pytest.fixture(scope="module")
def imitations(sonde, build):
    plugins = [word for minor in (12, 22, 99) for word in (imitation(minor), f"card{minor}")]
    return sonde.run_unchanged([build("ucx/host.c", "-ldl"), *plugins], *ENABLE)


@pytest.mark.parametrize("minor", [12, 22])
def test_every_operation_of_each_copy_of_ucx(imitations, minor):
    """A copy packs as many bytes as its minor version says."""
    rows = imitations.rows("counters", transport="imitation", device=f"card{minor}")
    assert {row["name"]: row["value"] for row in rows} == {
        "am": 4,
        "put": 3,
        "get": 3,
        "tag": 3,
        "atomic": 6,
        "bytes_short": (8 + 1) + 3000 + 20 + 300 + 40,
        "bytes_bcopy": 3 * minor + 600,
        "bytes_zcopy": (7 + 4000) + 4000 + 3000 + 1000,
        "rx_am": 1,
        "rx_am_bytes": 5,
    }


def test_an_unknown_ucx_is_left_alone(imitations):
    assert not imitations.rows("counters", device="card99")
    assert "UCX was not measured: the program uses UCX 1.99.0" in warnings(imitations)
