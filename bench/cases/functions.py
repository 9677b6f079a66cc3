"""cost of an instrumented function, measured and switched off, and of a call-heavy C++ program"""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

from bench.figures import Figure, differences, ratios
from bench.floor import floor_ns, floor_variants
from bench.workbench import ROOT, Bench, BenchError, Command
from bench.workers import in_new_processes

CALLS_PER_ROUND = 32000


def build(bench: Bench, compiler: Command, source: str) -> Command:
    program = bench.new_path()
    bench.output([*compiler, "-O2", "-g", ROOT / "bench/programs" / source, "-o", program])
    return [program]


def check(bench: Bench, runs: list[Path], rounds: int) -> None:
    """A low cost means nothing unless every call was counted."""
    expected = CALLS_PER_ROUND * (rounds // len(runs) + 1)  # One more round warmed up.
    for run in runs:
        rows = bench.rows(run, "functions")
        found = [row["calls"] for row in rows if row["name"] == "empty" and row["calls"]]
        if found != [expected]:
            raise BenchError(f"expected {expected} calls, and found {found}")


def one_function(bench: Bench, compiler: str) -> Iterator[Figure]:
    plain = build(bench, [compiler], "functions.c")
    hooked = build(bench, [bench.sonde, "cc", compiler], "functions.c")
    others = {**floor_variants(bench), "plain": plain, "without sonde run": hooked}
    if compiler == "gcc":
        others["uftrace"] = ["uftrace", "record", *build(bench, ["gcc", "-pg"], "functions.c")]
    runs: list[Path] = []

    def variants() -> dict[str, Command]:
        runs.append(bench.new_path())
        measured = bench.measured(hooked, "--exact-counts", run=runs[-1])
        return {"sonde": measured, "switched off": bench.measured(hooked), **others}

    samples = in_new_processes(bench, variants)
    check(bench, runs, len(samples["sonde"]))
    added = {name: differences(values, samples["plain"]) for name, values in samples.items()}
    for name, limit in (("sonde", 2), ("uftrace", None)):
        if name in added:
            floors = ratios(added[name], floor_ns(samples))
            yield Figure(f"{compiler}: {name} adds", added[name], "ns")
            yield Figure(f"{compiler}: {name}, in floors", floors, "floors", limit)
    yield Figure(f"{compiler}: a switched-off function adds", added["switched off"], "ns", 3)
    yield Figure(f"{compiler}: without sonde run, hooks add", added["without sonde run"], "ns")


def whole_program(bench: Bench, compiler: str) -> Figure:
    plain = build(bench, [compiler], "shapes.cpp")
    hooked = build(bench, [bench.sonde, "cc", compiler], "shapes.cpp")
    samples = in_new_processes(bench, lambda: {"plain": plain, "sonde": bench.measured(hooked)})
    slowdown = ratios(samples["sonde"], samples["plain"])
    return Figure(f"{compiler}: the C++ program, with no filter", slowdown, "x", 1.1)


def measure(bench: Bench) -> Iterator[Figure]:
    for compiler in ("gcc", "clang"):
        yield from one_function(bench, compiler)
    for compiler in ("g++", "clang++"):
        yield whole_program(bench, compiler)
