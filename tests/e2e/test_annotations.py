"""A program's own regions, parameters, metrics, pauses, metadata and topologies."""

import csv
import io
import shutil
import sys

import pytest

from support.processes import ROOT, execute
from support.programs import PROGRAMS

STRICT = ("-O1", "-Wall", "-Wextra", "-Werror")


def include(sonde):
    return f"-I{sonde.include}"


def library(sonde):
    return sonde.prefix / "lib/libsonde_annotate.a"


def paths(run, *options):
    """The calls of annotated paths, which are cut down to their regions and parameters."""
    rows = [row for row in run.rows("paths", *options) if row["kind"] in ("region", "parameter")]
    names = {row["name"] for row in rows}
    found = {}
    for row in rows:
        steps = [name for name in row["path"] if name in names]
        # A function and a region may share a name.
        key = " > ".join(name for i, name in enumerate(steps) if steps[i - 1 : i] != [name])
        found[key] = found.get(key, 0) + (row["calls"] or 0)
    return {key: calls for key, calls in found.items() if calls}


def warnings(run):
    return run.report("paths")["warnings"]


def metrics(run):
    return {row["name"]: row["value"] for row in run.rows("counters", source="user")}


@pytest.fixture(scope="module")
def solver(sonde, openmpi):
    program = openmpi.build("annotations/solver.c", include(sonde), "-O1")
    return sonde.run_unchanged(openmpi.launch(2, program), "--trace")


def test_regions_and_mpi_calls_share_a_tree(solver):
    calls = {tuple(row["path"]): row["calls"] for row in solver.rows("paths", kind="mpi")}
    for step in range(5):
        parity = "parity=odd" if step % 2 else "parity=even"
        above = ("main", "step", f"instance={step}", "solve", "sweep", parity, "sign=-1")
        assert calls[(*above, "MPI_Barrier")] == 2
    assert calls["main", "start_timer", "timer", "MPI_Allreduce"] == 2
    assert not warnings(solver)


def test_a_pause_hides_only_what_lies_wholly_in_it(solver):
    assert solver.row("functions", name="sweep")["calls"] == 10
    assert solver.row("paths", path=["main", "began paused"])["calls"] == 2
    assert solver.row("paths", path=["main", "began paused", "MPI_Bcast"])["calls"] == 2


def test_metrics(solver):
    assert metrics(solver)["cells"] == 2 * (-1 + 0 + 1 + 2 + 3)
    level = solver.row("counters", by="rank", rank=1, name="residual")
    assert (level["value"], level["unit"]) == (8, "m")
    rows = [row for row in solver.rows("counter-paths", name="cells") if "sign=-1" in row["path"]]
    assert {row["path"][2]: row["value"] for row in rows}["instance=4"] == 6


def test_metadata_and_topologies(solver):
    assert solver.rows("metadata") == [
        {"name": "mesh", "value": "fine", "ranks": "0-1"},
        {"name": "role", "value": "leader", "ranks": "0"},
        {"name": "role", "value": "worker", "ranks": "1"},
    ]
    assert "fine" in solver.result.stderr
    rows = solver.rows("topologies", name="grid", axes="x: 2 (periodic), y: 3", thread=0)
    assert [(row["rank"], row["coordinates"]) for row in rows] == [(0, "0,2"), (1, "1,1")]


@pytest.fixture(scope="module")
def events(sonde, solver):
    """The lines that OTF2's own tool prints for rank 0."""
    folder = sonde.new_folder() / "otf2"
    sonde("export", solver.directory, "--to", "otf2", "--ranks", "0", "-o", folder)
    return execute(["otf2-print", *folder.glob("*.otf2")]).stdout.splitlines()


def test_a_trace_has_every_value(events):
    def values(name):
        lines = [line for line in events if f'"user:{name}"' in line]
        return [float(line.split(";")[-1].strip(" )")) for line in lines]

    assert values("cells") == [-1, -1, 0, 2, 5]
    assert values("residual") == [8, 4, 2, 1, 0.5]


def test_a_trace_nests_its_regions(events):
    stack, inside = [], []
    for line in events:
        if line.startswith("ENTER"):
            stack.append(line.split('"')[1])
            inside.append(tuple(stack))
        elif line.startswith("LEAVE"):
            assert stack.pop() == line.split('"')[1]
    assert not stack
    assert sum(path[-1] == "sweep" for path in inside) == 5
    assert [path[-2] for path in inside if path[-1] == "MPI_Bcast"] == ["began paused"]
    assert [path[-2] for path in inside if path[-1] == "MPI_Barrier"] == ["sign=-1"] * 5


