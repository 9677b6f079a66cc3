"""The floor: the unit in which the cost of a call is stated. See programs/floor.c."""

from __future__ import annotations

from typing import Mapping

from bench.figures import differences
from bench.workbench import Bench, Command
from bench.workers import preloaded


def under_floor(bench: Bench, command: Command) -> Command:
    return preloaded(bench.build("floor.c", "-shared", "-fPIC"), command)


def floor_variants(bench: Bench) -> dict[str, Command]:
    """The two workers that must take turns with a benchmark's own."""
    bare: Command = [bench.build("allreduce.c")]
    return {"bare": bare, "floor": under_floor(bench, bare)}


def floor_ns(samples: Mapping[str, list[float]]) -> list[float]:
    return differences(samples["floor"], samples["bare"])
