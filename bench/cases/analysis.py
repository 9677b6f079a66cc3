"""time and peak memory of finding the waits in traces of 10 and 100 million events"""

from __future__ import annotations

import os
import re
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import Iterator, NamedTuple

from bench.figures import Figure, interleave
from bench.workbench import Bench, BenchError

EVENTS_PER_STEP = 22  # Of events.c, on 2 ranks.
TEAMS = (2, 4)


class Analysis(NamedTuple):
    ns_per_event: float
    seconds: float
    peak_mib: float


def analyse(bench: Bench, run: Path, steps: int) -> Analysis:
    report = bench.new_path()
    start = time.perf_counter()
    with subprocess.Popen([bench.sonde, "report", run, "--view", "waits", "-o", report]) as child:
        _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    text = "" if status else report.read_text().replace(",", "")
    found = re.search(rf"(\d+) events. Messages: {2 * steps} matched 0 not", text)
    if not found:
        raise BenchError(f"sonde did not match {2 * steps} messages:\n{text}")
    return Analysis(1e9 * seconds / int(found[1]), seconds, usage.ru_maxrss / 1024)


def busiest_seconds(bench: Bench, run: Path, processes: int, report: Path) -> float:
    """The CPU time of the process that takes most."""
    times = bench.new_path()
    timed = 'TIMEFORMAT="%3U %3S"; { time "$@" 2>&3; } 3>&2 2>>"$0"'
    command = (bench.sonde, "report", run, "--view", "waits", "--format", "json", "-o", report)
    bench.output(bench.launch(processes, "env", "LC_ALL=C", "bash", "-c", timed, times, *command))
    return max(sum(map(float, line.split())) for line in times.read_text().splitlines())


def share_of_busiest(bench: Bench, run: Path, processes: int) -> float:
    alone, shared = bench.new_path(), bench.new_path()
    whole = busiest_seconds(bench, run, 1, alone)
    part = busiest_seconds(bench, run, processes, shared)
    if shared.read_text() != alone.read_text():
        raise BenchError(f"{processes} processes found other waits than one")
    return part / whole


def record(bench: Bench, program: Path, steps: int) -> Path:
    run = bench.new_path()
    bench.output(bench.measured(bench.launch(2, program, str(steps)), "--trace", run=run))
    return run


def measure(bench: Bench) -> Iterator[Figure]:
    program = bench.build("events.c")
    short = 2_000 if bench.quick else 10_000_000
    steps = {events: events // EVENTS_PER_STEP for events in (short, 10 * short)}
    runs = {events: record(bench, program, count) for events, count in steps.items()}
    variants = {
        f"{events:,} events": partial(analyse, bench, run, steps[events])
        for events, run in runs.items()
    }
    samples = interleave(variants, bench.rounds(5))
    for name, analyses in samples.items():
        cost, seconds, memory = zip(*analyses)
        yield Figure(f"{name}: time", seconds, "s")
        yield Figure(f"{name}: rate", [1000 / ns for ns in cost], "million/s")
        yield Figure(f"{name}: time per event", cost, "ns", 200)
        yield Figure(f"{name}: peak memory", memory, "MiB", 512)
    growth = [long.ns_per_event / brief.ns_per_event for brief, long in zip(*samples.values())]
    yield Figure("Time per event, long trace over short", growth, "x", 1.1)
    for size in TEAMS:
        shares = [share_of_busiest(bench, runs[short], size) for _ in range(bench.rounds(3))]
        yield Figure(f"{short:,} events: CPU of the busiest of {size}, over one's", shares, "x")
