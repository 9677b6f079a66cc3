"""the waits estimated from a profile, against those in the same run's trace"""

from __future__ import annotations

from collections import defaultdict
from typing import Any, Iterator

from bench.cases.lammps import MELT
from bench.figures import Figure
from bench.workbench import ROOT, Bench, Command

EXAMPLES = ("heat", "pipeline", "turns")


def both_answers(bench: Bench, command: Command) -> tuple[list[dict[str, Any]], ...]:
    run = bench.new_path()
    bench.output(bench.measured(bench.launch(2, *command), "--trace", run=run))
    return bench.rows(run, "waits"), bench.rows(run, "estimated-waits")


def compare(traced: list[dict[str, Any]], estimated: list[dict[str, Any]]) -> tuple[float, float]:
    """The error of the total, and the sum of each call path's error, in % of the traced total."""
    errors: dict[tuple[str, ...], float] = defaultdict(float)
    for sign, rows in ((-1, traced), (1, estimated)):
        for row in rows:
            errors[tuple(row["path"])] += sign * row["time_s"]
    total = sum(row["time_s"] for row in traced)
    return 100 * sum(errors.values()) / total, 100 * sum(map(abs, errors.values())) / total


def measure(bench: Bench) -> Iterator[Figure]:
    commands: dict[str, Command] = {
        name: [bench.build(str(ROOT / "examples" / f"{name}.c"))] for name in EXAMPLES
    }
    commands["LAMMPS"] = ["lmp", "-in", MELT, "-log", "none"]
    for name, command in commands.items():
        total, by_path = zip(
            *(compare(*both_answers(bench, command)) for _ in range(bench.rounds(7)))
        )
        yield Figure(f"{name}: error of the total", total, "%")
        yield Figure(f"{name}: errors of the call paths, summed", by_path, "%")
