"""The export to Cube as pycubexr reads it, and Score-P's experiment directory."""

import collections

import pytest

from support.cubes import Cube, assert_equals_report

pytestmark = pytest.mark.command


@pytest.fixture(scope="module")
def run(sonde, openmpi):
    command = openmpi.launch(3, openmpi.build("scorep/grid.c", "-O0"))
    settings = {
        "SCOREP_EXPERIMENT_DIRECTORY": "my experiment",
        "SCOREP_ENABLE_TRACING": "Yes",
        "SCOREP_METRIC_RUSAGE": "ru_utime",
        "SCOREP_MACHINE_NAME": "<cluster>",
    }
    return sonde.run(command, env=settings)


@pytest.fixture(scope="module")
def experiment(run):
    return run.directory.parent / "my experiment"


@pytest.fixture(scope="module")
def cube(experiment):
    return Cube(experiment / "profile.cubex")


def test_the_experiment_has_profile_trace_and_manifest(experiment):
    names = {"MANIFEST.md", "profile.cubex", "traces", "traces.def", "traces.otf2"}
    assert {path.name for path in experiment.iterdir()} == names
    manifest = (experiment / "MANIFEST.md").read_text()
    assert "`profile.cubex`" in manifest
    assert "`traces.otf2`" in manifest


def test_the_export_is_the_same_profile(run, cube, tmp_path):
    run.sonde("export", run.directory, "--to", "cubex", "-o", tmp_path / "p.cubex")
    assert Cube(tmp_path / "p.cubex").values == cube.values


def test_every_time_and_visit_is_the_reports(run, cube):
    assert_equals_report(cube, run)
    assert cube.values["visits"][1, 0, ("main", "collectives", "reduce", "MPI_Allreduce")] == 2
    assert cube.values["visits"][2, 0, ("main", "collectives", "MPI_Bcast")] == 2


def test_the_root_has_each_threads_time(run, cube):
    for rank, thread in cube.places:
        rows = run.rows("paths", by="thread", rank=rank, thread=thread)
        total = sum(row["self_s"] or 0 for row in rows)
        assert cube.values["time"].get((rank, thread, ()), 0) == pytest.approx(total)


def test_every_sample_is_a_hit(run, cube):
    rows = [row for row in run.rows("paths", by="thread") if row["samples"]]
    assert cube.values["hits"] == {
        (row["rank"], row["thread"], tuple(row["path"])): row["samples"] for row in rows
    }
    assert any("work" in path for _, _, path in cube.values["hits"])


BYTES = {
    ("bytes_sent", "bytes_received"): {
        "MPI_Sendrecv": ([100, 101, 102], [102, 100, 101]),
        "MPI_Bcast": ([30, 30, 0], [20, 20, 20]),
        "MPI_Reduce": ([20, 20, 20], [60, 0, 0]),
        "MPI_Allreduce": ([120, 120, 120], [120, 120, 120]),
        "MPI_Scan": ([120, 80, 40], [40, 80, 120]),
        "MPI_Exscan": ([100, 50, 0], [0, 50, 100]),
        "MPI_Reduce_scatter_block": ([180, 180, 180], [180, 180, 180]),
        "MPI_Allgather": ([210, 210, 210], [210, 210, 210]),
        "MPI_Gather": ([80, 80, 80], [240, 0, 0]),
    },
    ("bytes_put", "bytes_get"): {"MPI_Put": ([24] * 3, [0] * 3), "MPI_Get": ([0] * 3, [16] * 3)},
    ("io_bytes_written", "io_bytes_read"): {
        "MPI_File_write_at": ([200] * 3, [0] * 3),
        "MPI_File_read_at": ([0] * 3, [90] * 3),
    },
}


@pytest.mark.parametrize("metrics", BYTES, ids=lambda pair: pair[0])
def test_bytes_follow_scoreps_rule(cube, metrics):
    names = {path[-1] for metric in metrics for _, _, path in cube.values[metric]}
    found = {name: tuple(cube.by_rank(metric, name) for metric in metrics) for name in names}
    assert {name: sums for name, sums in found.items() if name.startswith("MPI_")} == BYTES[metrics]


