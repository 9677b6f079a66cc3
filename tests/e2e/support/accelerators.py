"""What the tests of accelerators' programming models share."""

import os
import re
from pathlib import Path

from support.processes import execute
from support.programs import PROGRAMS

CUDA = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
NVCC = CUDA / "bin/nvcc"


def cuda_major():
    version = re.search(r"#define CUDA_VERSION (\d+)", (CUDA / "include/cuda.h").read_text())
    return int(version[1]) // 1000


def nvcc(*words, cwd):
    execute([NVCC, "-O1", "-g", *words], cwd=cwd)


def compile_known(folder):
    """Leaves known.o, and the program `known` with the runtime linked in, in the folder."""
    nvcc("-c", PROGRAMS / "cuda/known.cu", cwd=folder)
    nvcc("known.o", "-o", "known", cwd=folder)
    return folder / "known"


def warnings(run, view="functions"):
    return run.report(view)["warnings"]


def warns(run, text):
    return any(text in warning for warning in warnings(run))


def calls(run, kind):
    return {row["name"]: row["calls"] for row in run.rows("functions", kind=kind)}


def work(run):
    """The count and bytes of each row of the view kernels."""
    return {row["name"]: (row["calls"], row["bytes"]) for row in run.rows("kernels")}


def paths(run):
    """The calls of each path, whose steps are joined by ' > '."""
    return {" > ".join(row["path"]): row["calls"] for row in run.rows("paths")}


def check_known(run):
    """What must be true of a run of known.cu, whatever the device."""
    done = work(run)
    assert done["add_one"] == (10, None)
    assert done["twice"] == (6, None)
    assert done["copy to device"] == (1, 4096)
    assert done["copy to host"] == (1, 2048)
    assert done["fill"] == (1, 4096)
    assert run.row("kernels", name="allocation", space="device")["bytes"] == 4096
    for name, grid, block in ("add_one", "4x1x1", "256x1x1"), ("twice", "4x2x1", "128x1x1"):
        row = run.row("kernels", name=name)
        assert (row["grid"], row["block"], row["untimed"]) == (grid, block, 0)
        assert row["time_s"] > 0 and row["device_id"][:4] in ("GPU-", "MIG-")
    host = calls(run, "device_api")
    assert (host["cudaMemcpy"], host["cudaDeviceSynchronize"], host["cudaGraphLaunch"]) == (2, 2, 3)
    tree = paths(run)
    assert tree["main > replay > cudaGraphLaunch > twice"] == 6
    assert tree["main > cudaMemcpy > copy to device"] == 1
    launched = re.compile(r"main > iterate > .*cudaLaunchKernel > add_one")
    assert [count for path, count in tree.items() if launched.fullmatch(path)] == [10]
    assert warnings(run, "kernels") == []
