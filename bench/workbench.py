"""What a benchmark works with: the install, a scratch folder, Open MPI, and the peers."""

from __future__ import annotations

import itertools
import json
import os
import re
import subprocess
import time
from pathlib import Path
from typing import Any, List, Union

ROOT = Path(__file__).resolve().parents[1]
Command = List[Union[str, Path]]
TIME_LIMIT_S = 300


class BenchError(Exception):
    """A program failed, or sonde measured it wrongly."""


def environment() -> dict[str, str]:
    lines = (ROOT / "tools/local-mpi.env").read_text().splitlines()
    local = dict(line.split("=", 1) for line in lines if not line.startswith("#"))
    # Here each rank has a core to itself, and should keep it.
    del local["OMPI_MCA_mpi_yield_when_idle"], local["OMPI_MCA_hwloc_base_binding_policy"]
    return {**os.environ, **local}


def number_after(label: str, text: str) -> float:
    found = re.search(re.escape(label) + r"\s*([-+.\de]+)", text)
    if not found:
        raise BenchError(f"no '{label}' in this output:\n{text}")
    return float(found[1])


class Bench:
    def __init__(self, prefix: Path, scratch: Path, quick: bool, peers: dict[str, Path]) -> None:
        self.sonde = prefix / "bin/sonde"
        self.scratch = scratch
        self.quick = quick
        self.peers = peers
        self._numbers = itertools.count()

    def rounds(self, count: int) -> int:
        return 2 if self.quick else count

    def new_path(self) -> Path:
        return self.scratch / str(next(self._numbers))

    def output(self, command: Command) -> str:
        """Runs a command in the scratch folder, and returns what it prints."""
        try:
            return subprocess.run(
                command,
                cwd=self.scratch,
                env=environment(),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=TIME_LIMIT_S,
                check=True,
            ).stdout
        except subprocess.CalledProcessError as error:
            raise BenchError(
                f"{command[0]} exited with {error.returncode}:\n{error.stderr}"
            ) from error
        except (OSError, subprocess.TimeoutExpired) as error:
            raise BenchError(error) from error

    def seconds(self, command: Command) -> float:
        start = time.perf_counter()
        self.output(command)
        return time.perf_counter() - start

    def build(self, source: str, *flags: str) -> Path:
        """Compiles a file of bench/programs."""
        program = self.scratch / Path(source).stem
        self.output(
            ["mpicc.openmpi", "-O2", "-g", ROOT / "bench/programs" / source, *flags, "-o", program]
        )
        return program

    def launch(self, ranks: int, *command: str | Path) -> Command:
        return ["mpiexec.openmpi", "-n", str(ranks), *command]

    def measured(self, command: Command, *options: str, run: Path | None = None) -> Command:
        """`command` under sonde, with no summary."""
        return [
            self.sonde,
            "run",
            "--quiet",
            "-o",
            run or self.new_path(),
            *options,
            "--",
            *command,
        ]

    def rows(self, run: Path, view: str) -> list[dict[str, Any]]:
        report = self.output([self.sonde, "report", run, "--view", view, "--format", "json"])
        return list(json.loads(report)["rows"])
