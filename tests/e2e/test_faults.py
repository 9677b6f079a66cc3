"""A few kills and shortages of each kind. `make test-faults` runs many: see fault_campaign.py."""

import sys

import pytest

from support.faults import kill_a_run, run_short_of
from support.processes import execute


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


FILL_AFTER_A_CHECKPOINT = """
import glob, subprocess, time
while not glob.glob("disk/run/*.host"):
    time.sleep(0.05)
subprocess.run("cat /dev/zero > disk/ballast", shell=True, env={})
"""


def test_an_end_that_cannot_be_saved_does_not_look_like_running(sonde):
    """The copy is the run as other hosts see it, which cannot reach the spool."""
    folder = sonde.new_folder()
    (folder / "disk").mkdir()
    script = 'mount -t tmpfs -o size=1m none disk && "$@" && cp -r disk/run copy'
    script += ' && rm disk/ballast && "$1" report disk/run && cp -r disk/run recovered'
    run = [sonde.path, "run", "-o", "disk/run", "--storage", "network"]
    command = ["sh", "-c", script, "sh", *run, sys.executable, "-c", FILL_AFTER_A_CHECKPOINT]
    namespace = ["unshare", "--map-root-user", "--mount"]
    result = execute([*namespace, *command], cwd=folder, env={"SONDE_SPOOL_DIR": folder})
    said = " ".join(result.stderr.split())
    assert "No space left on device" in said and "had not ended yet" not in said
    assert "its data ends at its last checkpoint" in said
    assert sonde.open(folder / "copy").row("ranks")["state"] == "died"
    assert sonde.open(folder / "recovered").row("ranks")["state"] == "finished"
