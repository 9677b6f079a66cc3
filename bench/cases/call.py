"""cost added to MPI_Allreduce on MPI_COMM_SELF, 14 frames deep, from eight call sites"""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

from bench.figures import Figure, differences, ratios
from bench.floor import floor_ns, floor_variants
from bench.workbench import Bench, BenchError, Command
from bench.workers import in_new_processes, preloaded

PATH_END = ["run_round", *["descend"] * 11, "eight_sites", "MPI_Allreduce"]
CALLS_PER_SITE = 4000


def check(bench: Bench, runs: list[Path], rounds: int) -> None:
    """A low cost means nothing unless every call was counted under its whole path."""
    expected = CALLS_PER_SITE * (rounds // len(runs) + 1)  # One more round warmed up.
    for run in runs:
        sites = [row["calls"] for row in bench.rows(run, "sites") if row["name"] == PATH_END[-1]]
        if sites != [expected] * 8:
            raise BenchError(f"expected eight sites of {expected} calls, and found {sites}")
        for path in (row["path"] for row in bench.rows(run, "paths")):
            if path[-1] == PATH_END[-1] and ("main" not in path or path[-14:] != PATH_END):
                raise BenchError(f"this path is wrong: {path}")


def measure(bench: Bench) -> Iterator[Figure]:
    others = floor_variants(bench)
    bare = others["bare"]
    others["EZTrace"] = ["eztrace", "-t", "openmpi", *bare]
    others.update({name: preloaded(library, bare) for name, library in bench.peers.items()})
    runs: list[Path] = []

    def variants() -> dict[str, Command]:
        runs.append(bench.new_path())
        return {"sonde": bench.measured(bare, run=runs[-1]), **others}

    samples = in_new_processes(bench, variants)
    check(bench, runs, len(samples["sonde"]))
    yield Figure("The bare call", samples["bare"], "ns")
    yield Figure("The floor adds", floor_ns(samples), "ns")
    for name in ("sonde", "EZTrace", *bench.peers):
        added = differences(samples[name], samples["bare"])
        limit = 2.5 if name == "sonde" else None
        yield Figure(f"{name} adds", added, "ns")
        yield Figure(f"{name}, in floors", ratios(added, floor_ns(samples)), "floors", limit)
