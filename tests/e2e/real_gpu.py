"""Known kernels and copies on a real NVIDIA device. Only `make test-gpu` runs this."""

import pytest

from support.accelerators import NVCC, check_known, compile_known
from support.processes import execute


def test_known_kernels_and_copies(sonde, tmp_path):
    if not NVCC.exists() or not (sonde.prefix / "lib/sonde/cuda.so").exists():
        pytest.fail("This needs the CUDA toolkit with CUPTI: set CUDA_HOME.", pytrace=False)
    program = compile_known(tmp_path)
    bare = execute([program], status=None)
    if bare.returncode:
        pytest.fail(f"This needs an NVIDIA GPU and its driver ({bare.stdout.strip()}).", False)
    assert bare.stdout == "result 640\n"
    check_known(sonde.run_unchanged([program]))
    check_known(sonde.run_unchanged([program], "--trace"))
