"""Counters of processes and threads: totals, call paths, series, pauses and bad names."""

import os

import pytest

from support.processes import ROOT

PAGE = os.sysconf("SC_PAGESIZE")
SLACK = 300  # Page faults of MPI and of sonde itself, within one step.


@pytest.fixture(scope="module")
def workload(openmpi):
    program = openmpi.build("counters/workload.c", "-I", ROOT / "src")
    return lambda ranks, steps: openmpi.launch(ranks, program, *steps.split())


@pytest.fixture(scope="module")
def busy(sonde, workload):
    steps = (
        "0/call=3000 1/call=20000 thread=2000 compute=400 threads "
        "0/count=instructions=600 1/count=instructions=200 count=cycles=200 finalize"
    )
    options = ("--counters", "ru_minflt,rusage:ru_utime,ru_nswap", "--counter-interval", "1")
    return sonde.run(workload(2, steps), *options, "--sample-rate", "1000")


def test_a_call_is_charged_with_what_happens_inside_it(busy):
    for rank, pages in enumerate((3000, 20000)):
        where = {"by": "rank", "rank": rank, "name": "ru_minflt"}
        row = busy.row("counter-paths", function="MPI_Reduce_local", **where)
        assert pages <= row["value"] < pages + SLACK
        assert row["path"][0] == "main" and not row["estimated"]


def test_computation_is_charged_to_samples_however_often_it_calls(busy):
    rows = busy.rows("counter-paths", name="ru_utime", function="compute")
    assert sum(row["value"] for row in rows) > 0.6  # Of 2 x 0.4 s.
    assert all(row["estimated"] for row in rows)
    assert "the path of the next sample" in busy.text("--view", "counter-paths")


@pytest.mark.parametrize("name", ["ru_minflt", "ru_utime"])
def test_paths_threads_ranks_and_hosts_add_up_to_the_total(busy, name):
    total = busy.row("counters", name=name)["value"]
    for view, by in (
        ("counter-paths", None),
        *(("counters", by) for by in ("thread", "rank", "host")),
    ):
        assert sum(row["value"] for row in busy.rows(view, by=by, name=name)) == pytest.approx(
            total
        )


def test_a_thread_has_its_own_count(busy):
    rows = busy.rows("counters", by="thread", rank=0, name="ru_minflt")
    assert [row for row in rows if row["thread"] and 2000 <= row["value"] < 2000 + SLACK]


def test_a_gauge_is_not_summed_over_ranks(busy):
    peaks = [row["value"] for row in busy.rows("counters", by="rank", name="peak_memory")]
    assert 16000 * PAGE < peaks[1] - peaks[0] < 20000 * PAGE
    row = busy.row("counters", name="peak_memory")
    assert (row["value"], row["min"], row["unit"], row["kind"]) == (
        peaks[1],
        peaks[0],
        "B",
        "gauge",
    )
    assert busy.row("summary")["peak_memory_bytes"] == peaks[1]
    assert "Peak memory" in busy.result.stderr


def test_a_series_is_bounded_and_spans_the_run(busy):
    points = busy.rows("counters", "--series", rank=0, name="cpu_time")
    assert 50 < len(points) <= 256
    assert points[0]["value"] == 0
    total = busy.row("counters", by="rank", rank=0, name="cpu_time")["value"]
    assert points[-1]["value"] == pytest.approx(total) and total > 0.4
    assert all(point["rate"] >= 0 for point in points[1:])


@pytest.mark.parametrize(
    ("options", "least", "most"), [("", 32, 64), ("--counters=process", 65, 256)]
)
def test_a_series_that_nobody_asked_for_is_coarser(sonde, workload, options, least, most):
    often = ("--counter-interval", "1", "--sample-rate", "1000")
    run = sonde.run(workload(1, "compute=600 finalize"), *often, *options.split())
    assert least <= len(run.rows("counters", "--series", name="cpu_time")) <= most


def test_a_ratio_is_that_of_the_sums(busy):
    by_rank = busy.rows("counters", by="rank", name="instructions_per_cycle")
    assert [row["value"] for row in by_rank] == [3, 1]
    assert busy.row("counters", name="instructions_per_cycle")["value"] == 2
    assert busy.row("counters", "--ranks", "1", name="instructions_per_cycle")["value"] == 1


