"""The long campaign of `make test-faults`. KILLS sets the number of killed runs."""

import itertools
import os
import random

import pytest

from support import faults, mpis

STAGES = ("main", "init", "loop", "finalize", "exit")
SHORTAGES = [
    *[(disk, stage, 0) for disk in ("disk", "shm") for stage in STAGES],
    *[(disk, "launch", kib) for disk in ("disk", "shm") for kib in (4, 16, 64, 256)],
    *[("memory", stage, kib) for stage in STAGES[1:] for kib in (64, 1024)],
    *[("memory", "main", mib * 1024) for mib in (64, 256)],
    *[("memory", "launch", mib * 1024) for mib in (256, 512)],
    *[("descriptors", stage, spare) for stage in STAGES[1:] for spare in (1, 2)],
    *[("descriptors", stage, most) for stage in ("launch", "main") for most in (24, 48)],
    ("descriptors", "exit", 0),
]


@pytest.mark.parametrize("number", range(int(os.environ.get("KILLS", "500"))))
def test_kill(sonde, number):
    draw = random.Random(number)
    mpi = draw.choice(mpis.under_test())
    plan = [draw.choice(list(each)) for each in (faults.MOMENTS, faults.VICTIMS, faults.MODES)]
    for attempt in itertools.count():
        outcome = faults.kill_a_run(sonde, mpi, f"{number} {attempt}", *plan)
        if outcome:
            print("\nkilled:", mpi.name, *plan, outcome)
            return


@pytest.mark.parametrize("mode", ["plain", "traced-network"])
@pytest.mark.parametrize(("resource", "stage", "amount"), SHORTAGES)
def test_shortage(sonde, mpi, resource, stage, amount, mode):
    if not faults.run_short_of(sonde, mpi, resource, stage, amount, mode):
        pytest.skip("the program fails in this way without sonde too")
