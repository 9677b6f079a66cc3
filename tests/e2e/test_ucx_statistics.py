"""A UCX that was built with statistics. `make test-all` builds one, and only it runs these."""

import os
import re
import socket

import pytest

from support import mpis, ucx
from support.hosts import hosts  # noqa: F401
from support.ucx import BYTES, MIB, OVER_SHARED_MEMORY, WORKER_MESSAGES, total

PREFIX = os.environ.get("SONDE_TEST_UCX_STATISTICS")
__test__ = bool(PREFIX)

SETTINGS = {**OVER_SHARED_MEMORY, "LD_LIBRARY_PATH": f"{PREFIX}/lib"}
ENABLE = ("--enable", "ucx")


@pytest.fixture(scope="module", params=["openmpi", "mpich"])
def mpi(request):
    """The MPIs that were built for the system's UCX."""
    return mpis.KNOWN[request.param]


def statistics(run):
    """The sums by class."""
    rows = run.rows("counters", source="ucx", transport=None, object=None)
    return {row["name"]: row["value"] for row in rows}


def assert_both_ways_agree(run):
    pairs = {f"uct_ep_{name}": name for name in (*BYTES, "am")}
    pairs.update({f"uct_iface_{name}": name for name in ("rx_am", "rx_am_bytes")})
    for rank in (0, 1):
        for theirs, ours in pairs.items():
            assert total(run, theirs, rank=rank) == total(run, ours, rank=rank), (rank, ours)
    assert total(run, *BYTES) > 10 * MIB


def test_both_ways_agree_over_shared_memory(sonde, mpi):
    run = sonde.run_unchanged(mpi.launch(2, mpi.build("ucx/load.c")), *ENABLE, env=SETTINGS)
    assert_both_ways_agree(run)
    assert statistics(run)["ucp_ep_tx_rndv"] == 10


def test_both_ways_agree_between_hosts(sonde, mpi, hosts):  # noqa: F811
    command = hosts.launch(mpi, 2, mpi.build("ucx/load.c"), ucx=True)
    assert_both_ways_agree(sonde.run(command, *ENABLE, env=SETTINGS))


def test_a_pause_is_left_out(sonde, mpich):
    command = mpich.launch(2, mpich.build("ucx/load.c"), "pause")
    run = sonde.run(command, *ENABLE, "--pcontrol", "recording", env=SETTINGS)
    assert_both_ways_agree(run)
    assert statistics(run)["ucp_ep_tx_rndv"] == 10


@pytest.mark.parametrize("manner", ["tidy", "untidy"])
def test_objects_come_and_go_while_they_are_read(sonde, manner):
    options = (*ENABLE, "--counter-interval", "1")
    run = sonde.run_unchanged(ucx.workers(manner), *options, env=SETTINGS)
    assert statistics(run)["ucp_ep_tx_eager"] == WORKER_MESSAGES
    assert statistics(run)["uct_ep_bytes_short"] == 16 * WORKER_MESSAGES


def test_objects_on_request(sonde):
    run = sonde.run(ucx.workers(), *ENABLE, "--ucx-objects", env=SETTINGS)
    rows = [row for row in run.rows("counters", name="uct_iface_rx_am") if row["object"]]
    assert all(re.match(r"ucp_worker-\w+/uct_iface", row["object"]) for row in rows)
    assert sum(row["value"] for row in rows) == WORKER_MESSAGES
    assert statistics(run)["uct_iface_rx_am"] == WORKER_MESSAGES


def test_the_users_file_has_the_same_counters(sonde, tmp_path):
    """Also where UCX would sum them itself, which its own function for that gets wrong."""
    report = tmp_path / "statistics"
    settings = {**SETTINGS, "UCX_STATS_DEST": f"file:{report}", "UCX_STATS_FORMAT": "agg"}
    ours = statistics(sonde.run(ucx.workers(), *ENABLE, env=settings))
    theirs = re.findall(r"^ +(\w+): (\d+)$", report.read_text(), re.MULTILINE)
    assert sorted(int(value) for _, value in theirs) == sorted(ours.values())
    assert len(theirs) > 30


def test_the_filter_and_the_limit(sonde):
    settings = {**SETTINGS, "UCX_STATS_FILTER": "bytes_*,rx_am"}
    run = sonde.run(ucx.workers(), *ENABLE, env=settings)
    assert set(statistics(run)) == {"uct_iface_rx_am", *(f"uct_ep_{name}" for name in BYTES)}
    run = sonde.run(ucx.workers(), *ENABLE, "--ucx-limit", "12", env=settings)
    assert set(statistics(run)) == {"uct_iface_rx_am", "uct_ep_bytes_short"}


@pytest.mark.parametrize("trigger", ["exit", "timer:1ms", ""])
def test_a_destination_over_udp(sonde, trigger):
    """Without sonde, UCX aborts at an endpoint's end under any trigger but `exit`."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(10)
        destination = "udp:{}:{}".format(*listener.getsockname())
        settings = {**SETTINGS, "UCX_STATS_DEST": destination, "UCX_STATS_TRIGGER": trigger}
        run = sonde.run(ucx.workers(), *ENABLE, env=settings)
        assert statistics(run)["ucp_ep_tx_eager"] == WORKER_MESSAGES
        if trigger:
            assert listener.recv(2048).startswith(b"UCSSTAT1")
