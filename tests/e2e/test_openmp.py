"""OpenMP under each runtime. Times are checked only against sleeps and against each other."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import mpis, programs
from support.processes import execute

PASSIVE = {"OMP_WAIT_POLICY": "passive", "KMP_WARNINGS": "0"}
SPINNING = {"OMP_WAIT_POLICY": "active"}
INTEL = mpis.EXTRA / "intel-openmp/lib/libiomp5.so"  # From tools/install-mpis.


@dataclass(frozen=True)
class Runtime:
    name: str
    compiler: str
    flags: tuple = ()

    def build(self, source, *flags):
        compilers = {"c": [self.compiler]}
        return programs.build(
            f"openmp/{source}", "-fopenmp", *self.flags, *flags, compilers=compilers
        )


GNU = Runtime("libgomp", "gcc")
LLVM = Runtime("libomp", "clang")
RUNTIMES = [GNU, LLVM]
if INTEL.exists():
    RUNTIMES.append(Runtime("libiomp5", "clang", (INTEL, f"-Wl,-rpath,{INTEL.parent}")))


@pytest.fixture(scope="module", params=RUNTIMES, ids=lambda runtime: runtime.name)
def runtime(request):
    return request.param


def site(construct, source, marker):
    return f"omp {construct} @ {source}:{programs.line_of(f'openmp/{source}', marker)}"


def region(source, marker):
    return site("parallel", source, f"/* {marker} */")


def counted(run):
    return {row["name"]: row["calls"] for row in run.rows("functions", kind="openmp")}


def counts_in(run, name):
    """Calls by construct, of those whose innermost parallel region is `name`."""
    counts = {}
    for row in run.rows("paths", kind="openmp"):
        regions = [step for step in row["path"][:-1] if step.startswith("omp parallel")]
        if regions[-1:] == [name]:
            construct = " ".join(row["name"].split(" @ ")[0].split()[1:])
            construct = "for" if construct.startswith("for ") else construct
            counts[construct] = counts.get(construct, 0) + row["calls"]
    return counts


def case(sonde, runtime, name, *options, env=PASSIVE):
    return sonde.run_unchanged([runtime.build("waits.c"), name], *options, env=env, timeout=20)


@pytest.fixture(scope="module", params=[(), ("--trace",)], ids=["profile", "trace"])
def constructs(sonde, runtime, request):
    return sonde.run_unchanged([runtime.build("constructs.c")], *request.param, env=PASSIVE)


# Five rounds. A region of three threads has 15 shares, and as many of each barrier.
TEAM = {"fork": 5, "closing barrier": 15}
CONSTRUCTS = {
    "loops": (5, 3, 15, {**TEAM, "for": 45, "barrier": 45, "ordered": 300, "critical": 30}),
    "parts": (5, 3, 15, {**TEAM, "sections": 15, "single": 5, "barrier": 30}),
    "combined": (5, 3, 15, {**TEAM, "for": 15}),
    "outer": (5, 2, 10, {"fork": 5, "closing barrier": 10, "parallel": 30}),
    "inner": (10, 3, 30, {"fork": 10, "closing barrier": 30}),
    "alone": (5, 1, 5, {"fork": 5, "critical": 5}),
}


@pytest.mark.parametrize("marker", CONSTRUCTS)
def test_constructs_are_counted_exactly(constructs, marker):
    teams, threads, shares, inside = CONSTRUCTS[marker]
    name = region("constructs.c", marker)
    row = constructs.row("openmp", name=name)
    assert (row["calls"], row["threads"]) == (teams, threads)
    assert counted(constructs)[name] == shares
    assert counts_in(constructs, name) == inside


def test_tasks_are_counted_by_construct(constructs, runtime):
    # Clang puts a taskgroup of its own around a taskloop.
    groups = 5 if runtime is GNU else 10
    expected = {**TEAM, "task": 65, "taskwait": 5, "taskloop": 5, "taskgroup": groups}
    assert counts_in(constructs, region("constructs.c", "with tasks")) == expected
    for marker, calls in (("seven tasks", 35), ("undeferred task", 5), ("last task", 5)):
        assert counted(constructs)[site("task", "constructs.c", marker)] == calls


def test_workers_hang_under_the_path_that_opened_the_region(constructs):
    name = region("constructs.c", "loops")
    assert constructs.row("paths", name=name)["path"] == ["main", "loops", name]
    inner = constructs.row("paths", name=region("constructs.c", "inner"))["path"]
    assert inner[:3] == ["main", "nested", region("constructs.c", "outer")]
    steps = {step for row in constructs.rows("paths", kind="openmp") for step in row["path"]}
    assert not [step for step in steps if step.lower().startswith(("gomp", "__kmp", "[broken"))]


def test_a_trace_replays_without_complaint(sonde, runtime):
    run = sonde.run([runtime.build("constructs.c")], "--trace", env=PASSIVE)
    assert not [text for text in run.report("waits")["warnings"] if "share" not in text]


def test_counts_hold_however_the_threads_race(sonde, runtime):
    """LLVM's runtime may tell a worker that the closing barrier is over before it is."""
    run = sonde.run([runtime.build("waits.c"), "racing"], env=PASSIVE)
    name = region("waits.c", "racing")
    assert counted(run)[name] == 1500
    assert counts_in(run, name) == {"fork": 500, "closing barrier": 1500, "task": 1500}


