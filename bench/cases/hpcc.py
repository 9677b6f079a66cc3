"""hpcc's MPIRandomAccess, which polls by the million, with N = 1000 on 2 ranks"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Iterator

from bench.figures import Figure, interleave, ratios
from bench.floor import under_floor
from bench.workbench import Bench, Command, number_after

EXAMPLE_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")


def write_input(bench: Bench) -> None:
    text = EXAMPLE_INPUT.read_text()
    for name, value in {"Ns": 1000, "Ps": 1, "Qs": 2}.items():
        text = re.sub(rf"^\d+(?=\s+{name}\s*$)", str(value), text, flags=re.M)
    (bench.scratch / "hpccinf.txt").write_text(text)


def updates_per_second(bench: Bench, command: Command) -> float:
    results = bench.scratch / "hpccoutf.txt"
    results.unlink(missing_ok=True)  # hpcc would append to it.
    bench.output(command)
    return 1e9 * number_after("MPIRandomAccess_GUPs=", results.read_text())


def measure(bench: Bench) -> Iterator[Figure]:
    write_input(bench)
    command = bench.launch(2, "hpcc")
    counted = bench.launch(2, *under_floor(bench, ["hpcc"]))
    variants = {
        "bare": lambda: updates_per_second(bench, command),
        "bare again": lambda: updates_per_second(bench, command),
        "counted": lambda: updates_per_second(bench, counted),
        "sonde": lambda: updates_per_second(bench, bench.measured(command)),
    }
    samples = interleave(variants, bench.rounds(31))
    yield Figure("Bare", [rate / 1e6 for rate in samples["bare"]], "million updates/s")
    slowdowns = {name: ratios(samples["bare"], rates) for name, rates in samples.items()}
    yield Figure("Bare against bare", slowdowns["bare again"], "x")
    yield Figure("Slowdown by a wrapper that only counts", slowdowns["counted"], "x")
    yield Figure("Slowdown under sonde", slowdowns["sonde"], "x", 1.3)
