"""peak resident memory added to a rank that exchanges messages"""

from __future__ import annotations

from typing import Iterator

from bench.figures import Figure, differences, interleave
from bench.workbench import Bench, Command
from bench.workers import started

CALLS_PER_ROUND = 30_000


def peak_mib(bench: Bench, command: Command, rounds: int) -> float:
    with started(bench, command) as worker:
        for _ in range(rounds):
            worker.round()
        return worker.peak_kib / 1024


def added_mib(bench: Bench, command: Command, rounds: int) -> list[float]:
    variants = {
        "bare": lambda: peak_mib(bench, command, rounds),
        "sonde": lambda: peak_mib(bench, bench.measured(command), rounds),
    }
    samples = interleave(variants, bench.rounds(3))
    return differences(samples["sonde"], samples["bare"])


def measure(bench: Bench) -> Iterator[Figure]:
    command: Command = [bench.build("exchange.c"), "10", "1"]
    for rounds in (bench.rounds(20), 10 * bench.rounds(20)):
        name = f"After {rounds * CALLS_PER_ROUND:,} calls"
        yield Figure(name, added_mib(bench, command, rounds), "MiB", 8)
