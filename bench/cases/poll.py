"""cost added to an MPI_Testany that finds nothing, three frames deep"""

from __future__ import annotations

from typing import Iterator

from bench.figures import Figure, differences
from bench.floor import under_floor
from bench.workbench import Bench, Command
from bench.workers import in_new_processes


def measure(bench: Bench) -> Iterator[Figure]:
    bare: Command = [bench.build("poll.c")]
    others = {"bare": bare, "counted": under_floor(bench, bare)}
    samples = in_new_processes(bench, lambda: {"sonde": bench.measured(bare), **others})
    added = {name: differences(values, samples["bare"]) for name, values in samples.items()}
    yield Figure("The bare poll", samples["bare"], "ns")
    yield Figure("A wrapper that only counts adds", added["counted"], "ns")
    yield Figure("sonde adds", added["sonde"], "ns")
