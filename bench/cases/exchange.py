"""cost added to each call of an MPI_Irecv, MPI_Isend, MPI_Waitall exchange"""

from __future__ import annotations

from typing import Iterator

from bench.figures import Figure, differences, ratios
from bench.floor import floor_ns, floor_variants
from bench.workbench import Bench, Command
from bench.workers import in_new_processes

# The pending requests and the communicators.
LOADS = {
    "10 pending requests": ["10", "1"],
    "10,000 pending requests": ["10000", "1"],
    "1,000 communicators": ["10", "1000"],
}


def measure(bench: Bench) -> Iterator[Figure]:
    program = bench.build("exchange.c")
    bare: dict[str, Command] = {load: [program, *sizes] for load, sizes in LOADS.items()}
    floor = floor_variants(bench)

    def variants() -> dict[str, Command]:
        return {**floor, **bare, **{f"sonde, {load}": bench.measured(bare[load]) for load in bare}}

    samples = in_new_processes(bench, variants)
    yield Figure("The floor adds", floor_ns(samples), "ns")
    for load in LOADS:
        added = differences(samples[f"sonde, {load}"], samples[load])
        yield Figure(f"{load}: sonde adds", added, "ns")
        yield Figure(f"{load}: in floors", ratios(added, floor_ns(samples)), "floors", 4)
