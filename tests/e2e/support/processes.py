"""Runs commands with a time limit, in an environment that keeps MPI on this machine."""

import atexit
import contextlib
import functools
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
TIME_LIMIT_S = 120

# Settings of the caller that would change what sonde does or prints.
_FOREIGN = ("SONDE_", "SCOREP_", "CBTF_", "OPENSS_", "MPIP", "NO_COLOR", "COLUMNS")


@functools.lru_cache(maxsize=None)
def _local_mpi_settings():
    lines = (ROOT / "tools/local-mpi.env").read_text().splitlines()
    settings = dict(line.split("=", 1) for line in lines if line and not line.startswith("#"))
    # Open MPI launchers that start together race to make one folder, so each worker has its own.
    folder = tempfile.mkdtemp(prefix="sonde-mpi-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return {**settings, "OMPI_MCA_orte_tmpdir_base": folder, "PRTE_MCA_prte_tmpdir_base": folder}


def environment(extra=None):
    """The environment of a tested command. In `extra`, None removes a variable."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name == "SONDE_LIBRARY" or not name.startswith(_FOREIGN)
    }
    merged = {**inherited, **_local_mpi_settings(), **(extra or {})}
    return {name: str(value) for name, value in merged.items() if value is not None}


def _stop(process):
    # SIGTERM comes first because a launcher's ranks are outside its process group.
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, number)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(timeout=5)


@contextlib.contextmanager
def started(command, *, env=None, cwd=None, **popen_options):
    """Starts a command in its own session, with pipes, and ends it if it outlives the block."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [str(word) for word in command],
        env=environment(env),
        cwd=cwd,
        encoding="utf-8",
        errors="surrogateescape",
        start_new_session=True,
        **{**pipes, **popen_options},
    ) as process:
        # A test that waits for output which never comes must fail, and not hang.
        watchdog = threading.Timer(2 * TIME_LIMIT_S, _stop, [process])
        watchdog.daemon = True
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            if process.poll() is None:
                _stop(process)


def execute(command, *, status=0, stdin=None, timeout=TIME_LIMIT_S, **options):
    """Runs a command to its end. Fails unless it exits with `status`; None accepts any."""
    with started(command, **options) as process:
        stdout, stderr = process.communicate(stdin, timeout=timeout)
    result = subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)
    described = f"{shlex.join(process.args)} exited with {result.returncode}\n{stdout}\n{stderr}"
    assert status in (None, result.returncode), described
    # A sanitizer exits with 1, which a test of an error message would accept.
    assert "Sanitizer" not in (stderr or "") and "runtime error:" not in (stderr or ""), described
    return result
