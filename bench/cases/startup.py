"""time added to the start and end of a program that does nothing else, on 2 ranks"""

from __future__ import annotations

from typing import Iterator

from bench.figures import Figure, differences, interleave
from bench.workbench import Bench


def measure(bench: Bench) -> Iterator[Figure]:
    command = bench.launch(2, bench.build("empty.c"))
    variants = {
        "bare": lambda: 1000 * bench.seconds(command),
        "sonde": lambda: 1000 * bench.seconds(bench.measured(command)),
    }
    samples = interleave(variants, bench.rounds(21))
    yield Figure("Bare", samples["bare"], "ms")
    yield Figure("sonde adds", differences(samples["sonde"], samples["bare"]), "ms", 100)