def test_libgomp_shows_schedules(sonde):
    run = sonde.run([GNU.build("constructs.c")], env=PASSIVE)
    loops = sorted(name.split()[2] for name in counted(run) if name.startswith("omp for "))
    assert loops == ["dynamic", "dynamic", "guided", "runtime"]


@pytest.mark.parametrize("options", [(), ("--trace",)], ids=["profile", "trace"])
def test_spinning_is_waiting_or_idling(sonde, runtime, options):
    run = case(sonde, runtime, "twice", *options, env=SPINNING)
    row = run.row("openmp", name=region("waits.c", "uneven"))
    serial = run.row("openmp", name="[serial code]")
    summary = run.row("summary")
    barrier = run.row("functions", by="thread", thread=1, name="omp closing barrier")
    assert barrier["calls"] == 2 and barrier["time_s"] >= 0.1
    # The two threads' time in the region is all there, and none of the 0.4 s between regions.
    assert row["work_s"] + row["wait_s"] + row["overhead_s"] <= 2 * row["time_s"] * 1.001
    assert 0.2 <= row["time_s"] <= summary["wall_s"] - 0.4
    assert barrier["time_s"] <= row["time_s"]
    assert row["imbalance_s"] >= 0.1
    assert serial["idle_s"] >= 0.4
    assert run.row("functions", by="thread", thread=1, name="omp idle")["time_s"] >= 0.199
    assert summary["complete"] and summary["efficiency_scheme"] == "POP multiplicative hybrid"
    work = row["work_s"] + serial["work_s"]
    assert summary["parallel_efficiency"] == pytest.approx(work / (2 * summary["wall_s"]), rel=0.01)
    assert summary["parallel_efficiency"] == pytest.approx(
        summary["load_balance"] * summary["communication_efficiency"]
    )


def test_a_killed_process_keeps_its_regions(sonde, runtime):
    run = sonde.run([runtime.build("waits.c"), "killed"], env=SPINNING, status=None)
    assert not run.row("summary")["complete"]
    assert counted(run)[region("waits.c", "uneven")] == 2
    assert run.row("openmp", name=region("waits.c", "uneven"))["wait_s"] >= 0.05
    fatal = run.row("openmp", name=region("waits.c", "fatal"))
    assert (fatal["calls"], fatal["threads"]) == (0, 2)
    assert fatal["work_s"] >= 0.399


def test_a_task_in_a_barrier_is_work(sonde, runtime):
    run = case(sonde, runtime, "task")
    name = region("waits.c", "lender")
    worker = run.row("openmp", by="thread", thread=1, name=name)
    assert worker["work_s"] >= 0.299
    assert worker["wait_s"] <= run.row("openmp", name=name)["time_s"] - 0.299
    task = site("task", "waits.c", "slow task")
    assert run.row("paths", name=task)["path"][-2:] == [name, task]


def test_only_locks_that_wait_are_recorded(sonde, runtime):
    run = case(sonde, runtime, "locks")
    assert "depth 101" in run.result.stdout
    lock = run.row("functions", name="omp lock")
    assert lock["calls"] == 1 and lock["time_s"] >= 0.1


def test_recursive_tasks_have_one_path_each(sonde, runtime):
    run = case(sonde, runtime, "recursion")
    # fibonacci(15) has F(16) - 1 calls that divide.
    for marker, calls in (("first half", 986), ("second half", 986), ("/* link", 200)):
        assert run.row("paths", name=site("task", "waits.c", marker))["calls"] == calls


@pytest.mark.parametrize("options", [(), ("--trace",)], ids=["profile", "trace"])
def test_rare_constructs_pass_unharmed(sonde, runtime, options):
    run = case(sonde, runtime, "rare", *options)
    assert run.result.stdout.splitlines() == [*["20 15", "19", "2"] * 3, "child"]
    for marker, shares in (("reducing", 9), ("doacross", 9), ("in a league", 6)):
        assert counted(run)[region("waits.c", marker)] == shares


