"""Regions in other tools' formats: among OpenMP, MPI and pauses, and with any bytes as names."""

import collections
import contextlib
import re
import sqlite3

import pytest

from support.cubes import Cube
from support.processes import execute

REGIONS = {"outer", "share", "first", "second", "third", "fourth", "hidden", "last", "MPI_Barrier"}
# On two ranks, in two steps, by one thread or by both. A worker is in no "outer" of its own.
VISITS = {
    ("outer",): 4,
    ("outer", "share"): 8,
    ("outer", "share", "first"): 8,
    ("outer", "share", "second"): 8,
    ("outer", "share", "MPI_Barrier"): 4,
    ("outer", "third"): 8,
    ("fourth",): 8,
    ("last",): 4,
}


def export(sonde, run, to):
    output = sonde.new_folder() / f"export.{to}"
    sonde("export", run.directory, "--to", to, "-o", output)
    return output


def otf2_lines(sonde, run):
    return execute(["otf2-print", export(sonde, run, "otf2") / "traces.otf2"]).stdout.splitlines()


def regions_of(path):
    return tuple(name for name in path if name in REGIONS)


@pytest.fixture(scope="module")
def team(sonde, openmpi):
    program = openmpi.build("annotations/paused_team.c", f"-I{sonde.include}", "-fopenmp")
    return sonde.run(openmpi.launch(2, program), "--trace", env={"OMP_WAIT_POLICY": "passive"})


def test_cube_has_the_visits_of_a_team_that_began_in_a_pause(sonde, team):
    visits = collections.Counter()
    for (_, _, path), value in Cube(export(sonde, team, "cubex")).values["visits"].items():
        if REGIONS & set(path[-1:]):
            visits[regions_of(path)] += value
    assert visits == VISITS


def test_the_trace_of_such_a_team_ends_each_call_where_it_ended(sonde, team):
    stacks, visits = collections.defaultdict(list), collections.Counter()
    for line in otf2_lines(sonde, team):
        if not line.startswith(("ENTER", "LEAVE")):
            continue
        stack, name = stacks[line.split()[1]], line.split('"')[1]
        if line.startswith("LEAVE"):
            assert stack.pop() == name
            continue
        assert "omp barrier" not in stack
        stack.append(name)
        if name in REGIONS - {"outer"}:
            visits[regions_of(step for step in stack if step != "outer")] += 1
    assert not any(stacks.values())
    inner = {path[path[0] == "outer" :]: count for path, count in VISITS.items()}
    assert visits == {path: count for path, count in inner.items() if path}


@pytest.fixture(scope="module")
def names(sonde, build):
    return sonde.run([build("annotations/names.c", f"-I{sonde.include}")], "--trace")


def assert_is_text(text):
    assert "bad?" in text
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", text)


def test_any_name_stays_text_on_a_page(names):
    page = names.text("--format", "html")
    assert_is_text(page)
    assert "</script><!--" not in page


def test_any_name_stays_text_in_a_trace(sonde, names):
    assert_is_text("\n".join(otf2_lines(sonde, names)))


def test_any_name_stays_text_in_a_database(sonde, names):
    with contextlib.closing(sqlite3.connect(export(sonde, names, "sqlite"))) as database:
        assert_is_text("\n".join(database.iterdump()))
        rows = database.execute("select name from functions where kind = 'region'").fetchall()
    assert len(rows) == 6
    assert {("</script><!--",), ("]]>&amp;'\"",), ("a;b 1?c",)} < set(rows)


def test_metrics_that_read_alike_stay_apart_in_cube(sonde, names):
    cube = Cube(export(sonde, names, "cubex"))
    assert {cube.values[name][0, 0, ()] for name in ("bad?", "user:bad?")} == {5, 6}
