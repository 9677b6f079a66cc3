"""cost added to a small write and fwrite, and memory with many files"""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

from bench.figures import Figure, differences, ratios
from bench.floor import floor_ns, floor_variants
from bench.workbench import Bench, BenchError, Command, number_after
from bench.workers import in_new_processes, preloaded

BYTES_PER_ROUND = 8 * 10000
OFF = "sonde with --disable io"


def check(bench: Bench, runs: list[Path], expected: int) -> None:
    """A low cost means nothing unless every byte was counted."""
    for run in runs:
        written = sum(row["bytes_written"] for row in bench.rows(run, "files"))
        if written != expected:
            raise BenchError(f"expected {expected} bytes, and found {written}")


def with_peer(bench: Bench, library: Path, command: Command) -> Command:
    """Darshan would leave a program without MPI alone, and needs a place for its log."""
    settings = ["DARSHAN_ENABLE_NONMPI=1", f"DARSHAN_LOGFILE={bench.new_path()}"]
    return ["env", *settings, *preloaded(library, command)]


def costs(bench: Bench, program: Path, call: str) -> Iterator[Figure]:
    floor = floor_variants(bench)
    plain: Command = [program, call]
    peers = {name: path for name, path in bench.peers.items() if "darshan" in path.name}
    runs: list[Path] = []

    def variants() -> dict[str, Command]:
        runs.append(bench.new_path())
        return {
            **floor,
            "plain": plain,
            "sonde": bench.measured(plain, run=runs[-1]),
            OFF: bench.measured(plain, "--disable", "io"),
            **{name: with_peer(bench, library, plain) for name, library in peers.items()},
        }

    samples = in_new_processes(bench, variants)
    rounds = len(samples["sonde"]) // len(runs) + 1  # One more warmed up.
    check(bench, runs, 0 if call == "socket" else BYTES_PER_ROUND * rounds)
    label = "read of a socket" if call == "socket" else call
    yield Figure(f"The bare {label}", samples["plain"], "ns")
    for name in ("sonde", OFF, *peers):
        added = differences(samples[name], samples["plain"])
        limit = None if name in peers else 4 if name == "sonde" and call != "socket" else 0.5
        yield Figure(f"{name} adds to a {label}", ratios(added, floor_ns(samples)), "floors", limit)


def growth_kib(bench: Bench) -> float:
    program = bench.build("files.c")
    few, many = (
        number_after("peak_kib", bench.output(bench.measured([program, str(count)])))
        for count in (2000, 20000)
    )
    return many - few


def measure(bench: Bench) -> Iterator[Figure]:
    program = bench.build("writes.c")
    for call in ("write", "fwrite", "socket"):
        yield from costs(bench, program, call)
    growth = [growth_kib(bench) for _ in range(bench.rounds(5))]
    yield Figure("More memory for 20,000 files than for 2,000", growth, "KiB", 512)
