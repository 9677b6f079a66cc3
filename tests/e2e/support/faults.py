"""Kills and shortages for tests/programs/faults/counted.c, which keeps its own counts."""

import contextlib
import os
import random
import shlex
import signal
import struct
import time
from pathlib import Path

from support.processes import TIME_LIMIT_S, execute, started

COUNTED = ("MPI_Allreduce", "MPI_Sendrecv", "MPI_Iprobe", "MPI_Finalize")
ROUNDS = 40
MOMENTS = ("start-up", "work", "shutdown")
VICTIMS = ("rank", "launcher", "sonde", "all")
MODES = {
    "plain": [],
    "traced": ["--trace"],
    "network": ["--storage", "network"],
    "traced-network": ["--trace", "--storage", "network"],
}


class Counts:
    """The file in which the ranks count their calls."""

    def __init__(self, folder):
        self.path = folder / "counts"
        self.path.write_bytes(bytes(2 * 8 * len(COUNTED)))

    def of(self, rank):
        return dict(zip(COUNTED, struct.unpack_from("4q", self.path.read_bytes(), 32 * rank)))


def _processes(mark):
    """Name and id of the live processes that have `mark` in their environment: those of one job."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if mark in (folder / "environ").read_bytes():
                found.append(((folder / "comm").read_text().strip(), int(folder.name)))
    return found


def _kill(processes, number=signal.SIGKILL):
    for _, pid in processes:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def _wait_until(condition):
    deadline = time.monotonic() + TIME_LIMIT_S
    while not condition():
        assert time.monotonic() < deadline, "the job hangs"
        time.sleep(0.003)


def _await_moment(moment, draw, process, counts):
    """The delays are spread over decades, so that they cover a stage on any machine."""
    if moment == "work":
        round_ = draw.randrange(1, ROUNDS)
        _wait_until(lambda: process.poll() is not None or counts.of(0)["MPI_Sendrecv"] >= round_)
    elif moment == "shutdown":
        _wait_until(lambda: process.poll() is not None or counts.of(0)["MPI_Finalize"])
    time.sleep(10 ** draw.uniform(*{"start-up": (-2, 0), "work": (-5, -3)}.get(moment, (-3, -0.7))))


def _strike(victim, draw, job, mark):
    """Kills the victim, and a little later the rest of the job, as a batch system would."""
    names = {"rank": ("counted",), "launcher": ("mpiexec",), "sonde": ("sonde",), "all": ("",)}
    chosen = [each for each in _processes(mark) if each[0].startswith(names[victim])]
    if victim == "sonde":
        chosen = [each for each in chosen if each[1] == job.pid]
    hit = bool(chosen)
    if hit and victim != "all":
        _kill([draw.choice(chosen)], draw.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM]))
        time.sleep(10 ** draw.uniform(-2, -0.7))
    spared = () if victim == "all" else ("sonde-keeper",)
    while remaining := _processes(mark):
        doomed = [each for each in remaining if each[0] not in spared]
        if victim in ("rank", "launcher"):  # `sonde run` gets to pack what they left.
            doomed = [each for each in doomed if each[1] != job.pid]
        _kill(doomed)
        hit |= bool(doomed)
        time.sleep(0.05)
    return hit


def _check_killed(sonde, directory, counts, ranks, env, traced):
    result = sonde("report", directory, env=env, status=None)
    own = [counts.of(rank) for rank in range(ranks)]
    if result.returncode:
        assert not any(sum(calls.values()) for calls in own), result.stderr
        causes = ("holds no record", "No such file", "not a run", "does not exist")
        assert result.returncode == 1, result.stderr
        assert any(cause in result.stderr for cause in causes), result.stderr
        return "nothing yet"
    run = sonde.open(directory)
    for rank, made in enumerate(own):
        seen = run.calls(rank)
        for name, calls in made.items():
            assert calls - 1 <= seen.get(name, 0) <= calls, (rank, name, made, seen)
    warnings = " ".join(run.report("functions", by="rank")["warnings"])
    assert "damaged" not in warnings and "truncated" not in warnings, warnings
    if traced and own[0]["MPI_Allreduce"]:
        sonde("export", directory, "--to", "perfetto", "-o", directory.parent / "timeline")
    return "incomplete" if "incomplete" in warnings.lower() else "complete"


def kill_a_run(sonde, mpi, seed, moment, victim, mode):
    """Checks what a killed run left, and says how far it had come; None if it ended too soon."""
    draw = random.Random(seed)
    folder = sonde.new_folder()
    counts = Counts(folder)
    ranks = draw.choice([1, 2])
    # Whatever the killed MPI leaves behind is to go with the folder.
    env = {"KILLED_JOB": f"{folder}/", "SONDE_SPOOL_DIR": folder, "TMPDIR": folder}
    env.update({"OMPI_MCA_btl_vader_backing_directory": folder, "UCX_POSIX_DIR": folder})
    mark = f"KILLED_JOB={folder}/".encode()
    launch = mpi.launch(ranks, mpi.build("faults/counted.c"), counts.path, ROUNDS)
    command = [sonde.path, "run", "-o", folder / "run", *MODES[mode], "--", *launch]
    with (folder / "output").open("w") as output:  # noqa: SIM117
        with started(command, env=env, cwd=folder, stdout=output, stderr=output) as job:
            _await_moment(moment, draw, job, counts)
            hit = _strike(victim, draw, job, mark)
    outcome = _check_killed(sonde, folder / "run", counts, ranks, env, "traced" in mode)
    assert not list(folder.glob("sonde-*/*.live")), "a spool was not recovered"
    return outcome if hit else None


def expected_output(ranks):
    """What counted.c prints, worked out without running it."""
    value = 1
    for round_ in range(ROUNDS):
        value = sum(value + rank for rank in range(ranks)) % 1000003 + (3 if round_ % 8 == 0 else 0)
    return [f"rank {rank} has {value}" for rank in range(ranks)]


def run_short_of(sonde, mpi, resource, stage, amount, mode):
    """Checks that a shortage changes nothing. False if the program fails without sonde too.

    `resource` is disk, shm, memory or descriptors. The stage "launch" is before the program starts.
    """
    folder = sonde.new_folder()
    counts = Counts(folder)
    disk = folder / "disk"
    disk.mkdir()
    place = {"disk": disk, "shm": "/dev/shm"}.get(resource)
    program = [mpi.build("faults/counted.c"), counts.path, ROUNDS]
    program += [resource, stage, f"{place}/ballast" if place else amount]
    if stage == "launch" and not place:
        flag = {"memory": f"--as={amount * 1024}", "descriptors": f"--nofile={amount}"}[resource]
        program = ["prlimit", flag, *program]
    size = f"{amount}k" if stage == "launch" else "32m"
    mount = f"mount -t tmpfs -o size={size} none {place}" if place else "true"
    env = {"SONDE_SPOOL_DIR": None if resource == "shm" else folder, "UCX_TLS": "self"}

    def attempt(*measure):
        launch = shlex.join(map(str, [*measure, *mpi.launch(1, *program)]))
        script = f"{mount} || exit 99; {launch}; status=$?; cp -r {disk}/run .; exit $status"
        namespace = ["unshare", "--map-root-user", "--mount"] if place else []
        result = execute([*namespace, "sh", "-c", script], env=env, cwd=folder, status=None)
        assert result.returncode != 99, result.stderr
        printed = [line for line in result.stdout.splitlines() if line.startswith("rank ")]
        return (result.returncode, printed) == (0, expected_output(1)), result

    unharmed, result = attempt(sonde.path, "run", "-o", disk / "run", *MODES[mode], "--")
    if not unharmed:
        assert not attempt()[0], f"only sonde's run fails:\n{result.stdout}\n{result.stderr}"
        return False
    _check_short(sonde, folder / "run", counts.of(0), result.stderr)
    return True


def _check_short(sonde, directory, made, said):
    """Counts are exact, or too low with a warning."""
    if sonde("report", directory, status=None).returncode:
        assert "sonde:" in said, said
        return
    run = sonde.open(directory)
    assert "had not ended yet" not in said, said
    assert not run.rows("ranks", state="running")
    seen = {name: run.calls().get(name, 0) for name in made}
    assert all(seen[name] <= made[name] for name in made), (made, seen)
    assert seen == made or run.report("functions")["warnings"], (made, seen)