def test_a_counter_that_the_machine_lacks_is_null_with_one_warning(busy):
    assert busy.row("counters", name="ru_nswap")["value"] is None
    assert busy.result.stderr.count("ru_nswap is not measured: Linux does not count it") == 1


def test_these_need_no_thread(busy):
    assert "workload" in busy.result.stdout and "sonde" not in busy.result.stdout


def test_pauses_and_resets_apply(sonde, workload):
    steps = (
        "control=1 call=7000 count=events=1 control=2 call=1000 count=events=20 "
        "control=0 call=5000 touch=5000 compute=500 count=events=300 "
        "control=1 call=2000 count=events=4000 control=0 finalize"
    )
    run = sonde.run(workload(1, steps), "--counters", "ru_minflt", "--pcontrol", "paused")
    assert 3000 <= run.row("counters", name="ru_minflt")["value"] < 3000 + SLACK
    calls = run.rows("counter-paths", name="ru_minflt", function="MPI_Reduce_local")
    assert 3000 <= sum(row["value"] for row in calls) < 3000 + SLACK
    assert run.row("counters", name="cpu_time")["value"] < 0.3
    assert run.row("counters", name="events")["value"] == 4020


def test_counters_survive_a_kill(sonde, workload):
    steps = "call=20000 compute=300 die"
    options = ("--counters", "ru_minflt", "--counter-interval", "10")
    run = sonde.run(workload(1, steps), *options, status=None)
    assert not run.row("summary")["complete"]
    assert run.row("counters", name="ru_minflt")["value"] >= 20000
    assert run.row("counters", name="peak_memory")["value"] >= 19000 * PAGE
    assert run.rows("counters", "--series", name="cpu_time")[-1]["value"] > 0.25


def test_none_turns_off_what_is_built_in(sonde, workload):
    run = sonde.run(workload(1, "finalize"), "--counters", "none")
    assert run.rows("counters") == []
    assert run.row("summary")["peak_memory_bytes"] is None


def test_score_ps_variables(sonde, workload):
    env = {
        "SCOREP_METRIC_RUSAGE": "ru_utime:ru_nvcsw",
        "SCOREP_METRIC_RUSAGE_SEP": ":",
        "SCOREP_METRIC_RUSAGE_PER_PROCESS": "ru_maxrss",
        "SCOREP_METRIC_PLUGINS": "scorep_plugin_ucx",
        "SCOREP_UCX_PLUGIN_UCX_COLLECTION_ENABLE": "0",
        "SCOREP_UCX_PLUGIN_NIC_COLLECTION_ENABLE": "1",
        "SCOREP_UCX_PLUGIN_NIC_DEVICE_NAME": "lo",
    }
    run = sonde.run(workload(1, "finalize"), env=env)
    names = {row["name"] for row in run.rows("counters", source="rusage")}
    assert names == {"ru_utime", "ru_nvcsw", "ru_maxrss"}
    assert {row["device"] for row in run.rows("counters", source="nic")} == {"lo"}
    assert run.report("counters")["warnings"] == []


@pytest.mark.command
@pytest.mark.parametrize(
    "options, message",
    [
        ("--counters ru_minfl", "unknown counter 'ru_minfl'; did you mean 'ru_minflt'?"),
        ("--counters rusage:ru_utim", "did you mean 'ru_utime'?"),
        ("--counters rusge:ru_utime", "did you mean 'rusage'?"),
        ("--counters zzzzzzzz", "'sonde doctor --counters' lists them"),
        ("--counters nic:loo", "unknown network device 'loo'; did you mean 'lo'?"),
        ("--enable nic --nic-devices lo,zzzzzz", "unknown network device 'zzzzzz'; this host has"),
        ("--counter-interval 0", "from 1 to 60000"),
    ],
)
def test_an_unknown_name_is_refused_before_the_run(sonde, options, message):
    run = sonde.run(["echo", "ran"], *options.split(), status=2)
    assert message in run.result.stderr
    assert run.result.stdout == "" and not run.directory.exists()


@pytest.mark.command
def test_doctor_lists_counters_and_why_not(sonde):
    lines = sonde("doctor", "--counters").stdout.splitlines()
    assert any("rusage:ru_minflt" in line and "Page faults" in line for line in lines)
    assert any("nic:lo" in line for line in lines)
    assert any("Linux does not count it" in line for line in lines)
    assert any("ru_nswap" in line for line in lines)
