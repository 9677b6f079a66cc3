"""However a process ends, and whatever happens to its files, the numbers are right or absent."""

import pytest
from support.processes import execute


@pytest.mark.parametrize("how", ["kill", "segv", "abort", "_exit", "atexit", "children"])
def test_every_ending_keeps_the_calls(sonde, mpi, how):
    run = sonde.run(mpi.launch(1, mpi.build("endings.c"), how), status=None)
    assert run.calls()["MPI_Barrier"] == 100
    assert run.row("summary")["complete"] == (how in ("atexit", "children"))


def test_unusable_directory_is_one_warning(sonde, mpi, tmp_path):
    env = {"LD_PRELOAD": sonde.library, "SONDE_OUTPUT": tmp_path / "missing/run"}
    result = execute(mpi.launch(2, mpi.build("endings.c")), env=env)
    assert result.stderr.count("sonde:") == 1


@pytest.mark.parametrize("cause", ["missing", "truncated", "not a sonde", "newer"])
def test_damaged_host_file_is_named(sonde, openmpi, cause):
    run = sonde.run(openmpi.launch(1, openmpi.build("endings.c"))).directory
    (file,) = run.glob("*.host")
    data = file.read_bytes()
    file.unlink()
    changed = {"truncated": data[:99], "not a sonde": b"x" * 99, "newer": data[:8] + b"\x63" * 99}
    if cause in changed:
        file.write_bytes(changed[cause])
    result = sonde("report", run, status=None)
    text = " ".join((result.stdout + result.stderr).split())
    assert result.returncode in (0, 1)
    assert file.name in text and cause in text
