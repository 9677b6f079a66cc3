"""Programs for AArch64 under qemu-user, with the cross-compiled libsonde.so preloaded and this
machine's command reading the run. `make test-aarch64` runs this."""

import os
from pathlib import Path

import pytest

from support import installs
from support.processes import ROOT, execute
from support.programs import PROGRAMS

LIBRARY = installs.BUILD / "aarch64/lib/libsonde.so"
LIBRARIES = Path(os.environ["SONDE_AARCH64_ROOT"])
COMPILE = ("aarch64-linux-gnu-gcc", "-O2", "-g", f"-I{ROOT}/include")


def emulated(program, *companions):
    """The emulator must not get the libsonde.so of this machine, which would measure it."""
    preload = ":".join(map(str, [LIBRARY, *companions]))
    emulator = [ROOT / "tools/run-aarch64", LIBRARIES, "-E", f"LD_PRELOAD={preload}"]
    return ["env", "-u", "LD_PRELOAD", *emulator, program]


@pytest.fixture(scope="module", params=[(), ("--trace",)], ids=["profiled", "traced"])
def options(request):
    return request.param


@pytest.fixture(scope="module")
def tour(sonde, options):
    program = sonde.new_folder() / "tour"
    sonde("cc", *COMPILE, "-fopenmp", PROGRAMS / "install/tour.c", "-o", program)
    command = emulated(program, LIBRARY.parent / "sonde/libsonde-memory.so")
    return sonde.run(command, *options, "--enable", "memory,fpe", "--wrap", "libc.so*:getpid")


def test_functions_regions_files_threads_and_memory(tour):
    installs.check_tour(tour)


def test_openmp(tour):
    assert tour.row("functions", name="omp closing barrier")["calls"] == 2


def test_what_needs_x86_says_so(tour):
    warnings = " ".join(tour.report("summary")["warnings"])
    assert "traps them only on x86-64" in warnings
    assert "--wrap measured nothing" in warnings


def test_samples_of_a_plain_program(sonde, tmp_path):
    execute([*COMPILE, PROGRAMS / "install/tour.c", "-o", tmp_path / "tour"])
    run = sonde.run(emulated(tmp_path / "tour"))
    assert run.result.stdout == installs.TOUR_OUTPUT
    assert run.row("functions", name="burn")["self_s"] > 0
    assert run.row("paths", path=["main", "save", "write"])["calls"] == 3


def test_mpi(sonde, mpich, options, tmp_path):
    headers = execute(["pkg-config", "--cflags-only-I", "mpich"]).stdout.split()
    library = [
        LIBRARIES / "usr/lib/aarch64-linux-gnu/libmpich.so.12",
        "-Wl,--allow-shlib-undefined",
    ]
    execute([*COMPILE, *headers, PROGRAMS / "install/pair.c", *library, "-o", tmp_path / "pair"])
    installs.check_pair(sonde.run(mpich.launch(2, *emulated(tmp_path / "pair")), *options))
