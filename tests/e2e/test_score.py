"""`sonde score`: its estimates against real traces, and its filters against real runs."""

import json

import pytest

from support.cubes import Cube, assert_equals_report
from support.programs import PROGRAMS

pytestmark = pytest.mark.command

LOOKUP = "Table::operator[](char const*) const"
LENIENT = "timepervisit=1000"  # holds on a loaded machine, and still spares slow()


@pytest.fixture(scope="module")
def levels(sonde):
    program = sonde.new_folder() / "levels"
    sonde("cc", "g++", "-g", "-pthread", PROGRAMS / "scorep/levels.cpp", "-o", program)
    return [program]


@pytest.fixture(scope="module")
def run(sonde, levels):
    return sonde.run(levels, "--exact-counts")


def score(run, *options, **keywords):
    """The rows by region, or else by type."""
    text = run.sonde("score", run.directory, "--format=json", "-r", *options, **keywords).stdout
    return {row["name"] or row["type"]: row for row in json.loads(text)["rows"]}


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_types_and_visits(run):
    rows = score(run)
    assert {
        name: (rows[name]["type"], rows[name]["visits"]) for name in rows if name.islower()
    } == {
        "tiny": ("USR", 60000),
        "rare": ("USR", 1),
        "slow": ("USR", 1),
        "nothing": ("USR", 1),
        "main": ("COM", 1),
        "pthread_create": ("PTHREAD", 1),
        "pthread_join": ("PTHREAD", 1),
    }
    assert (rows[LOOKUP]["visits"], rows["USR"]["visits"]) == (40000, 100003)
    assert rows["ALL"]["visits"] == 100006
    assert rows["slow"]["self_s"] > 0.019
    assert "_ZNK5TableixEPKc" in score(run, "-m")


@pytest.mark.parametrize("sort", ["functions", "mpi"])
def test_estimates_are_near_real_traces(sonde, levels, openmpi, sort):
    command = openmpi.launch(1, openmpi.build("scorep/chatter.c")) if sort == "mpi" else levels
    profiled = sonde.run(command, "--exact-counts")
    traced = sonde.run(command, "--exact-counts", "--trace")
    archive = sonde.new_folder()
    sonde("export", traced.directory, "--to=otf2", "-o", archive)
    expected = score(profiled)["ALL"]
    assert 0.5 < expected["trace_bytes"] / (size(traced.directory) - size(profiled.directory)) < 2
    assert 0.75 < expected["otf2_bytes"] / size(archive) < 1.33


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_effect_of_a_filter(run, tmp_path, encoding):
    text = "SCOREP_REGION_NAMES_BEGIN\r\n\tEXCLUDE *\r\nINCLUDE main tiny MANGLED _ZNK5T*"
    (tmp_path / "my filter").write_bytes(text.encode(encoding))
    rows = score(run, "-f", tmp_path / "my filter")
    marks = {name: row["filter"] for name, row in rows.items()}
    assert {name for name in marks if marks[name] == "+"} == {"rare", "slow", "nothing", "FLT"}
    assert (marks["USR"], marks["pthread_join"]) == ("*", "-")
    assert (rows["FLT"]["visits"], rows["KEPT"]["visits"]) == (3, 100003)


@pytest.mark.parametrize(
    ("criteria", "kept"),
    [
        (LENIENT, {"main", "rare", "slow", "nothing"}),
        (LENIENT + ",visits=50000", {"main", "rare", "slow", "nothing", LOOKUP}),
        ("all", set()),
    ],
)
def test_a_run_obeys_the_generated_filter(sonde, levels, run, tmp_path, criteria, kept):
    rows = score(run, "-g", criteria, cwd=tmp_path)
    own = {name for name, row in rows.items() if row["name"] and row["type"] in ("USR", "COM")}
    assert {name for name in own if rows[name]["filter"] == "-"} == kept
    (written,) = tmp_path.iterdir()
    assert written.name == ("max_scorep.filter" if criteria == "all" else "initial_scorep.filter")
    filtered = sonde.run(levels, "--exact-counts", "--filter", written)
    assert {row["name"] for row in filtered.rows("functions") if row["calls"]} & own == kept


def test_an_earlier_filter_stays(run, tmp_path):
    (tmp_path / "initial_scorep.filter").write_text("mine")
    result = run.sonde("score", run.directory, "-g", cwd=tmp_path, status=1)
    assert "exists already" in result.stderr
    assert (tmp_path / "initial_scorep.filter").read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-g", "visits=many"], "visits needs a number"),
        (["-g", "vists=1"], "unknown criterion 'vists'"),
        (["-s", "size"], "--sort takes maxbuffer"),
        (["-o", "file"], "-o needs --generate"),
    ],
)
def test_mistakes_are_named(run, options, cause):
    assert cause in run.sonde("score", run.directory, *options, status=2).stderr


def test_cube_merges_a_functions_own_frame(run, tmp_path):
    run.sonde("export", run.directory, "--to=cubex", "-o", tmp_path / "p.cubex")
    cube = Cube(tmp_path / "p.cubex")
    assert_equals_report(cube, run)
    assert cube.values["visits"][0, 0, ("main", LOOKUP)] == 40000
    assert not {("main", "main"), ("main", "slow", "slow")} & set(cube.cnodes)
    assert cube.region(LOOKUP).findtext("mangled_name") == "_ZNK5TableixEPKc"
    assert cube.region(LOOKUP).findtext("paradigm") == "compiler"


def test_a_filter_names_any_region_and_takes_its_parameters(sonde, build, tmp_path):
    program = [build("scorep/annotated.c", "-I", sonde.include, "-ldl")]
    rows = score(sonde.run(program), "-g", "all", cwd=tmp_path)
    assert (rows["step"]["visits"], rows["FLT"]["visits"], rows["KEPT"]["visits"]) == (5, 7, 0)
    filtered = sonde.run(program, "--filter", tmp_path / "max_scorep.filter")
    assert not [row["name"] for row in filtered.rows("functions") if row["calls"]]
