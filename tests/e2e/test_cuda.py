"""CUDA, NCCL and NVTX without a device: the real NVTX, and stand-ins for the other libraries."""

import shutil
from pathlib import Path

import pytest

from support.accelerators import (
    CUDA,
    NVCC,
    calls,
    check_known,
    compile_known,
    cuda_major,
    paths,
    warnings,
    warns,
    work,
)
from support.processes import execute

pytestmark = pytest.mark.skipif(not NVCC.exists(), reason="needs the CUDA toolkit; set CUDA_HOME")

FLAGS = ("-O1", f"-isystem{CUDA}/include", f"-isystem{CUDA}/extras/CUPTI/include")
LIBRARY = ("-shared", "-fPIC", "-fno-optimize-sibling-calls", "-w")


@pytest.fixture(scope="module")
def driver(build):
    return build("cuda/driver.c", *FLAGS, *LIBRARY, name="libcuda.so.1")


@pytest.fixture(scope="module")
def cupti(build, driver):
    name = f"libcupti.so.{cuda_major()}"
    return build("cuda/cupti.c", *FLAGS, *LIBRARY, driver, f"-Wl,-soname,{name}", name=name)


@pytest.fixture(scope="module")
def stand_ins(cupti):
    return {"LD_LIBRARY_PATH": cupti.parent}


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    return compile_known(tmp_path_factory.mktemp("known"))


@pytest.fixture(scope="module")
def known_on_stand_in(known, driver):
    execute(["g++", "known.o", driver, "-o", "on_stand_in"], cwd=known.parent)
    return known.with_name("on_stand_in")


@pytest.fixture(scope="module")
def launches(build, driver):
    return build("cuda/launches.c", *FLAGS, driver)


@pytest.fixture(scope="module")
def other_tool(build):
    return build("accelerators/other_tool.c", *LIBRARY)


@pytest.mark.parametrize("options", [(), ("--trace",)])
def test_known_kernels_and_copies(sonde, known_on_stand_in, stand_ins, options):
    run = sonde.run_unchanged([known_on_stand_in], *options, env=stand_ins)
    check_known(run)
    row = run.row("kernels", name="add_one")
    assert (row["time_s"], row["device"]) == (pytest.approx(200e-6), "Stand-in")
    assert not [name for name in calls(run, "device_api") if not name.startswith("cuda")]


@pytest.mark.skipif(Path("/proc/driver/nvidia").exists(), reason="this machine has a CUDA driver")
def test_real_runtime_without_a_driver(sonde, known):
    run = sonde.run_unchanged([known], status=3)
    assert warns(run, "CUDA was not measured: there is no driver")
    assert warnings(sonde.run([known], "--disable", "gpu", status=3)) == []


def test_real_cupti_that_cannot_start(sonde, launches):
    run = sonde.run([launches, "5"], env={"LD_LIBRARY_PATH": None})
    assert run.result.stdout.split()[1] == "alone"
    assert warns(run, "CUDA was not measured: CUPTI failed to start")
    has_device = Path("/proc/driver/nvidia").exists() or Path("/dev/dxg").exists()
    assert warns(run, "there is no device") != has_device


@pytest.mark.parametrize(
    ("fault", "warning"),
    [("taken", "another tool has taken CUPTI"), ("no device", "the driver reported no device")],
)
def test_faults(sonde, known_on_stand_in, stand_ins, fault, warning):
    run = sonde.run_unchanged([known_on_stand_in], env={**stand_ins, "STAND_IN": fault})
    assert warns(run, warning)


def test_device_that_is_described_late(sonde, launches, stand_ins):
    run = sonde.run([launches, "2000"], env={**stand_ins, "STAND_IN": "late device"})
    assert run.row("devices")["device"] == "Stand-in"


@pytest.mark.parametrize("way", ["return", "exit"])
def test_wait_inside_a_fence(sonde, build, driver, stand_ins, way):
    program = build("cuda/fenced.c", *FLAGS, driver)
    run = sonde.run([program, way], env=stand_ins)
    fence = run.row("functions", name="fence all")["time_s"]
    assert run.row("summary")["device_wait_s"] == pytest.approx(fence)
    assert warns(run, "exited from inside a call") == (way == "exit")


def test_adapter_named_by_hand(sonde, launches, stand_ins):
    adapter = Path(sonde.library).parent / "sonde/cuda.so"
    run = sonde.run([launches, "5"], env={**stand_ins, "CUDA_INJECTION64_PATH": adapter})
    assert (work(run)["unregistered"][0], warnings(run)) == (5, [])


def test_launcher_that_starts_the_driver_is_left_alone(sonde, launches, stand_ins, tmp_path):
    launcher = shutil.copy(launches, tmp_path / "hydra_pmi_proxy")
    run = sonde.run(["sh", "-c", f"{launcher} 300000 && exec {launches} 5"], env=stand_ins)
    assert work(run)["unregistered"][0] == 5


def test_program_with_its_own_cupti_keeps_it(sonde, build, driver, cupti, stand_ins):
    program = build("cuda/launches.c", *FLAGS, driver, "-Wl,--no-as-needed", cupti)
    assert warns(sonde.run([program, "5"], env=stand_ins), "has loaded CUPTI, and keeps it")


