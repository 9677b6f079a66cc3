"""cost of entering and leaving an annotated region"""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

from bench.figures import Figure, differences, ratios
from bench.floor import floor_ns, floor_variants
from bench.workbench import Bench, BenchError, Command
from bench.workers import in_new_processes

REGIONS_PER_ROUND = 32000


def check(bench: Bench, runs: list[Path], rounds: int) -> None:
    """A low cost means nothing unless every region was counted under its whole path."""
    expected = REGIONS_PER_ROUND * (rounds + 1)  # One more round warmed up.
    for run in runs:
        rows = [row for row in bench.rows(run, "paths") if row["name"] == "empty"]
        if [(row["path"][0], row["calls"]) for row in rows] != [("main", expected)]:
            raise BenchError(f"expected {expected} regions below main, and found {rows}")


def measure(bench: Bench) -> Iterator[Figure]:
    program = bench.build("annotated.c", f"-I{bench.sonde.parents[1]}/include")
    others: dict[str, Command] = {**floor_variants(bench), "alone": [program]}
    ways = {"handle": 2, "name": None}
    runs: list[Path] = []

    def variants() -> dict[str, Command]:
        commands = dict(others)
        for way in ways:
            runs.append(bench.new_path())
            commands[way] = bench.measured([program, way], run=runs[-1])
        return commands

    samples = in_new_processes(bench, variants)
    check(bench, runs, len(samples["alone"]) * len(ways) // len(runs))
    yield Figure("A region without sonde run", samples["alone"], "ns")
    for way, limit in ways.items():
        added = differences(samples[way], samples["alone"])
        yield Figure(f"By {way}: sonde adds", added, "ns")
        yield Figure(f"By {way}, in floors", ratios(added, floor_ns(samples)), "floors", limit)
