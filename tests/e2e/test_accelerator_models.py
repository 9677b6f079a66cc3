"""Kokkos, OpenACC, OpenMP's targets, HIP and ROCTx, on the CPU or against stand-ins."""

import os
import shlex

import pytest

from support.accelerators import calls, paths, warnings, warns, work
from support.processes import execute

LIBRARY = ("-O1", "-shared", "-fPIC", "-w")
OFFLOAD = ("-O1", "-fopenmp", f"-fopenmp-targets={os.uname().machine}-pc-linux-gnu")


@pytest.fixture(scope="module")
def other_tool(build):
    return build("accelerators/other_tool.c", *LIBRARY)


@pytest.fixture(scope="module")
def kokkos(build):
    flags = ("-O0", "-g1", "-I/usr/include/trilinos", "-ltrilinos_kokkoscore")
    return build("accelerators/kokkos.cpp", *flags)


def test_kokkos(sonde, kokkos):
    run = sonde.run_unchanged([kokkos])
    tree = paths(run)
    assert tree["main > solve > steps > parallel_for increment"] == 10
    assert tree["main > solve > sums > parallel_reduce total"] == 2
    assert tree["main > solve > sums > parallel_scan prefix"] == 2
    assert tree["main > solve > fence halo"] == 2
    assert tree["main > solve > deep_copy y <- x"] == 2
    assert tree["main > solve > sums"] == 2
    done = work(run)
    _, scratch = done.pop("Kokkos::Serial::scratch_mem")
    assert done == {"x": (2, 16000), "y": (2, 16000), "copy on host": (2, 16000)}
    row = run.row("kernels", name="x")
    assert (row["space"], row["space_peak_bytes"]) == ("Host", 16000 + scratch)
    assert warnings(run) == []


def test_users_kokkos_tool_comes_first(sonde, kokkos, other_tool):
    for run in (
        sonde.run_unchanged([kokkos], env={"KOKKOS_PROFILE_LIBRARY": other_tool}),
        sonde.run_unchanged([kokkos, f"--kokkos-tools-library={other_tool}"]),
    ):
        assert "the other tool ran" in run.result.stdout
        assert warns(run, "Kokkos was not measured")


def test_newer_kokkos_gets_only_the_newer_variable(sonde, build):
    asker = build("accelerators/asker.c")
    assert sonde.run([asker]).result.stdout == "none\n/kokkos.so\n"
    sonde.run_unchanged([asker], "--disable", "gpu")
    for variable in "KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY":
        run = sonde.run_unchanged([asker], env={variable: "/their.so"})
        assert warnings(run) == [f"Kokkos was not measured: {variable} names another tool"]


def test_openacc_on_the_host_beside_the_users_tool(sonde, build, other_tool):
    program = build("accelerators/openacc.c", "-fopenacc", "-foffload=disable")
    for tool in None, other_tool:
        run = sonde.run_unchanged([program], env={"ACC_PROFLIB": tool})
        assert ("the other tool ran" in run.result.stdout) == bool(tool)
        assert paths(run)["main > acc compute"] == 4
        assert calls(run, "device_api")["acc enter data"] == 1
        assert work(run) == {"acc compute on the host": (4, None)}
        assert warnings(run) == []


def test_openacc_with_a_device(sonde, build):
    run = sonde.run_unchanged([build("accelerators/openacc_runtime.c")])
    assert work(run) == {
        "main_7_gpu": (1, None),
        "a": (1, 800),
        "copy to device": (1, 800),
        "copy to host": (1, 80),
    }
    row = run.row("kernels", name="main_7_gpu")
    assert (row["grid"], row["block"], row["time_s"]) == ("8x1x1", "32x2x1", None)
    assert calls(run, "device_api") == {"acc compute": 1, "acc wait": 1}


def check_targets(run):
    assert work(run) == {
        "omp target region": (3, None),
        "allocation": (6, 2640),
        "copy to device": (3, 2400),
        "copy to host": (3, 240),
    }
    assert run.row("kernels", name="allocation")["space_peak_bytes"] == 880
    assert run.row("kernels", name="omp target region")["untimed"] == 0
    assert calls(run, "device_api") == {"omp target": 3}
    assert warnings(run) == []


def test_openmp_targets_of_a_stand_in(sonde, build):
    check_targets(sonde.run([build("accelerators/target_runtime.c", "-O1")]))


def test_openmp_targets_of_llvm(sonde, build):
    """LLVM reports them from release 17; SONDE_TEST_CLANG chooses another than the system's."""
    clang = shlex.split(os.environ.get("SONDE_TEST_CLANG", "clang"))
    run = sonde.run_unchanged([build("accelerators/target.c", *OFFLOAD, compilers={"c": clang})])
    if int(execute([*clang, "-dumpversion"]).stdout.split(".")[0]) >= 17:
        check_targets(run)
    else:
        assert warns(run, "OpenMP target regions were not measured")


def test_hip_and_roctx(sonde, build):
    runtime = build("accelerators/hip_runtime.c", *LIBRARY, name="libamdhip64.so.5")
    run = sonde.run_unchanged([build("accelerators/hip.c", "-O1", runtime)])
    assert work(run) == {
        "axpy(float*)": (2, None),
        "allocation": (2, 8192),
        "fill": (2, 1024),
        "copy to device": (2, 8192),
        "copy to host": (2, 600),
    }
    assert run.row("kernels", name="allocation")["space_peak_bytes"] == 4096
    assert run.row("kernels", kind="kernel")["grid"] == "4x2x1"
    assert paths(run)["main > whole > step > hipMemcpy > copy to device"] == 2
    assert calls(run, "region") == {"step": 2, "whole": 1}
    assert calls(run, "device_api")["hipMemcpy"] == 3


def test_hip_address_that_is_reused_at_once(sonde, build):
    runtime = build("accelerators/hip_runtime.c", *LIBRARY, name="libamdhip64.so.5")
    run = sonde.run([build("accelerators/hip_reuse.c", "-O1", runtime)])
    assert run.row("kernels", name="allocation")["space_peak_bytes"] == 2000


def test_real_hip_runtime(sonde, build):
    run = sonde.run_unchanged([build("accelerators/hip.c", "-DPROBE", "-lamdhip64")])
    assert calls(run, "device_api") == {"hipGetDeviceCount": 1, "hipMalloc": 1}
    assert warns(run, "HIP found no device") == (run.result.stdout.split()[0] != "0")


def test_other_programs_load_nothing_and_find_nothing(sonde, build):
    program = build("accelerators/probe.c", "-Wl,--no-as-needed", "-lgomp")
    assert warnings(sonde.run_unchanged([program])) == []
