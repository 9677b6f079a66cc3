"""cost added to an empty OpenMP region of two threads"""

from __future__ import annotations

import statistics
from pathlib import Path
from typing import Iterator

from bench.figures import Figure, differences, interleave
from bench.floor import floor_ns, floor_variants
from bench.workbench import ROOT, Bench, BenchError, Command, number_after
from bench.workers import in_new_processes

THREADS = 2
ROUNDS = 6
REGIONS_PER_ROUND = 20000


def region_ns(bench: Bench, command: Command) -> float:
    """The best round of one process. Its threads spin, so two such must not be alive together."""
    script = f'yes "" | head -n {ROUNDS} | OMP_NUM_THREADS={THREADS} OMP_PROC_BIND=true "$@"'
    output = bench.output(["sh", "-c", script, "sh", *command])
    return min(number_after("round_ns", line) for line in output.splitlines())


def check(bench: Bench, run: Path) -> None:
    """A low cost means nothing unless every thread's share of every region was counted."""
    rows = bench.rows(run, "functions")
    shares = [row["calls"] for row in rows if row["name"].startswith("omp parallel")]
    if shares != [THREADS * ROUNDS * REGIONS_PER_ROUND]:
        raise BenchError(f"the shares of the region were counted as {shares}")


def measure_runtime(bench: Bench, runtime: str, compiler: str, floor: float) -> Iterator[Figure]:
    program = bench.scratch / f"region-{runtime}"
    source = ROOT / "bench/programs/region.c"
    bench.output([compiler, "-O2", "-g", "-fopenmp", source, "-o", program])
    runs: list[Path] = []

    def measured() -> float:
        runs.append(bench.new_path())
        return region_ns(bench, bench.measured([program], run=runs[-1]))

    variants = {"bare": lambda: region_ns(bench, [program]), "sonde": measured}
    samples = interleave(variants, bench.rounds(15))
    check(bench, runs[-1])
    added = differences(samples["sonde"], samples["bare"])
    floors = [nanoseconds / THREADS / floor for nanoseconds in added]
    yield Figure(f"{runtime}: the bare region", samples["bare"], "ns")
    yield Figure(f"{runtime}: sonde adds", added, "ns")
    yield Figure(f"{runtime}: in floors per thread", floors, "floors", 10)


def measure(bench: Bench) -> Iterator[Figure]:
    variants = floor_variants(bench)
    floor = statistics.median(floor_ns(in_new_processes(bench, lambda: variants)))
    yield from measure_runtime(bench, "libgomp", "gcc", floor)
    yield from measure_runtime(bench, "libomp", "clang", floor)
