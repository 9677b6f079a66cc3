"""GROMACS on a small box of water, and how many samples of it and of LAMMPS get a whole path"""

from __future__ import annotations

from typing import Iterator

from bench.cases.lammps import MELT
from bench.figures import Figure, interleave, ratios
from bench.workbench import Bench, BenchError, Command

TOPOLOGY = """\
#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spce.itp"
[ system ]
Water
[ molecules ]
"""
PARAMETERS = """\
nsteps = 300
dt = 0.002
coulombtype = PME
gen-vel = yes
gen-seed = 1
"""
MDRUN = ["-quiet", "-nobackup", "mdrun", "-notunepme", "-dlb", "no", "-noconfout", "-pin", "on"]


def make_water(bench: Bench) -> None:
    """About 1700 molecules. GROMACS finds its files by their default names."""
    (bench.scratch / "topol.top").write_text(TOPOLOGY)
    (bench.scratch / "grompp.mdp").write_text(PARAMETERS)
    bench.output(["gmx", "solvate", "-cs", "-box", "3.72412", "-o", "conf.gro", "-p"])
    bench.output(["gmx", "grompp"])


def loop_ms(bench: Bench, command: Command) -> float:
    bench.output(command)
    log = (bench.scratch / "md.log").read_text()
    _core_s, wall_s = log[log.rindex(" Time:") :].split()[1:3]
    return 1000 * float(wall_s)


def slowdown(bench: Bench, label: str, command: Command) -> Iterator[Figure]:
    variants = {
        "bare": lambda: loop_ms(bench, command),
        "sonde": lambda: loop_ms(bench, bench.measured(command)),
    }
    samples = interleave(variants, bench.rounds(15))
    yield Figure(f"The bare loop, {label}", samples["bare"], "ms")
    yield Figure(f"Slowdown, {label}", ratios(samples["sonde"], samples["bare"]), "x", 1.02)


def partial_percent(bench: Bench, command: Command) -> float:
    """The share of the samples whose path does not reach its thread's root."""
    run = bench.new_path()
    bench.output(bench.measured(command, "--sample-rate", "1000", run=run))
    rows = [row for row in bench.rows(run, "paths") if row["kind"] == "sampled"]
    if not rows:
        raise BenchError(f"there are no samples of {command}")
    partial = [row for row in rows if {"[broken]", "[cut]"} & set(row["path"])]
    return float(100 * sum(row["samples"] for row in partial) / sum(row["samples"] for row in rows))


def measure(bench: Bench) -> Iterator[Figure]:
    make_water(bench)
    layouts: dict[str, Command] = {
        "1 rank of 2 threads": ["gmx", *MDRUN, "-ntmpi", "1", "-ntomp", "2"],
        "2 ranks of 1 thread": bench.launch(2, "gmx_mpi", *MDRUN, "-ntomp", "1"),
    }
    for label, command in layouts.items():
        yield from slowdown(bench, label, command)
    lammps = bench.launch(2, "lmp", "-in", MELT, "-log", "none")
    for label, command in {**layouts, "LAMMPS": lammps}.items():
        shares = [partial_percent(bench, command) for _ in range(bench.rounds(3))]
        yield Figure(f"Samples with a partial path, {label}", shares, "%", 1)
