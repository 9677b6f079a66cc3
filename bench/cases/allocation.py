"""cost added to a malloc and free pair, 14 frames deep, with --enable memory and without"""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

from bench.cases.memory import peak_mib
from bench.figures import Figure, differences, ratios
from bench.floor import floor_ns, floor_variants
from bench.workbench import Bench, BenchError, Command
from bench.workers import in_new_processes

PAIRS_PER_ROUND = 50_000
ON = ("--enable", "memory")


def check(bench: Bench, runs: list[Path], rounds: int) -> None:
    """A low cost means nothing unless every block was counted."""
    expected = PAIRS_PER_ROUND * (rounds // len(runs) + 1)  # One more round warmed up.
    for run in runs:
        rows = bench.rows(run, "memory")
        found = [row["allocations"] for row in rows if row["caller"] == "replace_blocks"]
        if found != [expected]:
            raise BenchError(f"expected one path with {expected} allocations, and found {found}")


def costs(bench: Bench, program: Path) -> Iterator[Figure]:
    plain: Command = [program, "1000"]
    others = {"plain": plain, **floor_variants(bench)}
    runs: list[Path] = []

    def variants() -> dict[str, Command]:
        runs.append(bench.new_path())
        on = bench.measured(plain, *ON, run=runs[-1])
        return {"on": on, "off": bench.measured(plain), **others}

    samples = in_new_processes(bench, variants)
    check(bench, runs, len(samples["on"]))
    yield Figure("The bare pair", samples["plain"], "ns")
    for state, limit in ("on", 8), ("off", 0.1):
        added = differences(samples[state], samples["plain"])
        yield Figure(f"With memory {state}, sonde adds", added, "ns")
        yield Figure("The same in floors", ratios(added, floor_ns(samples)), "floors", limit)


def added_mib(bench: Bench, program: Path, live: int, rounds: int) -> list[float]:
    plain: Command = [program, str(live)]
    return [
        peak_mib(bench, bench.measured(plain, *ON), rounds) - peak_mib(bench, plain, rounds)
        for _ in range(bench.rounds(3))
    ]


def measure(bench: Bench) -> Iterator[Figure]:
    program = bench.build("allocate.c")
    yield from costs(bench, program)
    for live, rounds in (100_000, 2), (100_000, 20), (1_000_000, 20):
        name = f"Memory added: {live:,} blocks live, {rounds * PAIRS_PER_ROUND:,} allocated"
        limit = round(8 + live * 96 / 2**20)
        yield Figure(name, added_mib(bench, program, live, rounds), "MiB", limit)
