"""LAMMPS's melt example on 2 ranks"""

from __future__ import annotations

import time
from typing import Iterator

from bench.figures import Figure, interleave, ratios
from bench.workbench import Bench, Command, number_after

MELT = "/usr/share/lammps/examples/melt/in.melt"


def loop_ms(bench: Bench, command: Command) -> float:
    return 1000 * number_after("Loop time of", bench.output(command))


def summary_seconds(bench: Bench, command: Command) -> float:
    """From the end of the launcher to the end of `sonde run`, which resolves names and reports."""
    script: Command = ["sh", "-c", '"$@" && date +"ended %s.%N"', "sh", *command]
    output = bench.output([bench.sonde, "run", "-o", bench.new_path(), "--", *script])
    return time.time() - number_after("\nended", output)


def measure(bench: Bench) -> Iterator[Figure]:
    command = bench.launch(2, "lmp", "-in", MELT, "-log", "none")
    variants = {
        "bare": lambda: loop_ms(bench, command),
        "sonde": lambda: loop_ms(bench, bench.measured(command)),
    }
    samples = interleave(variants, bench.rounds(61))
    yield Figure("The bare time-step loop", samples["bare"], "ms")
    yield Figure("Slowdown under sonde", ratios(samples["sonde"], samples["bare"]), "x", 1.02)
    summaries = [summary_seconds(bench, command) for _ in range(bench.rounds(5))]
    yield Figure("Time to the summary", summaries, "s", 1)
