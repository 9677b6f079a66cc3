"""cost added to an uncontended pthread_mutex_lock and pthread_mutex_unlock"""

from __future__ import annotations

from typing import Iterator

from bench.figures import Figure, differences
from bench.workbench import Bench, Command
from bench.workers import in_new_processes


def figures(bench: Bench, label: str, bare: Command) -> Iterator[Figure]:
    samples = in_new_processes(bench, lambda: {"bare": bare, "sonde": bench.measured(bare)})
    yield Figure(f"The bare pair, {label}", samples["bare"], "ns")
    yield Figure(f"sonde adds, {label}", differences(samples["sonde"], samples["bare"]), "ns", 5)


def measure(bench: Bench) -> Iterator[Figure]:
    program = bench.build("locks.c", "-pthread")
    yield from figures(bench, "one thread", [program])
    yield from figures(bench, "two threads", [program, "threaded"])
