"""Programs that stay alive and run one short round on demand (see programs/rounds.h).

The variants then take turns every few milliseconds, on one core, and so meet the same machine.
"""

from __future__ import annotations

import contextlib
import os
import subprocess
from pathlib import Path
from typing import Callable, Iterator, Mapping

from bench.figures import interleave
from bench.workbench import Bench, BenchError, Command, environment, number_after


class Worker:
    def __init__(self, process: subprocess.Popen[str], log: Path) -> None:
        self._process = process
        self._log = log
        self.peak_kib = 0.0

    def round(self) -> float:
        """Nanoseconds per call."""
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(BrokenPipeError):
            os.write(self._process.stdin.fileno(), b"\n")
        for line in self._process.stdout:
            if "round_ns" in line:
                self.peak_kib = number_after("peak_kib", line)
                return number_after("round_ns", line)
        raise BenchError(f"{self._process.args!r} ended early:\n{self._log.read_text()}")


@contextlib.contextmanager
def started(bench: Bench, command: Command) -> Iterator[Worker]:
    folder = bench.new_path()
    folder.mkdir()
    log = folder / "stderr"
    core = max(os.sched_getaffinity(0))
    env = {**environment(), "OMPI_MCA_ess_singleton_isolated": "1"}
    with log.open("w") as stderr:
        process = subprocess.Popen(
            ["taskset", "-c", str(core), *command],
            cwd=folder,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        )
    try:
        yield Worker(process, log)
    finally:
        process.communicate()  # The end of its input ends the program.


def preloaded(library: Path, command: Command) -> Command:
    return ["env", f"LD_PRELOAD={library}", *command]


def take_turns(
    bench: Bench, commands: Mapping[str, Command], rounds: int
) -> dict[str, list[float]]:
    """Nanoseconds per call of each command, round by round."""
    with contextlib.ExitStack() as stack:
        workers = {
            name: stack.enter_context(started(bench, command)) for name, command in commands.items()
        }
        return interleave({name: worker.round for name, worker in workers.items()}, rounds)


def in_new_processes(
    bench: Bench, variants: Callable[[], Mapping[str, Command]]
) -> dict[str, list[float]]:
    """Takes turns several times over, since a process's speed depends on where its memory lies."""
    samples: dict[str, list[float]] = {}
    for _ in range(1 if bench.quick else 5):
        for name, values in take_turns(bench, variants(), bench.rounds(40)).items():
            samples.setdefault(name, []).extend(values)
    return samples
