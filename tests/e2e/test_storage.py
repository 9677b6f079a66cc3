"""Runs on a network file system, which is forced: checkpoints, lost hosts, litter."""

# ruff: noqa: F811

import contextlib
import os
import re
import time
from pathlib import Path

import pytest

from support.hosts import hosts  # noqa: F401
from support.processes import TIME_LIMIT_S, execute, started

NETWORK = ("--storage", "network")
KEEPER = "sonde-keeper"


def wait_until(condition):
    deadline = time.monotonic() + TIME_LIMIT_S
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


def spools(hosts, host):
    names = execute(hosts.on(host, "ls", "/dev/shm")).stdout.split()
    return [name for name in names if name.startswith("sonde-")]


def keepers(hosts, host):
    return sorted(pid for pid, name in hosts.processes(host).items() if name == KEEPER)


def assert_tidy(hosts):
    for host in (0, 1):
        wait_until(lambda host=host: not keepers(hosts, host))
        assert spools(hosts, host) == []


class Job:
    """storage/phases.c under `sonde run`, with half of its ranks on each host."""

    def __init__(self, sonde, folder, process, ranks):
        self.sonde, self.folder, self.process, self.ranks = sonde, folder, process, ranks
        self.directory = folder / "run.sonde"
        self.pids = self._await_phase()

    def _await_phase(self):
        lines = [self.process.stdout.readline() for _ in range(self.ranks)]
        assert all(lines), self.process.stderr.read()
        return [pid for _, pid in sorted(tuple(map(int, line.split())) for line in lines)]

    def go_on(self):
        (self.folder / "go").touch()
        self._await_phase()

    def finish(self):
        """Returns what `sonde run` said."""
        (self.folder / "end").touch()
        return self.process.communicate(timeout=TIME_LIMIT_S)[1]

    def read(self):
        """The run as a third host sees it."""
        return self.sonde.open(self.directory)

    def barriers(self):
        if len(list(self.directory.glob("*.host"))) < min(2, self.ranks):
            return []
        rows = self.read().rows("functions", by="rank", name="MPI_Barrier")
        return [row["calls"] for row in sorted(rows, key=lambda row: row["rank"])]

    def await_checkpoint(self, barriers):
        wait_until(lambda: self.barriers() == [barriers] * self.ranks)


@contextlib.contextmanager
def job(sonde, hosts, mpi, ranks, *options, inside=False):
    folder = sonde.new_folder()
    run = (sonde.path, "run", "-o", folder / "run.sonde", *NETWORK, *options, "--")
    program = mpi.build("storage/phases.c")
    if inside:
        command = hosts.launch(mpi, ranks, *run, program)
    else:
        launch = hosts.launch(mpi, ranks, program)
        command = hosts.on(0, *run, *launch[len(hosts.on(0)) :])
    with started(command, cwd=folder) as process:
        yield Job(sonde, folder, process, ranks)


