"""`sonde export` and `sonde report` under a launcher, against the same command in one process."""

import functools
import shutil
import time
from collections import Counter, defaultdict

import pytest

from support import traffic
from support.hosts import hosts  # noqa: F401
from support.processes import execute, started
from support.timelines import Otf2

pytestmark = pytest.mark.command

GRID = "timeline/grid.c"


@functools.lru_cache(maxsize=None)
def _definition(thing):
    return (type(thing).__name__, *(_plain(getattr(thing, field.name)) for field in thing._fields))


def _plain(value):
    """Without the numbers of definitions, which are in the order of their first use."""
    if hasattr(value, "_ref"):
        return _definition(value)
    if isinstance(value, dict):
        return frozenset(map(_plain, value.items()))
    if isinstance(value, (list, tuple)):
        return tuple(map(_plain, value))
    return getattr(value, "value", value)


def exported(sonde, run, *options, launch=lambda *command: command):
    """The warnings, the files, the events by location, and the definitions."""
    folder = sonde.new_folder()
    command = launch(sonde.path, "export", run.directory, "--to", "otf2", "-o", "out", *options)
    result = execute(command, cwd=folder)
    assert not list(run.directory.glob(".sonde-team*"))
    archive = Otf2(folder / "out")
    events = defaultdict(list)
    for location, event in archive.events:
        events[_plain(location)].append((type(event).__name__, _plain(vars(event))))
    kinds = ("regions", "groups", "comms", "rma_wins", "io_handles", "source_code_locations")
    defined = Counter(_plain(each) for kind in kinds for each in getattr(archive.definitions, kind))
    clock = archive.definitions.clock_properties
    files = sorted(path.relative_to(folder) for path in folder.rglob("*"))
    return result.stderr, files, events, defined, (clock.global_offset, clock.trace_length)


def team(mpi, size):
    return functools.partial(mpi.launch, size)


@pytest.fixture(scope="module")
def grid(sonde, openmpi):
    return sonde.run(openmpi.launch(3, openmpi.build(GRID)), "--trace")


@pytest.fixture(scope="module")
def alone(sonde, grid):
    return exported(sonde, grid)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_team_exports_what_one_process_does(sonde, grid, alone, mpi, size):
    assert exported(sonde, grid, launch=team(mpi, size)) == alone


def test_a_selection_and_more_members_than_ranks(sonde, grid, mpich):
    options = ("--ranks", "1-2")
    assert exported(sonde, grid, *options, launch=team(mpich, 4)) == exported(sonde, grid, *options)


@pytest.mark.parametrize(
    "source, flags",
    [("mpi/one_sided.c", traffic.FLAGS), ("openmp/hybrid.c", ["-fopenmp"]), ("io/parallel.c", [])],
)
def test_windows_threads_and_files(sonde, openmpi, mpich, source, flags):
    run = sonde.run(openmpi.launch(2, openmpi.build(source, *flags)), "--trace")
    assert exported(sonde, run, launch=team(mpich, 2)) == exported(sonde, run)


def test_a_rank_that_died(sonde, openmpi, mpich):
    run = sonde.run(openmpi.launch(2, openmpi.build(GRID), "die"), "--trace", status=None)
    assert exported(sonde, run, launch=team(mpich, 2)) == exported(sonde, run)


def test_a_damaged_trace_is_reported_whichever_member_reads_it(sonde, openmpi, mpich):
    run = sonde.run(openmpi.launch(2, openmpi.build("timeline/wildcards.c")), "--trace")
    (trace,) = run.directory.glob("*.trace")
    head, *chunks = trace.read_bytes().split(b"SONDECHK")
    spoilt = [chunk[:-1] + bytes([chunk[-1] ^ 1]) for chunk in chunks]
    trace.write_bytes(b"SONDECHK".join([head, *spoilt]))
    shared, lone = exported(sonde, run, launch=team(mpich, 2)), exported(sonde, run)
    assert "rank 1 ends early" in shared[0]
    assert sorted(shared[0].splitlines()) == sorted(lone[0].splitlines())
    assert shared[1:] == lone[1:]


