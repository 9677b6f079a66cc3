"""what counting UCX's messages adds to a ping-pong, and with NICs' counters to LAMMPS"""

from __future__ import annotations

from typing import Iterator

from bench.cases.lammps import MELT, loop_ms
from bench.figures import Figure, differences, interleave, ratios
from bench.workbench import Bench, BenchError, Command, number_after

# Open MPI would otherwise take UCX only where there is an InfiniBand device.
OVER_UCX = [
    "env",
    "OMPI_MCA_pml=ucx",
    "OMPI_MCA_pml_ucx_tls=any",
    "OMPI_MCA_pml_ucx_devices=any",
    "UCX_NET_DEVICES=lo",
]


def check_counts(bench: Bench, command: Command) -> None:
    run = bench.new_path()
    output = bench.output(bench.measured(command, "--enable", "ucx", run=run))
    sent = number_after("messages", output)
    counted = sum(row["value"] for row in bench.rows(run, "counters") if row["name"] == "am")
    if not sent <= counted < sent + 100:  # A few more set the endpoints up.
        raise BenchError(f"sonde counted {counted} of UCX's messages, and {sent:.0f} were sent")


def ping_pong(bench: Bench) -> Iterator[Figure]:
    arguments = ["quick"] if bench.quick else []
    command: Command = [*OVER_UCX, *bench.launch(2, bench.build("pingpong.c"), *arguments)]
    check_counts(bench, command)

    def round_trip_ns(variant: Command) -> float:
        return number_after("round_trip_ns", bench.output(variant))

    variants = {
        "bare": lambda: round_trip_ns(command),
        "sonde": lambda: round_trip_ns(bench.measured(command)),
        "ucx": lambda: round_trip_ns(bench.measured(command, "--enable", "ucx")),
    }
    samples = interleave(variants, bench.rounds(21))
    with_ucx, without = samples["ucx"], samples["sonde"]
    yield Figure("A bare round trip over shared memory", samples["bare"], "ns")
    yield Figure("The same under sonde", without, "ns")
    yield Figure("UCX's counters add", differences(with_ucx, without), "ns")
    yield Figure("Slowdown by UCX's counters", ratios(with_ucx, without), "x", 1.25)


def lammps(bench: Bench) -> Iterator[Figure]:
    command: Command = [*OVER_UCX, *bench.launch(2, "lmp", "-in", MELT, "-log", "none")]
    variants = {
        "bare": lambda: loop_ms(bench, command),
        "sonde": lambda: loop_ms(bench, bench.measured(command)),
        "both": lambda: loop_ms(bench, bench.measured(command, "--enable", "ucx,nic")),
    }
    samples = interleave(variants, bench.rounds(31))
    both = samples["both"]
    yield Figure("LAMMPS, ucx and nic against sonde", ratios(both, samples["sonde"]), "x", 1.02)
    yield Figure("LAMMPS, ucx and nic against bare", ratios(both, samples["bare"]), "x", 1.02)


def measure(bench: Bench) -> Iterator[Figure]:
    yield from ping_pong(bench)
    yield from lammps(bench)