def test_users_tools_come_first(sonde, build, known_on_stand_in, other_tool):
    nvtx = build("cuda/nvtx.c", *FLAGS)
    for model, program in ("CUDA", known_on_stand_in), ("NVTX", nvtx):
        variable = f"{model}_INJECTION64_PATH"
        run = sonde.run_unchanged([program], env={variable: other_tool})
        assert "the other tool ran" in run.result.stdout
        assert warnings(run) == [f"{model} was not measured: {variable} names another tool"]


def test_a_million_launches_take_bounded_memory(sonde, launches, stand_ins):
    runs = [sonde.run([launches, str(count)], env=stand_ins) for count in (300_000, 1_000_000)]
    fewer, more = (int(run.result.stdout.split()[0]) for run in runs)
    assert more - fewer < 2048
    assert paths(runs[1])["main > cudaLaunchKernel > unregistered"] == 1_000_000


def test_dropped_records_are_counted(sonde, launches, stand_ins):
    run = sonde.run([launches, "270000"], env={**stand_ins, "STAND_IN": "hoard"})
    kept = 256 * 1024 - 1  # buffers, times their records, less the device's
    assert work(run)["unregistered"][0] == kept
    assert warnings(run, "kernels")[0].startswith(f"{270_000 - kept} of the records of CUDA")
    assert warnings(run, "paths") == warnings(run, "functions") == warnings(run, "kernels")


def test_peak_with_buffers_out_of_order(sonde, build, driver, stand_ins):
    program = build("cuda/allocations.c", *FLAGS, driver)
    run = sonde.run([program], env={**stand_ins, "STAND_IN": "reverse"})
    row = run.row("kernels", name="allocation")
    assert (row["calls"], row["bytes"], row["space_peak_bytes"]) == (3, 3000, 1000)


def test_brief_processes_are_kept(sonde, build, launches, stand_ins):
    nvtx = build("cuda/nvtx.c", *FLAGS)
    run = sonde.run(["sh", "-c", f"{launches} 2; {launches} 3; {nvtx}; true"], env=stand_ins)
    assert (work(run)["unregistered"][0], calls(run, "region")["outer"]) == (5, 1)


def test_a_kill_keeps_what_was_flushed(sonde, launches, cupti, stand_ins):
    run = sonde.run([launches, "7", cupti], env=stand_ins, status=None)
    assert work(run)["unregistered"][0] == 7
    assert "2 threads" not in run.text()  # The one that flushed is sonde's.
    assert {row["thread"] for row in run.rows("functions", by="thread")} == {0}


def test_missing_adapter(sonde, launches, tmp_path):
    library = shutil.copy(sonde.library, tmp_path)
    run = sonde.run([launches, "1"], env={"SONDE_LIBRARY": library})
    assert warns(run, "CUDA was not measured: sonde's adapter is missing")


def test_mpi_on_device_buffers(sonde, mpich, driver, stand_ins):
    program = mpich.build("cuda/buffers.c", *FLAGS, driver)
    run = sonde.run_unchanged(mpich.launch(1, program), env=stand_ins)
    assert {(row["name"], row["memory"]): row["calls"] for row in run.rows("sizes")} == {
        ("MPI_Allreduce", "host"): 4,
        ("MPI_Allreduce", "device"): 3,
        ("MPI_Send", "device"): 1,
        ("MPI_Irecv", "device"): 1,
        ("MPI_Ssend", "host"): 1,
    }
    assert [name for name in calls(run, "device_api") if name.startswith("cu")] == ["cudaMalloc"]


@pytest.mark.skipif(not (CUDA / "include/nccl.h").exists(), reason="needs NCCL's header")
def test_nccl(sonde, build):
    library = build("cuda/nccl.c", *FLAGS, *LIBRARY, "-DLIBRARY", name="libnccl.so.2")
    run = sonde.run_unchanged([build("cuda/nccl.c", *FLAGS, library)])
    rows = run.rows("functions", kind="device_api")
    assert {r["name"]: (r["calls"], r["bytes_sent"], r["bytes_received"]) for r in rows} == {
        "ncclAllReduce": (1, 400, 400),
        "ncclAllGather": (1, 80, 320),
        "ncclReduceScatter": (1, 80, 20),
        "ncclReduce": (3, 120, 40),
        "ncclBroadcast": (3, 7, 14),
        "ncclBcast": (1, 9, None),
        "ncclRecv": (1, None, 12),
        "ncclSend": (2, 24, None),
    }


def test_nvtx(sonde, build):
    run = sonde.run_unchanged([build("cuda/nvtx.c", *FLAGS)])
    expected = {"outer": 1, "größe€": 3, "solver:registered": 1, "first": 1, "second": 1}
    assert calls(run, "region") == expected
    assert paths(run)["main > outer > größe€"] == 3
    assert paths(run)["main > first > second"] == 1
    assert warnings(run) == []


def test_nvtx_range_that_ends_on_another_thread(sonde, build):
    run = sonde.run_unchanged([build("cuda/nvtx.c", *FLAGS), "handed"])
    assert (paths(run)["main > handed"], paths(run)["main > after"]) == (1, 1)
    assert warns(run, "ended on another thread")
