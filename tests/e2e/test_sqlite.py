"""The export to SQLite, with the schema and the examples that docs/sqlite.md gives."""

import contextlib
import re
import sqlite3
import sys

import pytest

from support.processes import ROOT, execute

pytestmark = pytest.mark.command

PAGE = (ROOT / "docs/sqlite.md").read_text()
SENT = 2_640_404  # by the twelve calls of MPI_Send in exports/sizes.c


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@contextlib.contextmanager
def exported(run):
    path = run.directory.parent / "app.db"
    run.sonde("export", run.directory, "--to", "sqlite", "-o", path)
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        assert database.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        assert not database.execute("PRAGMA foreign_key_check").fetchall()
        yield lambda query: [dict(row) for row in database.execute(query)]


@pytest.fixture(scope="module")
def run(sonde, openmpi):
    return sonde.run(openmpi.launch(2, openmpi.build("exports/sizes.c")), "--trace")


@pytest.fixture(scope="module")
def select(run):
    with exported(run) as query:
        yield query


def test_the_documented_schema_exists(select):
    lines = [line.split("|") for line in PAGE.splitlines() if line.startswith("| `")]
    assert len(lines) > 20
    for _, tables, _, columns, *_ in lines:
        for table in re.findall(r"`(\w+)`", tables):
            found = {column["name"] for column in select(f"PRAGMA table_info({table})")}
            assert set(re.findall(r"`(\w+)`", columns)) <= found, table
    assert select("PRAGMA user_version") == [{"user_version": 1}]


def test_tables_equal_the_views(run, select):
    texts = {row["id"]: row["path"] for row in select("SELECT * FROM call_paths")}
    for view, by in (("paths", "thread"), ("sizes", "thread"), ("files", "rank")):
        rows, expected = select(f"SELECT * FROM {view}"), run.rows(view, by=by)
        assert len(rows) == len(expected) > 0
        for row, wanted in zip(rows, expected, strict=True):
            if "path" in wanted:
                assert texts[row.pop("path_id")] == " > ".join(wanted["path"])
            fields = {key: value for key, value in wanted.items() if key != "path"}
            fields.update({key: int(value) for key, value in fields.items() if type(value) is bool})
            assert row == pytest.approx(fields)


def test_the_queries(run, select):
    costliest, uneven, hosts, messages = (select(query) for query in examples("sql"))
    (send,) = [row for row in costliest if row["name"] == "MPI_Send"]
    assert (send["calls"], send["bytes_sent"]) == (12, SENT)
    path = " > ".join(run.row("paths", name="MPI_Send")["path"])
    (lonely,) = [row for row in uneven if row["path"] == path]
    assert lonely["above_mean_s"] == pytest.approx(run.row("paths", name="MPI_Send")["self_s"] / 2)
    assert [row["bytes"] for row in hosts] == [SENT + 400]
    found = [(row["path"].split(" > ")[-1], row["messages"], row["bytes"]) for row in messages]
    assert found == [("MPI_Send", 12, SENT), ("MPI_Sendrecv", 2, 400)]
    assert all(row["mean_s"] > 0 for row in messages)


@pytest.mark.usefixtures("select")
def test_the_pandas_example(run):
    (script,) = examples("python")
    lines = execute([sys.executable, "-c", script], cwd=run.directory.parent).stdout.splitlines()
    assert {"name,0,1", "MPI_Send,12,0", "MPI_Irecv,0,12", "MPI_Win_fence,2,2"} <= set(lines)


def test_the_trace_has_every_call(run, select):
    rows = select(
        "SELECT name, sum(calls) AS calls FROM trace_calls JOIN call_paths ON id = path_id "
        "WHERE kind = 'mpi' AND end_s >= start_s GROUP BY name"
    )
    assert {row["name"]: row["calls"] for row in rows} == run.calls()


def test_names_stay_text_and_a_death_is_marked(sonde, build):
    program = build("diff/work.c", "-O0", "-fopenmp", f"-I{sonde.include}")
    name = "'); DROP TABLE paths; --\"\x1b\udcff"
    run = sonde.run([program, name], env={"DIE": 1}, status=None)
    with exported(run) as select:
        clean = "'); DROP TABLE paths; --\"??"
        assert {"name": clean} in select("SELECT name FROM paths")
        (command,) = select("SELECT value FROM properties WHERE name = 'command'")
        assert "DROP TABLE" in command["value"]
        assert select("SELECT complete FROM summary") == [{"complete": 0}]
        assert select("SELECT * FROM warnings WHERE text LIKE 'the run is incomplete%'")
        assert not select("SELECT * FROM trace_calls")


def test_a_failure_leaves_nothing(run, tmp_path):
    words = ("export", run.directory, "--to", "sqlite", "-o", tmp_path / "db")
    result = run.sonde(*words, env={"TMPDIR": tmp_path / "absent"}, status=1)
    assert "cannot draft the database" in result.stderr
    assert not list(tmp_path.iterdir())
