"""--trace: the cost of a call, the bytes on disk and the memory"""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

from bench.cases.lammps import MELT
from bench.figures import Figure, differences, ratios
from bench.floor import floor_ns, floor_variants
from bench.workbench import Bench, BenchError, Command
from bench.workers import in_new_processes, started


def size_of(run: Path) -> int:
    return sum(file.stat().st_size for file in run.iterdir() if file.name != "symbols")


def mpi_calls(bench: Bench, run: Path) -> int:
    return sum(row["calls"] for row in bench.rows(run, "functions") if row["kind"] == "mpi")


def bytes_per_call(bench: Bench) -> float:
    """What a traced run of LAMMPS takes on disk beyond an untraced one, samples included."""
    command = bench.launch(2, "lmp", "-in", MELT, "-log", "none")
    plain, traced = bench.new_path(), bench.new_path()
    bench.output(bench.measured(command, run=plain))
    bench.output(bench.measured(command, "--trace", run=traced))
    return (size_of(traced) - size_of(plain)) / mpi_calls(bench, traced)


def peak_mib(bench: Bench, command: Command) -> float:
    with started(bench, command) as worker:
        for _ in range(10):
            worker.round()
        return worker.peak_kib / 1024


def measure(bench: Bench) -> Iterator[Figure]:
    others = floor_variants(bench)
    bare = others["bare"]
    others["EZTrace"] = ["eztrace", "-t", "openmpi", *bare]
    runs: list[Path] = []

    def variants() -> dict[str, Command]:
        runs.append(bench.new_path())
        return {"sonde": bench.measured(bare, "--trace", run=runs[-1]), **others}

    samples = in_new_processes(bench, variants)
    if any(size_of(run) < mpi_calls(bench, run) / 2 for run in runs):
        raise BenchError("the trace is too small to hold every call")
    yield Figure("The floor adds", floor_ns(samples), "ns")
    for name, limit in (("sonde", 4), ("EZTrace", None)):
        added = differences(samples[name], samples["bare"])
        yield Figure(f"{name} adds", added, "ns")
        yield Figure(f"{name}, in floors", ratios(added, floor_ns(samples)), "floors", limit)

    rounds = range(bench.rounds(3))
    yield Figure("LAMMPS, on disk for each call", [bytes_per_call(bench) for _ in rounds], "B", 8)
    memory = [
        peak_mib(bench, bench.measured(bare, "--trace")) - peak_mib(bench, bench.measured(bare))
        for _ in rounds
    ]
    yield Figure("Memory for a thread's trace", memory, "MiB", 16)
