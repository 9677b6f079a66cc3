"""A sampled program keeps its system calls, signals, stacks and descriptors, and is sampled."""

import pytest

FAST = ("--sample-rate", "10000")
SOURCES = {"timer": ("--sample-source", "timer", "--sample-rate", "250"), "perf": FAST}


@pytest.fixture(scope="module")
def signals(sonde, build):
    def run(case, *options):
        run = sonde.run([build("threads/signals.c"), case], *options)
        assert run.result.stdout == "passed\n"
        return run

    return run


def warnings(run):
    return " ".join(run.report("summary")["warnings"])


@pytest.fixture(scope="module")
def needs_perf(signals):
    if "refused a perf event" in warnings(signals("plain", "--sample-source", "perf")):
        pytest.skip("this kernel offers no perf events")


def assert_sampled(run):
    """Each case spends 200 ms of CPU time there."""
    assert run.row("functions", name="sampled")["time_s"] > 0.15


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    "case",
    [
        "waits",
        "own-profiler",
        "all-blocked",
        "all-reset",
        "all-handled",
        "tiny-stack",
        "no-descriptors",
        "children",
        "exec",
    ],
)
def test_the_program_does_not_notice(signals, case, source):
    assert_sampled(signals(case, *SOURCES[source]))


def test_a_blocked_sigurg_of_the_programs_ends_the_threads_sampling(signals):
    run = signals("urgent-while-blocked")
    assert_sampled(run)
    assert "not sampled to their end" in warnings(run)


def test_the_default_needs_no_fallback(signals):
    assert warnings(signals("plain")) == ""


def test_perf_falls_back_to_the_timer(signals):
    run = signals("no-perf", *FAST)
    assert_sampled(run)
    assert "so sampling used a CPU timer" in warnings(run)
    assert "A CPU timer gives at most" in warnings(run)


def test_the_timer_falls_back_to_perf(signals, needs_perf):
    run = signals("no-timer", "--sample-source", "timer")
    assert_sampled(run)
    assert "so sampling used a perf event" in warnings(run)


def test_without_a_source_the_program_runs_on(signals):
    run = signals("no-source")
    assert not run.rows("functions", name="sampled")
    assert "Threads were not sampled" in warnings(run)


@pytest.mark.parametrize("rate", ["0", "10001", "-5", "fast"])
def test_a_nonsensical_rate_is_refused_before_the_run(sonde, tmp_path, rate):
    result = sonde("run", f"--sample-rate={rate}", "touch", "ran", cwd=tmp_path, status=None)
    assert result.returncode != 0 and "sample-rate" in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "libraries"),
    [((), ()), (("--trace",), ()), ((), ("-Wl,--no-as-needed", "-l:libjemalloc.so.2"))],
    ids=["glibc", "traced", "jemalloc"],
)
def test_fast_sampling_under_stress(sonde, build, options, libraries):
    visited = build("threads/visited.c", "-shared", "-fPIC", name="libvisited.so")
    run = sonde.run([build("threads/stress.cpp", *libraries), visited], *FAST, *options)
    assert run.result.stdout == "passed\n"
    assert run.row("functions", name="pthread_join")["calls"] == 7 + 500
    for name in ("load", "allocate", "throw_and_catch", "burn"):
        assert run.row("functions", name=name)["time_s"] > 0


def partial_share(run):
    rows = run.rows("paths", kind="sampled")
    partial = [row for row in rows if {"[broken]", "[cut]"} & set(row["path"])]
    return sum(row["samples"] for row in partial) / sum(row["samples"] for row in rows)


@pytest.mark.parametrize("options", [(), ("--disable", "openmp")], ids=str)
def test_samples_in_an_openmp_loop_reach_the_root(sonde, build, options):
    program = build("threads/loop.c", "-fopenmp", "-lm")
    assert partial_share(sonde.run([program], "--sample-rate", "2000", *options)) < 0.01


def test_code_without_unwind_tables_gets_a_marked_path(sonde, build):
    program = build("threads/signals.c", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
    run = sonde.run([program, "all-reset"])
    assert run.row("paths", path=["[broken]", "burn"])["self_s"] > 0.1
