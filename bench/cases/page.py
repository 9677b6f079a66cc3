"""the page of a run of 4,096 ranks: its size, and how soon it can be used"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Iterator

from bench.figures import Figure
from bench.workbench import Bench, BenchError

CHROMIUM = (
    "chromium",
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--dump-dom",
)


def ready_seconds(bench: Bench, page: Path, name: str) -> float:
    """From the start of loading until the page is laid out and listens, by its own clock."""
    profile = f"--user-data-dir={bench.scratch / 'chromium'}"
    document = bench.output([*CHROMIUM, profile, f"{page.as_uri()}#page={name}"])
    found = re.search(r'<body data-ready-ms="(\d+)"', document)
    if not found:
        raise BenchError(f"the page {name} was not drawn")
    return int(found[1]) / 1000


def measure(bench: Bench) -> Iterator[Figure]:
    ranks = 130 if bench.quick else 4096
    run, page = bench.new_path(), bench.scratch / "page.html"
    bench.output([bench.sonde.parents[2] / "bin/generate-run", run, str(ranks)])
    seconds, sizes = [], []
    for _ in range(2):
        seconds.append(bench.seconds([bench.sonde, "report", run, "--format", "html", "-o", page]))
        sizes.append(page.stat().st_size / 1e6)
    yield Figure(f"{ranks:,} ranks: time to write", seconds, "s")
    yield Figure(f"{ranks:,} ranks: size", sizes, "MB", 10)
    for name in ("overview",) if bench.quick else ("overview", "tree", "communication"):
        times = [ready_seconds(bench, page, name) for _ in range(bench.rounds(5))]
        yield Figure(f"{ranks:,} ranks: time until usable, {name}", times, "s", 2)
