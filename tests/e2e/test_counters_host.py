"""Counters of a host: veth devices, and InfiniBand and RAPL in a constructed sysfs tree."""

import re
import shlex
import sys

import pytest

from support.hosts import hosts  # noqa: F401
from support.processes import ROOT, execute
from support.programs import PROGRAMS

PORT = "class/infiniband/mlx5_0/ports/1"
ZONE = "class/powercap/intel-rapl:0"
SENT = f"{PORT}/counters/port_xmit_data"
TREE = {
    f"{PORT}/state": "4: ACTIVE",
    SENT: 5_000_000_000,
    f"{PORT}/counters/port_rcv_data": 2**32 - 101,
    f"{PORT}/counters/port_xmit_packets": 900,
    f"{PORT}/counters/symbol_error": 65530,
    f"{PORT}/counters/link_downed": 3,
    f"{PORT}/counters/port_xmit_wait": "N/A (no PMA)",
    f"{PORT}/hw_counters/out_of_buffer": 10,
    f"{PORT}/hw_counters/lifespan": 10,
    "class/infiniband/mlx5_1/ports/1/state": "1: DOWN",
    "class/infiniband/mlx5_1/ports/1/counters/port_xmit_data": 0,
    f"{ZONE}/name": "package-0",
    f"{ZONE}/energy_uj": 9_000_000,
    f"{ZONE}/max_energy_range_uj": 9_999_999,
    f"{ZONE}:0/name": "dram",
    f"{ZONE}:0/energy_uj": 0,
    f"{ZONE}:0/max_energy_range_uj": 9_999_999,
}


@pytest.fixture(scope="module")
def on_tree(sonde, openmpi):
    """Runs two ranks in a fresh tree, whose files they change through `write` steps."""
    program = openmpi.build("counters/workload.c", "-I", ROOT / "src")

    def run(steps, *options, around=()):
        root = sonde.new_folder()
        for name, text in TREE.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(f"{text}\n")
        command = [*around, *openmpi.launch(2, program, *steps)]
        return sonde.run(command, *options, cwd=root, env={"SONDE_SYSFS": root})

    return run


@pytest.fixture(scope="module")
def fabric(on_tree):
    changes = {
        SENT: 5_000_000_250,
        f"{PORT}/counters/port_rcv_data": 2**32 - 1,
        f"{PORT}/counters/port_xmit_packets": 20,
        f"{PORT}/counters/symbol_error": 65535,
        f"{PORT}/hw_counters/out_of_buffer": 12,
        f"{ZONE}/energy_uj": 1_500_000,
        f"{ZONE}:0/energy_uj": 250_000,
    }
    steps = [f"0/write={name}={value}" for name, value in changes.items()]
    # The script is measured too, and must not take the ranks' counters for itself.
    script = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
    options = ("--enable", "nic", "--counters", "rapl")
    return on_tree([*steps, "threads", "barrier", "finalize"], *options, around=script)


def port(run, name):
    return run.row("counters", device="mlx5_0:1", name=name)


def test_data_comes_in_units_of_four_bytes_and_once_for_the_host(fabric):
    row = port(fabric, "port_xmit_data")
    assert (row["value"], row["unit"], row["scope"], row["saturated"]) == (1000, "B", "host", False)
    by_rank = fabric.row("counters", by="rank", name="port_xmit_data")
    assert (by_rank["rank"], by_rank["value"]) == (None, 1000)
    assert fabric.row("counters", "--ranks", "1", name="port_xmit_data")["value"] == 1000
    assert fabric.rows("counters", "--series", name="port_xmit_data")[-1]["value"] == 1000


def test_saturated_counters_are_lower_bounds(fabric):
    for name, value in (("port_rcv_data", 400), ("symbol_error", 5)):
        assert (port(fabric, name)["value"], port(fabric, name)["saturated"]) == (value, True)


def test_a_cleared_counter_does_not_fall_and_an_unreadable_one_is_null(fabric):
    assert port(fabric, "port_xmit_packets")["value"] == 0
    assert port(fabric, "port_xmit_wait")["value"] is None


def test_only_active_ports_and_real_counters_are_read(fabric):
    assert not fabric.rows("counters", device="mlx5_1:1")
    assert not fabric.rows("counters", name="lifespan")


def test_the_summary_has_the_errors_that_rose(fabric):
    summary = fabric.result.stderr
    assert re.search(r"symbol_error of mlx5_0:1 on \S+ rose by at least 5\n", summary)
    assert re.search(r"out_of_buffer of mlx5_0:1 on \S+ rose by 2\n", summary)
    assert "link_downed" not in summary


def test_energy_wraps_around(fabric):
    energy = {row["device"]: row["value"] for row in fabric.rows("counters", source="rapl")}
    assert energy == pytest.approx({"package-0": 2.5, "package-0/dram": 0.25})
    assert min(row["rate"] or 0 for row in fabric.rows("counters", "--series")) >= 0


def test_the_reading_thread_is_in_no_report(fabric):
    assert fabric.result.stdout.count("sonde-counters") == 2
    assert "poll_in_background" not in fabric.text("--view", "paths", "--format", "json")