def test_regions_in_openmp_and_instrumented_functions(sonde):
    folder = sonde.new_folder()
    source = PROGRAMS / "annotations/mixed.c"
    sonde("cc", "gcc", "-O1", "-g", "-fopenmp", source, "-o", folder / "mixed")
    run = sonde.run([folder / "mixed"], "--trace", env={"OMP_WAIT_POLICY": "passive"})
    calls = paths(run)
    assert calls["timer"] == 3
    assert calls["timer > n=1"] == 3
    assert (calls["share"], calls["share > row"]) == (2, 10)
    assert calls["n=2"] == 4
    assert not warnings(run)
    sonde("export", run.directory, "--to", "otf2", "-o", folder / "otf2")


@pytest.fixture(scope="module")
def case(sonde, build):
    # Not position-independent, where a weak symbol of sonde's could not be found.
    program = build("annotations/cases.c", include(sonde), *STRICT, "-fno-pie", "-no-pie")
    return lambda name, *options, **keywords: sonde.run([program, name], *options, **keywords)


def test_wrong_nesting_gets_one_warning(case):
    run = case("crossed")
    assert paths(run) == {"A": 3, "A > B": 3, "after": 1}
    (warning,) = warnings(run)
    assert '"A" ended before "B"' in warning


def test_a_longjmp_skips_an_end(case):
    assert paths(case("jumped")) == {"outer": 1, "outer > skipped": 1, "after": 1}


def test_depth_has_a_limit(case):
    run = case("deep")
    assert paths(run) == {"level": 192, "after": 1}
    (warning,) = warnings(run)
    assert "192 deep" in warning


def test_open_regions_end_with_their_thread(case):
    run = case("unended")
    expected = {"task": 4000, "left by thread": 4, "left by exit": 1, "left by exit > n=1": 1}
    assert paths(run) == expected
    assert not warnings(run)


def test_a_killed_run_names_its_region(case):
    run = case("killed", status=None)
    assert paths(run)["done"] == 1
    assert run.row("ranks")["inside"] == "doomed"


def test_a_forked_child_is_recorded(case):
    run = case("forked")
    assert paths(run) == {"parent": 1, "child": 1}
    assert metrics(run) == {"children": 7}
    assert not warnings(run)


def test_unbounded_values_end_in_other(case):
    run = case("values", "--parameter-limit", "3")
    first = {f"loop > i={i}": 1 for i in range(3)}
    assert paths(run) == {"loop": 1, **first, "loop > i=other": 19997}
    (warning,) = warnings(run)
    assert "first 3 " in warning


@pytest.mark.command
def test_any_bytes_stay_text(case):
    run = case("names")
    calls = paths(run)
    assert calls.pop("x" * 1024) == 1
    assert calls.pop("(unnamed)") == 2
    assert [name[:5] for name in calls] == ["=cmd|"]
    for view in ("summary", "paths", "functions", "metadata"):
        assert "\033" not in run.text("--view", view)
    for view in ("functions", "metadata"):
        for row in csv.reader(io.StringIO(run.text("--view", view, "--format", "csv"))):
            assert not any(cell.startswith(("=", "@")) for cell in row)


def test_samples_lie_below_regions_and_pauses_take_no_time(case):
    run = case("timed")
    assert run.row("paths", path=["main", "timed", "hot", "burn"])["self_s"] > 0
    hot, asleep = (run.row("functions", name=name)["time_s"] for name in ("hot", "asleep"))
    assert hot >= 0.09
    assert hot + asleep <= run.row("ranks")["wall_s"] * 1.01


def test_a_filter_drops_regions_by_name_and_by_file(case, tmp_path):
    rules = tmp_path / "filter"
    rules.write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE run in*")
    run = case("steps", "--filter", rules)
    assert paths(run) == {"run": 1, "run > inner": 10}
    assert not warnings(run)
    rules.write_text("SCOREP_FILE_NAMES_BEGIN EXCLUDE */cases.c")
    run = case("steps", "--filter", rules)
    assert not paths(run)
    assert not warnings(run)


@pytest.mark.parametrize(
    "saved",
    [b"step 1,3:4\nstep 8:\n", "step\t1, 3:4\r\nstep 8:".encode("utf-16")],
    ids=["clean", "utf-16"],
)
def test_selective_recording(case, tmp_path, saved):
    (tmp_path / "my choice").write_bytes(saved)
    run = case("steps", "--selection", "my choice", "--parameter-limit", "5", cwd=tmp_path)
    assert run.result.stdout == "0101100011"
    expected = {"run": 1, "run > step": 5}
    for instance in (1, 3, 4, 8, 9):
        expected[f"run > step > instance={instance}"] = 1
        expected[f"run > step > instance={instance} > inner"] = 1
    assert paths(run) == expected