@pytest.mark.parametrize("options", [(), ("--trace",)], ids=["profile", "trace"])
def test_cancellation_passes_unharmed(sonde, options):
    """Under libgomp only: LLVM 14's runtime often hangs in this program by itself."""
    run = case(sonde, GNU, "cancel", *options, env={**PASSIVE, "OMP_CANCELLATION": "true"})
    assert run.result.stdout == "after the cancellation 0\n"
    assert counted(run)[region("waits.c", "cancelled")] == 3


def test_samples_reach_the_root_and_spinning_is_no_computation(sonde, runtime):
    run = case(sonde, runtime, "busy", "--sample-rate", "250", env=SPINNING)
    name = region("waits.c", "busy")
    rows = run.rows("paths", name="compute")
    whole = [row for row in rows if row["path"][0] == "main"]
    assert sum(row["time_s"] for row in whole) > 0.99 * sum(row["time_s"] for row in rows)
    # Of 0.4 s, one thread's share is 0.2 s; on a busy machine the estimate is rough.
    assert sum(row["time_s"] for row in whole if name in row["path"]) >= 0.25
    worker = run.rows("paths", by="thread", thread=1)
    elsewhere = [row for row in worker if row["path"][0] not in ("main", "omp idle")]
    sampled = [row for row in elsewhere if row["name"] not in ("[off CPU]", "[not sampled]")]
    assert sum(row["self_s"] or 0 for row in sampled) < 0.05


def test_threads_that_share_a_cpu_draw_a_warning(sonde):
    cpu = min(os.sched_getaffinity(0))
    run = sonde.run(["taskset", "-c", cpu, GNU.build("waits.c"), "task"], env=PASSIVE)
    assert run.row("summary")["threads_share_cpus"] is True
    (warning,) = run.report("summary")["warnings"]
    assert f"2 threads share 1 CPU ({cpu})" in warning
    assert "2 threads share 1 CPU" in run.text()


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_bound_threads_are_shown(sonde, runtime):
    first, second = sorted(os.sched_getaffinity(0))[:2]
    places = {"OMP_PLACES": f"{{{first}}},{{{second}}}", "OMP_PROC_BIND": "close"}
    run = sonde.run([runtime.build("waits.c"), "task"], env={**PASSIVE, **places})
    assert run.row("summary")["threads_share_cpus"] is False
    assert f"2 threads on CPUs {first} | {second}" in run.text()


def test_fortran(sonde, build):
    run = sonde.run_unchanged([build("openmp/sums.f90", "-fopenmp")], env=PASSIVE)
    assert run.result.stdout.split() == ["232", "3"]
    counts = counts_in(run, site("parallel", "sums.f90", "! the region"))
    counts.pop("lock", None)
    assert counts == {"fork": 4, "closing barrier": 12, "for": 12, "barrier": 12, "critical": 12}


def test_disabled(sonde, runtime):
    run = case(sonde, runtime, "locks", "--disable", "openmp")
    assert not run.rows("functions", kind="openmp")
    assert run.row("summary")["openmp_wait_s"] is None


def library(compiler, name):
    return Path(execute([compiler, f"-print-file-name={name}"]).stdout.strip()).resolve()


def test_gcc_code_on_llvms_runtime_is_counted_once(sonde, build):
    program = build("openmp/waits.c", "-fopenmp", library("clang", "libomp.so.5"))
    run = sonde.run_unchanged([program, "twice"], env=PASSIVE)
    calls = {name.split(" @ ")[0]: calls for name, calls in counted(run).items()}
    assert (calls["omp parallel"], calls["omp fork"], calls["omp closing barrier"]) == (4, 2, 4)


def test_a_program_that_tests_for_openmp_finds_none(sonde, build):
    run = sonde.run_unchanged([build("openmp/host.c", "-ldl")])
    assert run.result.stdout == "weak 0 0\ndlsym 0\n"


def shares(run):
    return sum(calls for name, calls in counted(run).items() if name.startswith("omp parallel"))


def test_a_runtime_that_is_loaded_late(sonde, build, runtime):
    plugin = runtime.build("plugin.c", "-shared", "-fPIC")
    run = sonde.run_unchanged([build("openmp/host.c", "-ldl"), plugin], env=PASSIVE)
    assert shares(run) == 6 and counted(run)["omp barrier"] == 6


