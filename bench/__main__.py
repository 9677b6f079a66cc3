"""Measures what sonde costs, and prints a Markdown table for each benchmark."""

from __future__ import annotations

import argparse
import importlib
import os
import pkgutil
import platform
import re
import sys
import tempfile
from pathlib import Path

from bench import cases
from bench.figures import table
from bench.workbench import ROOT, Bench, BenchError

NAMES = [module.name for module in pkgutil.iter_modules(cases.__path__)]


def peer(text: str) -> tuple[str, Path]:
    name, _, library = text.partition("=")
    if not Path(library).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not NAME=LIBRARY, with a library that exists")
    return name, Path(library).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of: {', '.join(NAMES)}; by default all")
    parser.add_argument("--prefix", type=Path, default=ROOT / "build/prefix", help="the install")
    parser.add_argument("--quick", action="store_true", help="only check that they work")
    parser.add_argument(
        "--peer",
        type=peer,
        action="append",
        default=[],
        metavar="NAME=LIBRARY",
        help="another tool to preload and compare; the variable PEERS may list several",
    )
    peers = [f"--peer={text}" for text in os.environ.get("PEERS", "").split()]
    options = parser.parse_args([*peers, *sys.argv[1:]])
    for name in set(options.names) - set(NAMES):
        parser.error(f"there is no benchmark {name}; there are {', '.join(NAMES)}")
    return options


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"


def main() -> int:
    options = parse_arguments()
    print(f"{machine()}. Each figure is a median, with the middle half of its rounds beside it.")
    if options.quick:
        print("Quick mode: too few rounds for figures that mean anything.")
    failed = False
    for name in options.names or NAMES:
        module = importlib.import_module(f"bench.cases.{name}")
        print(f"\n### {name}: {str(module.__doc__).splitlines()[0]}\n", flush=True)
        with tempfile.TemporaryDirectory(prefix="sonde-bench-") as scratch:
            bench = Bench(
                options.prefix.resolve(), Path(scratch), options.quick, dict(options.peer)
            )
            try:
                print(table(list(module.measure(bench))), flush=True)
            except BenchError as error:
                print(f"{name} failed: {error}", file=sys.stderr)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
