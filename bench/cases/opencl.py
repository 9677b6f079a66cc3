"""cost added to enqueueing and finishing a small OpenCL kernel, and memory over many launches"""

from __future__ import annotations

from typing import Iterator

from bench.figures import Figure, ratios
from bench.workbench import Bench, BenchError, Command
from bench.workers import in_new_processes, started

LAUNCHES_PER_BATCH = 1000


def growth_mib(bench: Bench, command: Command, batches: int) -> float:
    """How far the peak rises after the first batches, by which time the kernel is compiled."""
    warm_up = 5
    run = bench.new_path()
    with started(bench, bench.measured(command, run=run)) as worker:
        for _ in range(warm_up):
            worker.round()
        early = worker.peak_kib
        for _ in range(batches):
            worker.round()
        growth = (worker.peak_kib - early) / 1024
    counted = sum(row["calls"] for row in bench.rows(run, "kernels") if row["name"] == "add")
    if counted != (warm_up + batches) * LAUNCHES_PER_BATCH:
        raise BenchError(f"sonde counted {counted} kernels")
    return growth


def measure(bench: Bench) -> Iterator[Figure]:
    program = bench.build("launch.c", "-lOpenCL")
    bare: Command = ["env", f"POCL_CACHE_DIR={bench.new_path()}", program]
    samples = in_new_processes(bench, lambda: {"bare": bare, "sonde": bench.measured(bare)})
    yield Figure("The bare pair", samples["bare"], "ns")
    yield Figure("With sonde", ratios(samples["sonde"], samples["bare"]), "x", 1.1)
    batches = bench.rounds(1000)
    growths = [growth_mib(bench, [*bare, "batches"], batches) for _ in range(2)]
    yield Figure(f"Growth over {batches * LAUNCHES_PER_BATCH:,} launches", growths, "MiB", 1)
