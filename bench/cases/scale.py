"""64 real ranks, and the summary of generated runs of 1,000 to 100,000 ranks"""

from __future__ import annotations

import json
import math
import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import Iterator

from bench.figures import Figure, ratios
from bench.workbench import ROOT, Bench, BenchError

GENERATOR = ROOT / "build/bin/generate-run"
STEPS = 300  # Of events.c, which sums in every third.


def run_real_ranks(bench: Bench, program: Path, ranks: int) -> float:
    run = bench.new_path()
    crowded = ["--oversubscribe", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1"]
    seconds = bench.seconds(
        bench.measured(bench.launch(ranks, *crowded, program, str(STEPS)), run=run)
    )
    expected = {"MPI_Isend": STEPS, "MPI_Irecv": STEPS, "MPI_Waitall": STEPS}
    expected["MPI_Allreduce"] = STEPS // 3
    rows = {row["name"]: row for row in bench.rows(run, "functions")}
    for name, calls in expected.items():
        counts = [rows[name][field] for field in ("calls_rank_min", "calls_rank_max", "calls")]
        if counts != [calls, calls, ranks * calls]:
            raise BenchError(f"{name} was called {calls} times by each rank, but: {rows[name]}")
    ring = {(rank, (rank + 1) % ranks, STEPS, 8 * STEPS) for rank in range(ranks)}
    if {(r["from"], r["to"], r["messages"], r["bytes"]) for r in bench.rows(run, "matrix")} != ring:
        raise BenchError(f"the matrix of {ranks} ranks is not their ring")
    return seconds


def generate(bench: Bench, ranks: int) -> Path:
    run = bench.new_path()
    totals = json.loads(bench.output([GENERATOR, run, str(ranks)]))
    (summary,) = bench.rows(run, "summary")
    calls = sum(row["calls"] for row in bench.rows(run, "functions") if row["kind"] == "mpi")
    if (summary["recorded_ranks"], calls) != (ranks, totals["calls"]) or not math.isclose(
        summary["mpi_s"], totals["mpi_s"], rel_tol=1e-8
    ):
        raise BenchError(f"{ranks} ranks have {totals}, but sonde has {calls} calls and {summary}")
    return run


def summarise(bench: Bench, run: Path) -> tuple[float, float]:
    """The seconds and the peak memory in MiB."""
    start = time.perf_counter()
    with subprocess.Popen([bench.sonde, "report", run, "-o", bench.new_path()]) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise BenchError(f"sonde report {run} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure(bench: Bench) -> Iterator[Figure]:
    program, real = bench.build("events.c"), 4 if bench.quick else 64
    seconds = [run_real_ranks(bench, program, real) for _ in range(2)]
    yield Figure(f"{real} real ranks, counted exactly: the whole run", seconds, "s")

    sizes = (100, 200, 400) if bench.quick else (1_000, 10_000, 100_000)
    costs = []
    for ranks in sizes:
        run = generate(bench, ranks)
        times, memory = zip(*(summarise(bench, run) for _ in range(bench.rounds(3))))
        disk = sum(file.stat().st_size for file in run.iterdir()) / ranks / 1024
        shutil.rmtree(run)
        costs.append([each / ranks for each in times])
        largest = ranks == sizes[-1]
        yield Figure(f"{ranks:,} ranks: summary", times, "s", 30 if largest else None)
        yield Figure(f"{ranks:,} ranks: peak memory", memory, "MiB", 1024 if largest else None)
        yield Figure(f"{ranks:,} ranks: on disk per rank", [disk] * 2, "KiB", 20)
    name = f"Time per rank, {sizes[2]:,} over {sizes[1]:,} ranks"
    yield Figure(name, ratios(costs[2], costs[1]), "x", 1.1)
