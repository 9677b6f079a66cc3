"""OpenCL and the model of devices, on PoCL."""

import os
import re
import signal
from collections import Counter, defaultdict

import otf2
import pytest
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TrackEvent

from support import programs, timelines

# Of work.c: the count and the bytes of each piece of work.
WORK = {
    "add": (140, None),
    "churn": (5, None),
    "copy to device": (3, 4096 + 16 * 4 * 2 + 5 * 3 * 4),
    "copy to host": (1, 256),
    "copy on device": (1, 512),
    "fill": (1, 2048),
    "map": (3, 64 + 32),
    "unmap": (3, 32 + 16),
}
ALL_WORK = {**WORK, "copy at creation": (1, 8192)}  # This one is on no queue.
COUNTS = {name: count for name, (count, _) in WORK.items()}


@pytest.fixture(scope="module")
def pocl(tmp_path_factory):
    """A command's start that leaves PoCL as the only driver, with a kernel cache of its own."""
    icd = "/etc/OpenCL/vendors/pocl.icd"
    assert os.path.exists(icd), "PoCL is in the package lists"
    cache = tmp_path_factory.mktemp("pocl")
    return ["env", f"OCL_ICD_VENDORS={icd}", f"POCL_CACHE_DIR={cache}", "POCL_DEVICES=pthread"]


@pytest.fixture(scope="module")
def program(build):
    return build("opencl/work.c", "-O1", "-lOpenCL")


@pytest.fixture(scope="module")
def work(sonde, pocl, program):
    return sonde.run_unchanged([*pocl, program], "--trace")


@pytest.fixture(scope="module")
def ending(sonde, pocl, openmpi):
    binary = openmpi.build("opencl/endings.c", "-O1", "-lOpenCL")
    return lambda way, *options, **keywords: sonde.run([*pocl, binary, way], *options, **keywords)


def work_of(run):
    rows = [row for row in run.rows("kernels") if row["kind"] != "allocation"]
    return {row["name"]: (row["calls"], row["bytes"]) for row in rows}


def test_kernels_and_transfers(work):
    assert work_of(work) == ALL_WORK
    assert not work.report("kernels")["warnings"]
    add = work.row("kernels", name="add")
    assert (add["kind"], add["grid"], add["block"]) == ("kernel", "64x1x1", "8x1x1")
    assert (add["model"], add["untimed"]) == ("OpenCL", 0)
    assert 0 < add["min_s"] <= add["max_s"] < add["time_s"]
    directions = {row["name"]: row["direction"] for row in work.rows("kernels", kind="transfer")}
    assert directions["copy to device"] == directions["unmap"] == "to_device"
    assert directions["copy to host"] == directions["map"] == "to_host"


def test_time_is_that_of_the_programs_own_events(work):
    nanoseconds = int(re.search(r"churn_ns (\d+)", work.result.stderr)[1])
    assert work.row("kernels", name="churn")["time_s"] == pytest.approx(nanoseconds * 1e-9)


def test_allocations(work):
    fields = ("calls", "bytes", "space_peak_bytes", "time_s")
    rows = work.rows("kernels", kind="allocation")
    spaces = {row["space"]: tuple(row[field] for field in fields) for row in rows}
    assert spaces["shared virtual memory"] == (3, 3000, 1000, None)
    calls, size, peak, _ = spaces["buffers and images"]
    assert (calls, size) == (3, 4096 + 8192 + 256)
    assert peak in (4096 + 8192, size)  # The driver may destroy a buffer late.


def test_work_is_below_its_launch(work):
    paths = {tuple(row["path"]): row for row in work.rows("paths", name="add")}
    tail = ("launch", "clEnqueueNDRangeKernel", "add")
    assert {path: row["calls"] for path, row in paths.items()} == {
        ("main", "solve", *tail): 100,
        ("main", "hold_back", *tail): 40,
    }
    site = work.row("sites", name="copy to host")
    line = programs.line_of("opencl/work.c", "CL_TRUE, 0, 256")
    assert (site["caller"], site["line"], site["bytes_received"]) == ("solve", line, 256)
    assert "[device] churn" in work.text("--view", "paths", "--top", "1000")


def test_device_time_is_not_host_time(work):
    churn = work.row("functions", name="churn")
    assert (churn["kind"], churn["self_s"], churn["self_share"]) == ("device", None, None)
    path = ["main", "profile", "launch", "clEnqueueNDRangeKernel"]
    launch = work.row("paths", path=path)
    assert launch["calls"] == 5 and launch["time_s"] == launch["self_s"] > 0


def test_summary(work):
    summary = work.row("summary")
    times = defaultdict(float)
    for row in work.rows("kernels"):
        times[row["kind"]] += row["time_s"] or 0
    assert summary["device_kernel_s"] == pytest.approx(times["kernel"])
    assert summary["device_transfer_s"] == pytest.approx(times["transfer"])
    assert summary["device_transfer_bytes"] == 4284 + 256 + 512 + 96 + 48 + 8192
    churn = work.row("kernels", name="churn")["time_s"]
    assert churn < summary["device_busy_s"] <= sum(times.values()) * (1 + 1e-6)
    blocking = ["Finish", "WaitForEvents", "EnqueueReadBuffer", "EnqueueWriteBufferRect"]
    blocking += ["EnqueueMapBuffer", "EnqueueWriteImage"]
    waiting = sum(work.row("functions", name=f"cl{name}")["time_s"] for name in blocking)
    assert summary["device_wait_s"] == pytest.approx(waiting)
    assert "Device busy" in work.text() and "Host waiting for a device" in work.text()
    device = work.row("devices")
    assert (device["streams"], device["busy_s"]) == (4, summary["device_busy_s"])