@pytest.mark.parametrize("first", [0, 1])
def test_another_rank_counts_on_when_the_reader_is_gone(on_tree, first):
    last = 1 - first
    steps = [f"0/write={SENT}=5000000010", "barrier", "finalize", f"{first}/vanish"]
    run = on_tree(
        [*steps, "outlive", f"{last}/write={SENT}=5000000030"], "--counters", "nic:mlx5_0"
    )
    assert port(run, "port_xmit_data")["value"] == 120
    assert not list(run.directory.glob(".counters*"))


def test_a_host_counts_while_any_rank_records(on_tree):
    def send(words):
        return ["barrier", f"0/write={SENT}={5_000_000_000 + words}", "barrier"]

    steps = [*send(1), "control=1", *send(11), "control=0", *send(111)]
    steps += ["1/control=1", *send(1111), "control=0", "finalize"]
    run = on_tree(steps, "--counters", "nic:mlx5_0:1", "--pcontrol", "paused")
    assert port(run, "port_xmit_data")["value"] == 4 * (10 + 1000)


def test_the_reading_thread_takes_no_descriptor_and_outlives_no_program(sonde, build):
    options = ("--counters", "nic:lo", "--counter-interval", "1")
    run = sonde.run_unchanged([build("counters/descriptors.c")], *options, timeout=60)
    assert run.result.stdout == "0 surprises\nthe last thread ends\n"
    assert run.row("counters", name="tx_bytes")["value"] is not None


def test_a_host_without_rapl_warns_once(sonde, tmp_path):
    command = [sys.executable, "-c", "pass"]
    for options in ((), ("--quiet",)):
        run = sonde.run(command, "--counters", "rapl", *options, env={"SONDE_SYSFS": tmp_path})
        assert run.result.stderr.count("rapl is not measured: this machine has no RAPL") == 1
        assert run.row("counters", source="rapl")["value"] is None


VETH = """
PATH=$PATH:/usr/sbin:/sbin
echo 1 > /proc/sys/net/ipv6/conf/default/disable_ipv6
queues="numrxqueues 2 numtxqueues 2"
ip link add near $queues type veth peer name far $queues
ip link add unused type veth peer name unused2
for device in near far; do ethtool -K $device gro on tso off >&2; ip link set $device up; done
until [ "$(ip -o link | grep -c 'state UP')" = 2 ]; do sleep 0.1; done
"""


@pytest.fixture(scope="module")
def veth(sonde):
    unshare = ["unshare", "--map-root-user", "--net"]
    if execute([*unshare, "true"], status=None).returncode:
        pytest.skip("this machine does not allow network namespaces")
    folder = sonde.new_folder()
    program = [sys.executable, PROGRAMS / "counters/frames.py", "near", "far"]
    command = [sonde.path, "run", "-o", folder / "run", "--enable", "nic", *program]
    script = f"{VETH}\nexec {shlex.join(map(str, command))}"
    run = sonde.open(folder / "run")
    run.result = execute([*unshare, "sh", "-c", script])
    return run


def test_an_interface_has_the_known_traffic(veth):
    def value(device, name):
        return veth.row("counters", device=device, name=name)["value"]

    assert value("near", "tx_packets") == 207
    # Some kernels leave out the Ethernet header where the peer polls.
    assert value("near", "tx_bytes") in (200_700, 200_700 - 207 * 14)
    assert (value("far", "rx_packets"), value("far", "tx_packets")) == (207, 0)
    assert {row["device"] for row in veth.rows("counters", source="nic")} == {"near", "far"}
    assert re.search(r"rx_dropped of far on \S+ rose by 7\n", veth.result.stderr)


def test_queues_are_summed(veth):
    queues = re.findall(r"rx_queue_\d_xdp_packets: (\d+)", veth.result.stdout)
    assert len(queues) == 2 and "0" not in queues
    assert veth.row("counters", device="far", name="rx_queue_xdp_packets")["value"] == 207
    assert not veth.rows("counters", name="peer_ifindex")


def test_each_host_has_its_own_traffic(sonde, openmpi, hosts):  # noqa: F811
    mpi = openmpi  # Over TCP, MPICH 4 now and then hangs in MPI_Finalize by itself.
    program = mpi.build("counters/workload.c", "-I", ROOT / "src")
    command = hosts.launch(mpi, 2, program, "send=20000000", "barrier", "finalize")
    run = sonde.run(command, "--enable", "nic")
    east, west = hosts.names

    def value(host, name):
        return run.row("counters", by="host", host=host, device=hosts.device, name=name)["value"]

    # TCP adds headers, and may send a little twice.
    assert 20_000_000 < value(east, "tx_bytes") < 25_000_000
    assert 20_000_000 < value(west, "rx_bytes") < 25_000_000
    assert value(west, "tx_bytes") < 2_000_000
    total = run.row("counters", name="tx_bytes")
    assert total["value"] == value(east, "tx_bytes") + value(west, "tx_bytes")
    assert (total["per"], total["max"]) == ("host", value(east, "tx_bytes"))
    assert run.row("counters", "--ranks", "1", name="tx_bytes")["value"] == value(west, "tx_bytes")


def test_the_reading_thread_gives_way_to_a_new_namespace(sonde):
    program = "import ctypes; print(ctypes.CDLL(None).unshare(0x10000))"  # CLONE_THREAD
    run = sonde.run_unchanged([sys.executable, "-c", program], "--counters", "nic:lo")
    assert run.result.stdout == "0\n"
