"""Score-P's metric plugins. The program does 130 steps, or 1130 with MPI; see worker.c."""

import itertools

import pytest

from support.processes import ROOT

PER = ("thread", "process", "host", "once")
SYNC = ("strict", "sync", "event", "async")
KINDS = [
    f"{per}_{sync}"
    for per, sync in itertools.product(PER, SYNC)
    if sync != "strict" or per == "thread"
]


@pytest.fixture(scope="module")
def plugin(sonde, build):
    """Builds a plugin against the installed headers."""

    def build_plugin(name, *flags, source="hardware/probe.c"):
        flags = ("-shared", "-fPIC", f"-I{sonde.include}", *flags)
        return build(source, *flags, name=f"lib{name}.so")

    return build_plugin


def probe(plugin, name, kind, *flags):
    per, sync = kind.split("_")
    kind_flags = (f"-DNAME={name}", f"-DPER={PER.index(per)}", f"-DSYNC={SYNC.index(sync)}")
    return plugin(name, *kind_flags, *flags)


def variables(libraries, tokens="work,level"):
    names = [library.stem.removeprefix("lib") for library in libraries]
    return {
        "LD_LIBRARY_PATH": ":".join(str(library.parent) for library in libraries),
        "SCOREP_METRIC_PLUGINS": ",".join(names),
        **{f"SCOREP_METRIC_{name.upper()}": tokens for name in names},
    }


def logs(run, name):
    """The calls that a plugin got in each process, the longest list last."""
    files = run.directory.parent.glob(f"{name}.*.log")
    return sorted((file.read_text().splitlines() for file in files), key=len)


def total(run, kind, metric):
    rows = run.rows("counters", source="plugin", name=metric)
    return sum(row["value"] for row in rows if row["object"].split(",")[0] == kind)


@pytest.fixture(scope="module")
def probes(plugin):
    return [probe(plugin, kind, kind) for kind in KINDS]


@pytest.fixture(scope="module")
def worker(build):
    return build("hardware/worker.c", "-rdynamic")


@pytest.fixture(scope="module")
def serial(sonde, worker, probes):
    return sonde.run([worker], env=variables(probes))


@pytest.fixture(scope="module")
def parallel(sonde, mpi, probes):
    program = mpi.build("hardware/worker.c", "-rdynamic", "-DWITH_MPI")
    flags = ("-shared", "-fPIC", f"-I{sonde.include}", "-DWITH_MPI", "-DPER=1", "-DSYNC=1")
    linked = mpi.build("hardware/probe.c", *flags, "-DNAME=linked", name="liblinked.so")
    settings = variables([*probes, linked])
    return sonde.run(mpi.launch(2, program), env=settings)


@pytest.mark.parametrize("kind", KINDS)
def test_totals_increments_and_levels(serial, kind):
    assert total(serial, kind, "steps") == 130
    assert total(serial, kind, "energy") == pytest.approx(0.065)
    levels = serial.rows("counters", name="level", unit="B", kind="gauge")
    assert {row["value"] for row in levels if row["object"].split(",")[0] == kind} == {-3072}


@pytest.mark.parametrize("kind", KINDS)
def test_a_host_and_a_job_are_measured_once(parallel, kind):
    ranks = 2 if kind.startswith(("thread", "process")) else 1
    assert total(parallel, kind, "steps") == 1130 * ranks


def test_a_pause_is_left_out_and_the_host_stays_with_one_rank(sonde, openmpi, probes):
    program = openmpi.build("hardware/worker.c", "-rdynamic", "-DWITH_MPI")
    run = sonde.run(openmpi.launch(2, program), "--pcontrol", "recording", env=variables(probes))
    kinds = ("thread_strict", "process_sync", "host_sync", "host_event")
    assert [total(run, kind, "steps") for kind in kinds] == [260, 260, 130, 130]


def test_a_plugin_that_calls_mpi_ends_before_it(parallel):
    assert total(parallel, "linked", "steps") == 2 * 1090
    assert "MPI_Barrier" not in parallel.calls()


def test_threads_are_told_apart(serial):
    rows = serial.rows("counters", by="thread", name="steps", object="thread_strict")
    assert {row["thread"]: row["value"] for row in rows} == {0: 100, 1: 30}
    assert serial.row("counters", name="steps", object="thread_async, thread 1")["value"] == 30


def test_the_order_of_calls(serial, parallel):
    start = ["set_clock_function", "initialize", *["get_event_info"] * 2]
    added, taken, stop = ["add_counter"] * 3, ["get_all_values"] * 3, ["finalize", "destructor"]
    assert logs(serial, "process_async") == [[*start, *added, "begin", "end", *taken, *stop]]
    assert logs(serial, "thread_strict") == [[*start, *added, "begin", *added, "end", *stop]]
    for kind in ("host_async", "once_async"):
        assert logs(parallel, kind) == [
            [*start, "begin_mpp, idle", "end, idle", *stop],
            [*start, *added, "begin_mpp", "end", *taken, *stop],
        ]
    assert not serial.report("counters")["warnings"]


def test_each_broken_plugin_gives_one_warning(sonde, worker, plugin):
    faults = ("VERSION", "READER", "INITIALIZE", "EVENT_INFO", "ADD_COUNTER")
    libraries = [
        *(probe(plugin, f"bad{i}", "thread_strict", f"-DFAULT={f}") for i, f in enumerate(faults)),
        probe(plugin, "strict", "process_strict"),
        probe(plugin, "unset", "process_sync"),
        plugin("misnamed"),
        ROOT / "libmissing.so",
    ]
    run = sonde.run([worker], env={**variables(libraries), "SCOREP_METRIC_UNSET": None})
    causes = [
        "it has version 9 of the interface",
        "it does not set get_current_value",
        "its initialize returned 7",
        "it has no usable metric for 'work'",
        "add_counter failed",
        "strictly synchronous, but not per thread",
        "SCOREP_METRIC_UNSET does not name its metrics",
        "has no function SCOREP_MetricPlugin_misnamed_get_info",
        "libmissing.so: cannot open",
    ]
    warnings = run.report("counters")["warnings"]
    assert len(warnings) == len(causes)
    assert [cause for cause in causes if not any(cause in warning for warning in warnings)] == []
    assert run.row("counters", name="steps")["value"] is None
    assert run.row("counters", name="missing")["value"] is None
    assert total(run, "bad4", "energy") == pytest.approx(0.065)


def test_the_ucx_plugin_is_not_loaded(sonde, worker, plugin):
    library = probe(plugin, "scorep_plugin_ucx", "process_sync")
    run = sonde.run([worker], env=variables([library], tokens="UCX@1"))
    assert not logs(run, "scorep_plugin_ucx")
    assert not run.rows("counters", source="plugin")


def test_the_example(sonde, build, plugin):
    library = plugin("thread_usage", source=ROOT / "examples/plugin/thread_usage.c")
    settings = variables([library], tokens="faults,cpu_time")
    run = sonde.run_unchanged([build("hardware/faults.c")], env=settings)
    assert 3000 <= run.row("counters", by="thread", thread=1, name="faults")["value"] < 3500
    assert run.row("counters", source="plugin", name="cpu_time", unit="s")["value"] > 0.09
