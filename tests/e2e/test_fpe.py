"""--enable fpe. The counts follow from the sources in tests/programs/fpe."""

import platform
import signal

import pytest

from support.programs import line_of
from support.timelines import export

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64's traps")

ON = ("--enable", "fpe")


@pytest.fixture(scope="module")
def program(build):
    return build("fpe/scenes.c", "-O0", "-lm", "-lrt")


@pytest.fixture(
    scope="module", params=[(), ("--disable", "sampling,threads")], ids=["all", "alone"]
)
def scenes(sonde, program, request):
    """The program prints its results, flags, masks and signals, which must all be unchanged."""
    return sonde.run_unchanged([program], *ON, *request.param)


def counts(run, caller):
    rows = [row for row in run.rows("fpe") if caller in row["path"]]
    return {(row["name"], row["exception"]): row["count"] for row in rows}


def test_each_kind_has_its_line_and_the_first_comes_first(scenes):
    rows = [(row["exception"], row["count"], row["line"]) for row in scenes.rows("fpe")[:3]]
    assert rows == [
        ("overflow", 1, line_of("fpe/scenes.c", "/* overflow")),
        ("invalid", 7, line_of("fpe/scenes.c", "/* invalid")),
        ("division_by_zero", 1, line_of("fpe/scenes.c", "/* division")),
    ]
    assert scenes.rows("fpe")[0]["path"] == ["main", "kinds", "overflow"]
    assert "overflows, the first in overflow (scenes.c:" in scenes.result.stderr


def test_one_instruction_can_raise_two(scenes):
    raised = {kind: count for (_, kind), count in counts(scenes, "packed").items()}
    assert raised == {"invalid": 1, "division_by_zero": 1}


def test_an_exception_in_libm_has_the_programs_line(scenes):
    assert scenes.rows("fpe", line=line_of("fpe/scenes.c", "/* root"), exception="invalid")


def test_changes_of_the_environment_lose_nothing(scenes):
    assert counts(scenes, "environments") == {
        ("divide", "division_by_zero"): 1,
        ("overflow", "overflow"): 1,
        ("invalid", "invalid"): 1,
    }


def test_threads_that_block_all_signals(scenes):
    rows = [row for row in scenes.rows("fpe", by="thread") if "blocked" in row["path"]]
    assert [(row["thread"], row["count"]) for row in rows] == [(0, 5), (1, 5)]
    assert not rows[1]["lower_bound"]


def test_a_context_that_blocks_all_signals(scenes):
    assert counts(scenes, "coroutine") == {("invalid", "invalid"): 4}


def test_a_link_to_a_context_that_blocks_all_signals(scenes):
    rows = [row for row in scenes.rows("fpe") if row["path"][0].endswith("_link")]
    assert [(row["path"], row["count"]) for row in rows] == [
        (["first_link", "invalid"], 2),
        (["last_link", "invalid"], 6),
    ]


def test_a_mask_set_through_syscall(scenes):
    assert counts(scenes, "raw_mask") == {("invalid", "invalid"): 3}


def test_the_programs_own_traps_reach_it(scenes):
    assert "signal 8, code 3\nsignal 8, code 1\nsignal 8, code -6\n" in scenes.result.stdout
    assert counts(scenes, "own_traps") == {
        ("invalid", "invalid"): 2,
        ("divide", "division_by_zero"): 1,
    }


def test_a_fatal_trap_stays_fatal_and_is_shown(sonde, program):
    run = sonde.run_unchanged([program, "die"], *ON, status=None)
    assert run.result.returncode == -signal.SIGFPE
    assert counts(run, "main") == {("overflow", "overflow"): 1}


@pytest.mark.command
def test_a_flood_is_cut_short_and_hides_nothing_later(sonde, program):
    run = sonde.run([program, "flood"], *ON)
    flood = run.row("fpe", path=["main", "invalid"])
    assert 10_000 < flood["count"] < 100_000 and flood["lower_bound"]
    division = run.row("fpe", path=["main", "divide"])
    assert (division["count"], division["lower_bound"]) == (1, False)
    assert counts(run, "later") == {("invalid", "invalid"): 1}
    assert "At least" in run.text() and "lower bounds" in run.text("--view", "fpe")


@pytest.mark.command
def test_a_trace_has_each_exception(sonde, program):
    run = sonde.run_unchanged([program], *ON, "--trace")
    assert not run.report("summary")["warnings"]
    total = sum(row["count"] for row in run.rows("fpe", exception="invalid"))
    counters = export(run, "perfetto").counters
    (steps,) = [points for (_, name), points in counters.items() if "fpe:invalid" in name]
    assert [value for _, value in steps] == list(range(1, total + 1))


def test_fortran_and_openmp(sonde, build):
    run = sonde.run_unchanged([build("fpe/halting.f90", "-O0", "-fopenmp")], *ON)
    assert run.result.stdout.split() == ["F", "T"]
    rows = run.rows("fpe", by="thread", line=line_of("fpe/halting.f90", "in the team"))
    assert [row["count"] for row in rows] == [1, 1, 1]


def test_off_is_not_none(sonde, program, build):
    assert sonde.run([program]).row("summary")["fpe_count"] is None
    assert sonde.run([build("memory/arrays.f90", "-O0")], *ON).row("summary")["fpe_count"] == 0