def test_only_the_programs_calls_are_counted(work):
    calls = {row["name"]: row["calls"] for row in work.rows("functions", kind="device_api")}
    assert (calls["clFinish"], calls["clGetEventProfilingInfo"]) == (2, 11)
    assert (calls["clReleaseEvent"], calls["clCreateCommandQueue"]) == (7, 3)
    assert "clRetainEvent" not in calls


@pytest.mark.command
def test_perfetto(sonde, work):
    path = sonde.new_folder() / "trace"
    sonde("export", work.directory, "--to", "perfetto", "-o", path)
    tracks, names, launches, seen, ends = {}, {}, {}, Counter(), defaultdict(int)
    for packet in Trace.FromString(path.read_bytes()).packet:
        names.update({entry.iid: entry.name for entry in packet.interned_data.event_names})
        tracks[packet.track_descriptor.uuid] = packet.track_descriptor
        event = packet.track_event
        track = tracks.get(event.track_uuid)
        if event.type == TrackEvent.TYPE_INSTANT and names[event.name_iid] == "launch":
            launches[event.flow_ids[0]] = packet.timestamp
        elif event.type and track.name.startswith("queue"):
            assert tracks[track.parent_uuid].name.startswith("OpenCL device 0: ")
            assert packet.timestamp >= ends[track.uuid]
            ends[track.uuid] = packet.timestamp
            if event.type == TrackEvent.TYPE_SLICE_BEGIN:
                launches.pop(event.flow_ids[0])
                seen[names[event.name_iid]] += 1
    assert seen == COUNTS and not launches
    assert {tracks[track].name[:7] for track in ends} == {f"queue {n}" for n in range(4)}


@pytest.mark.command
def test_otf2(work):
    trace = timelines.export(work, "otf2")
    begun, launched, pieces, waited = {}, {}, [], None
    for location, event in trace.events:
        marks = {key.name: value for key, value in (event.attributes or {}).items()}
        if location.type == otf2.LocationType.ACCELERATOR_STREAM:
            assert location.group.creating_location_group.name == "Process 0"
            assert event.region.paradigm == otf2.Paradigm.OPENCL
            if isinstance(event, otf2.events.Enter):
                begun[location] = event.time, marks
            else:
                pieces.append((event.region.name, *begun.pop(location), event.time))
        elif isinstance(event, otf2.events.Enter):
            begun[location] = event.time
        elif "Launch" in marks:
            launched[marks["Launch"]] = event.region.name, begun[location]
        elif isinstance(event, otf2.events.Leave) and event.region.name == "clWaitForEvents":
            waited = event.time
    assert Counter(name for name, *_ in pieces) == COUNTS
    for name, start, marks, end in pieces:
        call, called = launched[marks["Launch"]]
        assert (call == "clEnqueueNDRangeKernel") == (name in ("add", "churn"))
        assert called <= start <= end
        assert name != "copy to host" or marks["Bytes"] == 256
        assert name != "churn" or end <= waited + 100_000


def test_opened_by_dlopen(sonde, pocl, build, work):
    late = sonde.run([*pocl, build("opencl/work.c", "-O1", "-DLATE")])
    assert work_of(late) == ALL_WORK and late.result.stdout == work.result.stdout


def test_disabled(sonde, pocl, program, work):
    run = sonde.run([*pocl, program], "--disable", "gpu")
    assert not run.rows("kernels") and run.row("summary")["device_busy_s"] is None
    assert run.result.stdout == work.result.stdout


def test_threads_share_a_queue(ending):
    rows = ending("threads").rows("kernels", by="thread", name="add")
    assert [row["calls"] for row in rows] == [500] * 4


def test_kernels_at_reused_addresses_keep_their_names(ending):
    assert work_of(ending("reuse")) == {"add": (40, None), "churn": (20, None)}


def test_work_counts_if_its_launch_did(ending):
    assert work_of(ending("steer", "--pcontrol", "paused")) == {"add": (5, None)}


def test_killed(ending):
    run = ending("kill", status=None)
    assert run.result.returncode in (-signal.SIGKILL, 128 + signal.SIGKILL)
    assert work_of(run) == {"add": (20, None)} and run.row("summary")["device_busy_s"] > 0


def test_exit_does_not_wait(ending):
    run = ending("exit")
    assert work_of(run) == {"add": (20, None)}
    assert "1 of the records of OpenCL work are missing" in run.text()


def test_backlog_is_bounded(ending):
    run = ending("flood")
    add = run.row("kernels", name="add")
    assert (add["calls"], add["untimed"]) == (66000, 66000 - 65536)
    assert "464 of the kernels and transfers were counted but not timed" in run.text()


def test_no_driver(sonde, program):
    run = sonde.run_unchanged(["env", f"OCL_ICD_VENDORS={sonde.new_folder()}", program])
    assert run.result.stdout == "no platform: -1001\n"
    assert "found no OpenCL driver" in run.text()


def test_absent_from_other_programs(sonde, build):
    assert sonde.run([build("opencl/absent.c")]).result.stdout == "not found\n"


def test_probes_of_hwloc_are_no_use_of_opencl(sonde, mpi, pocl):
    command = [*pocl, *mpi.launch(1, mpi.build("opencl/probed.c", "-O1"))]
    run = sonde.run(command, env={"HWLOC_COMPONENTS": None})
    assert not run.rows("functions", kind="device_api")
    assert run.row("summary")["device_wait_s"] is None