def test_clocks_that_need_corrections(sonde, openmpi, mpich, hosts, build):  # noqa: F811
    """The second host's clock runs faster than alignment allows for."""
    skewed = (
        f'[ "$(hostname)" = {hosts.names[0]} ] && exec "$@"; '
        'exec env ASAN_OPTIONS=verify_asan_link_order=0 SKEW_PPM=300000 LD_PRELOAD="$0" "$@"'
    )
    directory = sonde.new_folder() / "run.sonde"
    measured = (sonde.path, "run", "-o", directory, "--trace", "--clock", "monotonic", "--quiet")
    library = build("timeline/skew.c", "-shared", "-fPIC")
    execute(
        hosts.launch(openmpi, 2, "sh", "-c", skewed, library, *measured, "--", openmpi.build(GRID))
    )
    run = sonde.open(directory)
    shared = exported(sonde, run, launch=team(mpich, 3))
    assert shared == exported(sonde, run) and "could not be aligned exactly" in shared[0]
    words = ("report", directory, "--view", "waits", "--format", "json")
    assert execute(mpich.launch(3, sonde.path, *words)).stdout == sonde(*words).stdout


@pytest.mark.parametrize(
    "size, options",
    [(1, "waits"), (2, "causes"), (3, "critical-path"), (4, "waits --by rank --ranks 1-2")],
)
def test_a_team_finds_the_waits_that_one_process_does(sonde, grid, mpi, size, options):
    words = ("report", grid.directory, "--format", "json", "--view", *options.split())
    shared = execute(mpi.launch(size, sonde.path, *words))
    assert (shared.stdout, shared.stderr) == (sonde(*words).stdout, "")
    assert '"time_s"' in shared.stdout and '"estimated": true' not in shared.stdout
    assert not list(grid.directory.glob(".sonde-team*"))


def test_the_survey_of_an_assistant_resolves_wildcards(sonde, openmpi, mpich):
    run = sonde.run(openmpi.launch(2, openmpi.build("timeline/wildcards.c")), "--trace")
    words = ("report", run.directory, "--view", "waits")
    for size in (2, 3):
        shared = execute(mpich.launch(size, sonde.path, *words)).stdout
        assert shared == sonde(*words).stdout and "20,001 matched, 0 not" in shared


def test_without_a_trace_the_first_estimates(sonde, openmpi, mpich):
    run = sonde.run(openmpi.launch(2, openmpi.build(GRID)))
    words = ("report", run.directory, "--view", "waits")
    shared = execute(mpich.launch(3, sonde.path, *words))
    assert (shared.stdout, shared.stderr) == (sonde(*words).stdout, "")


def test_one_rank_alone_does_not_hang(sonde, grid, mpich):
    words = ("report", grid.directory, "--view", "waits")
    script = '[ "$PMI_RANK" = 0 ] || exec "$@"'
    lone = execute(mpich.launch(2, "sh", "-c", script, "sh", sonde.path, *words))
    assert lone.stdout == sonde(*words).stdout
    assert not list(grid.directory.glob(".sonde-team*"))


def test_a_failure_is_told_once(sonde, grid, mpich):
    words = ("export", grid.directory, "--to", "otf2", "-o", grid.directory)
    result = execute(mpich.launch(3, sonde.path, *words), status=1)
    assert result.stderr == sonde(*words, status=1).stderr
    assert not list(grid.directory.glob(".sonde-team*"))


def test_a_member_that_dies_before_the_others_come(sonde, grid):
    """No launcher ends the others here."""
    directory = shutil.copytree(grid.directory, sonde.new_folder() / "run.sonde")
    command = (sonde.path, "report", directory, "--view", "waits")
    job = {"PMIX_NAMESPACE": directory, "PMIX_SIZE": 2}
    with started(command, env={**job, "PMIX_RANK": 1}) as member:
        while not list(directory.glob(".sonde-team*/here.1")):
            assert member.poll() is None
            time.sleep(0.01)
        member.kill()
        member.wait()
    leader = execute(command, env={**job, "PMIX_RANK": 0}, status=1)
    assert "process 1 of the 2 that share this work has failed" in leader.stderr
    assert not list(directory.glob(".sonde-team*"))
