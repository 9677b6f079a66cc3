"""A few kills and shortages of each kind. `make test-faults` runs many: see fault_campaign.py."""

import pytest

from support.faults import kill_a_run, run_short_of


@pytest.mark.parametrize(
    ("moment", "victim", "mode"),
    [
        ("start-up", "sonde", "plain"),
        ("work", "rank", "traced"),
        ("work", "all", "network"),
        ("shutdown", "launcher", "traced-network"),
    ],
)
def test_a_killed_run_has_every_finished_call(sonde, mpi, moment, victim, mode):
    kill_a_run(sonde, mpi, f"{moment} {victim}", moment, victim, mode)


@pytest.mark.parametrize(
    ("resource", "stage", "amount", "mode"),
    [
        ("disk", "init", 0, "traced"),
        ("disk", "exit", 0, "network"),
        ("shm", "init", 0, "network"),
        ("memory", "init", 1024, "traced"),
        ("memory", "exit", 64, "plain"),
        ("descriptors", "init", 1, "traced"),
        ("descriptors", "exit", 0, "network"),
    ],
)
def test_a_shortage_changes_no_result(sonde, mpich, resource, stage, amount, mode):
    assert run_short_of(sonde, mpich, resource, stage, amount, mode)