@pytest.mark.command
def test_a_bad_selection_is_refused_before_the_start(case, tmp_path):
    (tmp_path / "choice").write_text("step 1\n\nstep 2-4\n")
    result = case("steps", "--selection", "choice", cwd=tmp_path, status=None).result
    assert (result.returncode, result.stdout) == (2, "")
    assert "choice:3: '2-4' is not N, A:B" in result.stderr


MACROS = {
    "c": ("macros.c", *STRICT, "-std=c99"),
    "c++": ("macros.cpp", *STRICT, "-O0"),
    "fixed form": ("macros.F", "-O1"),
    "free form": ("macros.F", "-O1", "-ffree-form"),
}


@pytest.mark.parametrize("language", MACROS)
def test_the_macros_of_scorep(sonde, build, language):
    source, *flags = MACROS[language]
    flags = [f"annotations/{source}", include(sonde), *flags]
    assert execute([build(*flags)]).stdout == "done\n"

    libraries = [library(sonde)] if "form" in language else []
    run = sonde.run_unchanged([build(*flags, "-DSCOREP_USER_ENABLE", *libraries)])
    expected = {"step": 2, "shared": 1, "trial": 1, "named": 1}
    for instance in (0, 1):
        steps = ["step", f"instance={instance}", "work", "i=-3", "u=4", "s=five"]
        expected.update({" > ".join(steps[:depth]): 1 for depth in range(2, 7)})
    assert paths(run) == {**expected, **({"thrown": 1} if language == "c++" else {})}
    assert metrics(run) == {"total": -4, "count": 9, "mass": 1.5}
    assert run.row("topologies", axes="x: 2 (periodic), y: 3")["coordinates"] == "1,2"
    assert not [row for row in run.rows("paths") if row["name"].startswith("sonde")]
    assert not warnings(run)


def check_tour(run):
    expected = {"step": 2, "last": 1}
    for instance in (0, 1):
        steps = ["step", f"instance={instance}", "inner", "n=7", "big=5000000000", "kind=cg"]
        expected.update({" > ".join(steps[:depth]): 1 for depth in range(2, 7)})
    assert paths(run) == expected
    assert metrics(run) == {"cells": 5}
    assert run.row("metadata", name="mesh")["value"] == "fine"
    assert run.row("topologies", axes="x: 4 (periodic)")["coordinates"] == "3"


def test_python(sonde):
    folder = f"PYTHONPATH={sonde.prefix}/lib/sonde/python"
    run = sonde.run_unchanged(
        ["env", folder, sys.executable, "-B", PROGRAMS / "annotations/tour.py"]
    )
    check_tour(run)
    assert run.row("paths", path=["step", "instance=1", "inner"])["calls"] == 1


@pytest.fixture(scope="module")
def moved(sonde):
    """What programs are built with, at another place than it was installed in."""
    prefix = sonde.new_folder()
    for folder in ("include", "lib/pkgconfig", "lib/cmake"):
        shutil.copytree(sonde.prefix / folder, prefix / folder)
    shutil.copy(library(sonde), prefix / "lib")
    return prefix


def test_fortran_with_pkg_config(sonde, moved):
    flags = execute(["pkg-config", "--cflags", "--libs", moved / "lib/pkgconfig/sonde.pc"]).stdout
    assert str(sonde.prefix) not in flags
    source = PROGRAMS / "annotations/tour.f90"
    execute(["gfortran", "-g", source, *flags.split(), "-o", moved / "tour"])
    check_tour(sonde.run_unchanged([moved / "tour"]))


def test_the_example_with_cmake(sonde, moved, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\n"
        "project(phases CXX)\n"
        "find_package(sonde 0.1 REQUIRED)\n"
        f'add_executable(phases "{ROOT}/examples/phases.cpp")\n'
        "target_link_libraries(phases sonde::scorep)\n"
    )
    execute(["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={moved}"], cwd=tmp_path)
    execute(["cmake", "--build", "build"], cwd=tmp_path)
    calls = paths(sonde.run([tmp_path / "build/phases"]))
    assert calls["step"] == 3
    assert calls["step > instance=2 > smooth > sweeps=20"] == 1
