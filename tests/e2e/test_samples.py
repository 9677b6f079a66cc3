"""The views of samples, on a program that spends known amounts of CPU time."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support.processes import execute
from support.programs import PROGRAMS, line_of

pytestmark = pytest.mark.command

SOURCE = "samples/shares.c"


def about(seconds):
    """A few samples more or less."""
    return pytest.approx(seconds, abs=0.06)


@pytest.fixture(scope="module")
def shares(sonde, build):
    return sonde.run([build(SOURCE)], "--sample-rate", "100")


def test_the_parts_of_a_thread_add_up_to_its_wall_time(shares):
    wall = shares.row("summary")["wall_s"]
    for view in ("functions", "paths", "objects"):
        parts = shares.rows(view, by="thread", thread=0)
        assert sum(row["self_s"] for row in parts) == pytest.approx(wall, rel=0.03)


def test_functions(shares):
    burn = shares.rows("functions", kind="sampled")[0]
    assert (burn["name"], burn["time_s"], burn["estimated"]) == ("burn", about(1.0), True)
    assert {burn[key] for key in ("calls", "min_s", "max_s", "bytes_sent")} == {None}
    heavy = shares.row("functions", name="heavy")
    assert (heavy["time_s"], heavy["self_s"]) == (about(0.6), about(0))
    assert shares.row("functions", by="thread", name="burn", thread=1)["time_s"] == about(0.2)


def test_recursion_counts_once(shares):
    assert shares.row("functions", name="descend")["time_s"] == about(0.2)
    assert shares.row("paths", path=["main", *["descend"] * 4, "burn"])["time_s"] == about(0.2)


def test_sleep_is_time_off_the_cpu(shares):
    assert shares.row("functions", by="thread", kind="off_cpu", thread=0)["self_s"] > 0.25


def test_lines_and_objects(shares):
    hottest = shares.rows("lines")[0]
    assert Path(hottest["file"]).name == "shares.c"
    assert (hottest["line"], hottest["name"]) == (line_of(SOURCE, "the hot line"), "burn")
    assert shares.row("objects", name="shares")["self_s"] == pytest.approx(1.0, abs=0.2)


def test_callers_and_callees(shares):
    rows = shares.rows("callers", "--function", "burn", relation="caller")
    callers = {row["name"]: row["time_s"] for row in rows}
    assert callers == {"heavy": about(0.6), "descend": about(0.2), "helper": about(0.2)}
    wings = [
        (row["relation"], row["name"]) for row in shares.rows("callers", "--function", "descend")
    ]
    assert wings == [("caller", "main"), ("self", "descend"), ("callee", "burn")]


@pytest.mark.parametrize("typed", ["haevy", "heav"])
def test_a_near_miss_gets_a_suggestion(sonde, shares, typed):
    result = sonde("report", shares.directory, "--view", "callers", "--function", typed, status=1)
    assert "did you mean 'heavy'" in result.stderr


def test_the_tree_folds_chains(shares):
    tree = shares.text("--view", "paths")
    assert tree.index("heavy > burn") < tree.index("descend > descend > descend > descend > burn")
    short = shares.text("--view", "paths", "--top", "1").splitlines()
    assert len([line for line in short if "%" in line]) == 1


def test_the_summary(shares):
    summary = shares.row("summary")
    assert (summary["ranks"], summary["threads"], summary["mpi_s"]) == (1, 2, None)
    assert summary["sample_rate_hz"] == pytest.approx(100, rel=0.2)
    assert summary["complete_stacks"] == 1
    assert summary["lock_wait_s"] == shares.row("functions", name="pthread_mutex_lock")["self_s"]
    text = shares.result.stderr
    assert re.search(r"Hottest functions .*\n.*\n  burn ", text)
    assert f"pthread_mutex_lock from main (shares.c:{line_of(SOURCE, 'the wait')})" in text
    assert text.endswith(f"{shares.directory}\n")


def test_folded_stacks(sonde, shares, tmp_path):
    sonde("export", shares.directory, "--to", "folded", "-o", tmp_path / "stacks")
    stacks = dict(line.rsplit(" ", 1) for line in (tmp_path / "stacks").read_text().splitlines())
    own = shares.row("paths", path=["main", "heavy", "burn"])["self_s"]
    assert int(stacks["main;heavy;burn"]) == round(own * 1e6)
    whole = shares.row("summary")["thread_time_s"]
    assert sum(map(int, stacks.values())) == pytest.approx(whole * 1e6, abs=50)


def test_source_is_shown_only_as_it_was_compiled(sonde, tmp_path):
    source = Path(shutil.copy(PROGRAMS / SOURCE, tmp_path))
    execute(["gcc", "-O2", "-g", "-pthread", source, "-o", tmp_path / "shares"])
    run = sonde.run([tmp_path / "shares"])
    number = line_of(SOURCE, "the heavy call")

    def call():
        report = sonde.open(run.directory).report("source", "--function", "heavy")
        (row,) = [row for row in report["rows"] if row["line"] == number]
        assert row["time_s"] == about(0.6)
        return row["text"], " ".join(report["warnings"])

    assert call() == ("    burn(0.6); /* the heavy call */", "")
    os.utime(source)
    text, warning = call()
    assert text is None and "has changed" in warning
    source.unlink()
    text, warning = call()
    assert text is None and "No such file" in warning


def test_stripped_code_has_one_row_for_each_function(sonde, build, tmp_path):
    symbols = execute(["nm", build(SOURCE)]).stdout
    start = int(re.search(r"(\w+) t burn\n", symbols)[1], 16)
    execute(["strip", build(SOURCE), "-o", tmp_path / "bare"])
    run = sonde.run([tmp_path / "bare"])
    assert run.row("functions", name=f"bare+{start:#x}")["time_s"] == about(1.0)
    assert "without line information" in run.report("lines")["warnings"][0]


def test_a_program_that_replaces_a_shell_is_rank_0(sonde, build):
    program = build(SOURCE)
    run = sonde.run(["sh", "-c", f"{program} && exec {program}"])
    assert run.row("ranks", rank=0, state="finished")["wall_s"] > 2 * 1.2
    assert run.row("functions", name="heavy")["time_s"] == pytest.approx(1.2, abs=0.1)


def test_without_sampling_only_measured_calls_appear(sonde, build):
    run = sonde.run([build(SOURCE)], "--disable", "sampling")
    assert {row["kind"] for row in run.rows("functions")} == {"thread"}
    assert {run.row("summary")[key] for key in ("samples", "sample_rate_hz", "off_cpu_s")} == {None}
    assert "no sample" in run.report("lines")["warnings"][0]


def test_the_ranks_view_divides_the_threads_as_the_summary_does(shares):
    rank, summary = shares.row("ranks"), shares.row("summary")
    waits = summary["lock_wait_s"] + summary["thread_wait_s"]
    assert rank["threads_waiting_s"] == pytest.approx(waits)
    assert rank["threads_off_cpu_s"] == summary["off_cpu_s"]
    assert rank["threads_computing_s"] == pytest.approx(1.0, abs=0.2)
    titles = shares.text("--view", "ranks").splitlines()[0].split()
    assert "waiting" in titles and "compute" not in titles


def test_a_system_tool_is_not_measured_and_the_reason_is_given(sonde):
    assert "system tools" in sonde.run(["true"]).result.stderr


STANDARD = "samples/standard.cpp"


@pytest.fixture(scope="module")
def standard(sonde, build):
    return sonde.run([build(STANDARD)], status=None)


def test_instances_of_a_template_are_told_apart(standard):
    text = standard.text("--view", "functions")
    assert "burn<long>()" in text and "burn<double>()" in text
    row = standard.row("callers", "--function", "burn<long>", relation="self")
    assert row["time_s"] == standard.row("functions", name="burn<long>()")["time_s"]


def test_the_site_of_a_standard_mutex_is_the_programs_line(standard):
    sites = standard.rows("sites", name="pthread_mutex_lock", caller="main")
    lines = {line_of(STANDARD, f"the {which} wait") for which in ("first", "second")}
    assert {site["line"] for site in sites} == lines
    assert "pthread_mutex_lock from main (standard.cpp:" in standard.text()


def test_an_idle_helper_is_not_where_the_program_died(standard):
    assert standard.row("ranks", state="died")["inside"] is None