def test_a_counter_adds_up_to_the_reports(run, cube):
    reported = collections.Counter()
    for row in run.rows("counters", by="thread", name="ru_utime"):
        reported[row["rank"], row["thread"] or 0, ()] += row["value"]
    stored = cube.values["ru_utime"]
    assert {key: stored[key] for key in stored if not key[2]} == pytest.approx(+reported)
    assert cube.metrics["ru_utime"].metric_type == "INCLUSIVE"
    assert any(path for _, _, path in stored)


def test_a_gauge_stands_at_the_root(run, cube):
    rows = run.rows("counters", by="rank", name="peak_memory")
    assert cube.values["peak_memory"] == {(row["rank"], 0, ()): row["value"] for row in rows}


def test_regions_have_scoreps_roles(cube):
    roles = {
        "grid": ("measurement", "artificial"),
        "main": ("sampling", "function"),
        "pthread_join": ("pthread", "thread wait"),
        "MPI_Sendrecv": ("mpi", "point2point"),
        "MPI_Bcast": ("mpi", "one2all"),
        "MPI_Reduce": ("mpi", "all2one"),
        "MPI_Gather": ("mpi", "all2one"),
        "MPI_Allgather": ("mpi", "all2all"),
        "MPI_Reduce_scatter_block": ("mpi", "all2all"),
        "MPI_Scan": ("mpi", "other collective"),
        "MPI_Put": ("mpi", "rma"),
        "MPI_Win_fence": ("mpi", "function"),
        "MPI_File_open": ("mpi", "file io metadata"),
    }
    regions = {name: cube.region(name) for name in roles}
    assert {n: (r.findtext("paradigm"), r.findtext("role")) for n, r in regions.items()} == roles
    assert regions["main"].get("mod").endswith("scorep/grid.c")


def test_system_tree_and_topologies(run, cube):
    nodes = [node.findtext("name") for node in cube.anchor.iter("systemtreenode")]
    assert nodes == ["machine <cluster>", "node " + run.row("ranks", rank=0)["host"]]
    assert cube.grid('<a & "b">???') == (
        [(3, "true"), (1, "false")],
        {(0, 0): "0 0", (1, 0): "1 0", (2, 0): "2 0"},
    )
    _, points = cube.grid("Process x Thread")
    assert points == {(rank, thread): f"{rank} {thread}" for rank, thread in cube.places}


@pytest.fixture(scope="module")
def annotated(sonde, build):
    program = build("scorep/annotated.c", "-I", sonde.include, "-ldl")
    run = sonde.run([program], env={"SCOREP_EXPERIMENT_DIRECTORY": "."})
    return Cube(run.directory.parent / "profile.cubex")


def test_parameters(annotated):
    step = ("main", "solve", "step")
    visits = annotated.values["visits"]
    assert [visits[0, 0, (*step, name)] for name in ("level=0", "level=-1")] == [3, 2]
    assert annotated.cnodes[(*step, "level=-1")].parameters == {"level": -1}
    assert annotated.cnodes[(*step, "level=0", 'kind=a="<b>"')].parameters == {"kind": 'a="<b>"'}
    assert visits[0, 0, ("main", "solve", "# odd *??")] == 1


def test_user_metrics(annotated):
    cells = {path[-1]: value for (_, _, path), value in annotated.values["cells"].items() if path}
    assert (cells["solve"], cells["level=0"], cells["level=-1"]) == (60, 36, 24)
    assert annotated.values["user:time"] == {
        (0, 0, path): -1.5 for path in ((), ("main",), ("main", "solve"))
    }


def test_a_topology_of_the_programs(annotated):
    assert annotated.grid("plane") == ([(4, "true"), (5, "false")], {(0, 0): "3 2"})