@pytest.mark.parametrize("scope", ["", "+"], ids=["local", "global"])
def test_each_plugin_keeps_its_own_copy_of_libgomp(sonde, build, tmp_path, scope):
    """As in Python's wheels, which carry the library under a name of their own."""
    plugin = GNU.build("plugin.c", "-shared", "-fPIC")
    for original, name in ((library("gcc", "libgomp.so.1"), "libgomp-ab.1"), (plugin, "wheel.so")):
        renamed = original.read_bytes().replace(b"libgomp.so.1\0", b"libgomp-ab.1\0")
        (tmp_path / name).write_bytes(renamed)
    command = [build("openmp/host.c", "-ldl"), tmp_path / "wheel.so", f"{scope}{plugin}"]
    run = sonde.run_unchanged(command, env={**PASSIVE, "LD_LIBRARY_PATH": tmp_path})
    assert run.result.stdout.splitlines()[-2:] == ["plugin 2: 12", "plugin 1: 12"]
    assert shares(run) == 6
    assert any("another copy of libgomp" in text for text in run.report("openmp")["warnings"])


@pytest.mark.parametrize("how", ["listed", "linked", "built in"])
def test_the_users_own_tool_comes_first(sonde, build, tmp_path, how):
    tool = shutil.copy(build("openmp/tool.c", "-shared", "-fPIC"), tmp_path / "tool.so")
    flags = {"linked": [tool], "built in": [programs.PROGRAMS / "openmp/tool.c"]}.get(how, [])
    env = {**PASSIVE, "OMP_TOOL_LIBRARIES": tool if how == "listed" else None}
    run = sonde.run_unchanged([LLVM.build("waits.c", *flags), "recursion"], env=env)
    assert "the tool has started" in run.result.stdout
    assert any("OMPT tool of its own" in text for text in run.report("openmp")["warnings"])


def hybrid(openmpi, runtime, source="hybrid.c"):
    flags = execute([*openmpi.compilers["c"], "--showme"]).stdout.split()[1:]
    return openmpi.launch(2, runtime.build(source, *flags))


def test_with_mpi(sonde, openmpi, runtime):
    run = sonde.run_unchanged(hybrid(openmpi, runtime), env=PASSIVE)
    name = region("hybrid.c", "exchanging")
    reduction = run.row("paths", name="MPI_Allreduce")
    assert reduction["calls"] == 8 and reduction["path"][:3] == ["main", "exchange", name]
    row = run.row("openmp", name=name)
    ranks = [run.row("openmp", by="rank", rank=rank, name=name)["work_s"] for rank in (0, 1)]
    assert row["calls"] == 8 and row["mpi_s"] == pytest.approx(reduction["time_s"])
    assert ranks[0] >= 0.119 and ranks[1] >= 0.239
    spread = [row[f"work_rank_{which}_s"] for which in ("min", "mean", "max")]
    assert spread == pytest.approx([min(ranks), sum(ranks) / 2, max(ranks)])
    summary = run.row("summary")
    assert summary["openmp_threads"] == 4
    for metric in ("parallel_efficiency", "load_balance", "communication_efficiency"):
        factors = summary[f"mpi_{metric}"] * summary[f"openmp_{metric}"]
        assert 0 < summary[metric] < 1 and summary[metric] == pytest.approx(factors)
    assert "POP's multiplicative hybrid scheme" in run.text()


def test_recording_starts_inside_a_region(sonde, openmpi, runtime):
    run = sonde.run(hybrid(openmpi, runtime), "--pcontrol", "paused", env=PASSIVE)
    name = region("hybrid.c", "steered")
    assert counts_in(run, name) == {"barrier": 4, "critical": 4, "closing barrier": 4}
    assert not counted(run).get(region("hybrid.c", "exchanging"))
    for rank in (0, 1):
        row = run.row("openmp", by="rank", rank=rank, name=name)
        assert row["work_s"] >= 0.019
        assert row["work_s"] + row["wait_s"] <= 2.001 * run.row("ranks", rank=rank)["wall_s"]


def test_a_reset_inside_a_region_discards_its_start(sonde, openmpi, runtime):
    command = hybrid(openmpi, runtime, "interrupted.c")
    run = sonde.run(command, "--pcontrol", "recording", env=PASSIVE)
    for rank in (0, 1):
        row = run.row("openmp", by="rank", rank=rank, name=region("interrupted.c", "reset"))
        span = run.row("ranks", rank=rank)
        assert row["work_s"] >= 0.099
        assert row["work_s"] + row["wait_s"] <= 2.001 * (span["compute_s"] + span["mpi_s"])


def test_a_rank_that_died_early_leaves_no_efficiency(sonde, openmpi):
    command = [*hybrid(openmpi, GNU, "interrupted.c"), "die"]
    run = sonde.run(command, env=PASSIVE, status=None)
    summary = run.row("summary")
    assert summary["openmp_threads"] == 4
    for scope in ("", "mpi_", "openmp_"):
        assert summary[f"{scope}parallel_efficiency"] is summary[f"{scope}load_balance"] is None
    assert "efficiency" not in run.text()