def check_files_while_running(hosts, running):
    for rank, pid in enumerate(running.pids):
        maps = execute(hosts.on(rank // 2, "cat", f"/proc/{pid}/maps")).stdout
        assert str(running.directory) not in maps
        assert re.search(r"rw-s .*/dev/shm/sonde-.*\.live", maps)
        assert re.search(r"rw-s .*/dev/shm/sonde-.*/\.counters\.", maps)
    for host in (0, 1):
        (spool,) = spools(hosts, host)
        listing = execute(hosts.on(host, "ls", f"/dev/shm/{spool}")).stdout
        assert listing.count(hosts.names[host]) == listing.count(".live") == 2
    assert not list(running.directory.rglob("*.live*"))
    shared = {"manifest", "symbols", "snapshots"}
    for file in set(os.listdir(running.directory)) - shared:
        assert any(name in file for name in hosts.names)


def replace_keeper(hosts, host):
    """The keeper leads a session; its deputy is the other member."""
    before = keepers(hosts, host)
    assert len(before) == 2
    (leader,) = (pid for pid in before if os.getsid(pid) == pid)
    hosts.kill(host, [leader])
    wait_until(lambda: len(set(keepers(hosts, host)) - {leader}) == 2)


@pytest.mark.parametrize("inside", [False, True], ids=["outside", "inside"])
def test_a_job_from_start_to_end(sonde, hosts, openmpi, inside):
    options = ("--checkpoint-interval", 1, "--trace", "--pcontrol", "recording", "--enable", "nic")
    with job(sonde, hosts, openmpi, 4, *options, inside=inside) as running:
        running.await_checkpoint(10)
        check_files_while_running(hosts, running)
        ranks = running.read().report("ranks")
        assert [row["state"] for row in ranks["rows"]] == ["running"] * 4
        age = (
            r"the data of running ranks is up to [\d.]+ s old \(host .*\); hosts save it every 1 s"
        )
        assert any(re.fullmatch(age, warning) for warning in ranks["warnings"])

        replace_keeper(hosts, 1)
        running.go_on()
        running.await_checkpoint(15)
        said = running.finish()
    assert running.process.returncode == 0 and "incomplete" not in said, said
    assert_tidy(hosts)

    run = running.read()
    assert running.barriers() == [15] * 4
    assert run.row("summary")["complete"] and run.row("summary")["hosts"] == 2
    assert run.rows("counters", source="nic")
    assert not [text for text in run.report("waits")["warnings"] if "trace" in text]
    per_host = {f"{host}.host" for host in hosts.names} | {"manifest"}
    assert set(os.listdir(run.directory)) == per_host | {"symbols", "snapshots"}
    assert set(os.listdir(run.directory / "snapshots/1")) == per_host
    assert sonde.open(run.directory / "snapshots/1").calls()["MPI_Barrier"] == 40


def test_killed_ranks_keep_all_their_data(sonde, hosts, mpi):
    with job(sonde, hosts, mpi, 2, "--checkpoint-interval", 3600) as running:
        wait_until(lambda: len(list(running.directory.glob("*.host"))) == 2)
        running.go_on()
        hosts.kill(1, [running.pids[1]])
        said = running.process.communicate(timeout=TIME_LIMIT_S)[1]
    assert "ranks 0-1 died" in said and "was lost" not in said, said
    assert running.barriers() == [15, 15]
    assert_tidy(hosts)


def test_a_lost_host_is_named_and_its_records_recovered(sonde, hosts, openmpi, build):
    with job(sonde, hosts, openmpi, 2, "--checkpoint-interval", 1, "--trace") as running:
        running.await_checkpoint(10)
        execute(hosts.on(1, "kill", "-s", "STOP", *keepers(hosts, 1)))
        running.go_on()
        hosts.kill(1, hosts.processes(1))
        said = running.process.communicate(timeout=TIME_LIMIT_S)[1]
    assert f"host {hosts.names[1]} was lost" in " ".join(said.split())
    assert running.barriers() == [15, 10]
    ranks = running.read().report("ranks")
    assert [row["state"] for row in ranks["rows"]] == ["died"] * 2
    (lost,) = (warning for warning in ranks["warnings"] if "was lost" in warning)
    assert hosts.names[1] in lost and lost.endswith("up to 1 s are missing")
    assert not [text for text in running.read().report("waits")["warnings"] if "damaged" in text]

    # The host's memory has survived, as when a batch system kills a job. The next job finds it.
    assert len(spools(hosts, 1)) == 1
    later = (sonde.path, "run", "-q", *NETWORK, build("storage/lonely.c"))
    execute(hosts.on(1, *later), cwd=sonde.new_folder(), status=7)
    assert_tidy(hosts)
    assert running.barriers() == [15, 15]
    assert "was lost" not in running.read().text()
    assert not list(running.directory.glob("*.lost"))


@contextlib.contextmanager
def preloaded(sonde, hosts, build, run):
    """storage/lonely.c on host 0, without `sonde run`. Yields it and its first line."""
    settings = (f"LD_PRELOAD={sonde.library}", "SONDE_STORAGE=network", f"SONDE_OUTPUT={run}")
    command = hosts.on(0, "env", "--block-signal=CHLD", *settings, build("storage/lonely.c"))
    with started(command) as process:
        yield process, process.stdout.readline()


UNDISTURBED = "SIGCHLD 0, SIGTERM blocked 0, childless 1, threads 1, descriptors 3\n"


def test_the_program_sees_nothing_of_the_keeper(sonde, hosts, build):
    with preloaded(sonde, hosts, build, sonde.new_folder()) as (process, line):
        assert line == UNDISTURBED
        wait_until(lambda: len(keepers(hosts, 0)) == 2)
        for pid in keepers(hosts, 0):
            files = execute(hosts.on(0, "ls", "-l", f"/proc/{pid}/fd", f"/proc/{pid}/cwd")).stdout
            assert "pipe:" not in files and "cwd -> /\n" in files
        assert process.communicate(timeout=TIME_LIMIT_S) == ("", "")
    assert_tidy(hosts)


def leave_litter(sonde, hosts, build):
    run = sonde.new_folder()
    with preloaded(sonde, hosts, build, run):
        wait_until(lambda: list(run.glob("*.host")) and not list(run.glob("*.tmp")))
        hosts.kill(0, hosts.processes(0))
    wait_until(lambda: not hosts.processes(0))
    assert len(spools(hosts, 0)) == 1
    return run


def test_a_report_on_the_host_recovers_litter(sonde, hosts, build):
    run = leave_litter(sonde, hosts, build)
    assert sonde.open(run).row("ranks")["state"] == "running"
    execute(hosts.on(0, sonde.path, "report", run))
    assert sonde.open(run).row("ranks")["state"] == "died"
    assert_tidy(hosts)


def test_litter_without_its_run_goes_after_a_day(sonde, hosts, build):
    run = leave_litter(sonde, hosts, build)
    (litter,) = spools(hosts, 0)
    run.rename(run.with_suffix(".moved"))
    for age, left in (("23 hours ago", [litter]), ("25 hours ago", [])):
        execute(hosts.on(0, "touch", "-d", age, f"/dev/shm/{litter}"))
        name = run if left else sonde.new_folder()  # A new run of the old name gets none of it.
        with preloaded(sonde, hosts, build, name) as (process, _):
            process.communicate(timeout=TIME_LIMIT_S)
        wait_until(lambda: not keepers(hosts, 0))
        assert spools(hosts, 0) == left
        assert sonde.open(name).row("summary")["complete"]


@pytest.mark.parametrize("free_pages", [0, 1, 8])
def test_full_local_memory_leaves_the_program_alone(sonde, hosts, build, free_pages):
    filler = Path("/dev/shm/filler")
    execute(hosts.on(0, "mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", "/dev/shm"))
    try:
        size = (1 << 20) - free_pages * os.sysconf("SC_PAGESIZE")
        execute(hosts.on(0, "fallocate", "-l", size, filler))
        with preloaded(sonde, hosts, build, sonde.new_folder()) as (process, line):
            said = process.communicate(timeout=TIME_LIMIT_S)[1]
        assert (line, process.returncode) == (UNDISTURBED, 7)
        assert said.count("\n") == 1 and "No space left on device" in said
        assert_tidy(hosts)
    finally:
        execute(hosts.on(0, "umount", "--lazy", "/dev/shm"))
