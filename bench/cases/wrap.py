"""cost that --wrap adds to a call into a shared library"""

from __future__ import annotations

from typing import Iterator

from bench.figures import Figure, differences, ratios
from bench.floor import floor_ns, floor_variants
from bench.workbench import Bench, Command
from bench.workers import in_new_processes


def measure(bench: Bench) -> Iterator[Figure]:
    others = floor_variants(bench)
    plain: Command = [bench.build("wrapped.c", "-fno-builtin")]

    def variants() -> dict[str, Command]:
        return {"plain": plain, "sonde": bench.measured(plain, "--wrap", "libc.*:labs"), **others}

    samples = in_new_processes(bench, variants)
    added = differences(samples["sonde"], samples["plain"])
    yield Figure("sonde adds", added, "ns")
    yield Figure("sonde, in floors", ratios(added, floor_ns(samples)), "floors")
