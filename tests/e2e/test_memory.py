"""--enable memory. The amounts follow from the sources in tests/programs/memory."""

import ctypes.util
import signal
import subprocess

import pytest

from support.processes import execute
from support.programs import line_of
from support.timelines import export

ON = ("--enable", "memory")
PLAIN = ("-O0", "-fno-builtin", "-w")
MB = 1_000_000


def preloading(allocator):
    if not allocator:
        return {}
    library = ctypes.util.find_library(allocator)
    assert library, f"lib{allocator} is not installed"
    return {"env": {"LD_PRELOAD": library}}


def at(run, *end, **fields):
    """The one row whose path ends so."""
    by = {"by": "rank"} if fields else {}
    rows = run.rows("memory", **by, **fields)
    (row,) = [row for row in rows if tuple(row["path"][-len(end) :]) == end]
    return row


def amounts(row):
    return row["allocations"], row["bytes_allocated"], row["bytes_leaked"]


def directly_below(run, function):
    rows = [row for row in run.rows("memory") if row["path"][-2:-1] == [function]]
    return {row["name"]: amounts(row) for row in rows}


@pytest.fixture(scope="module", params=[None, "jemalloc", "tcmalloc_minimal"])
def allocator(request):
    return preloading(request.param)


@pytest.fixture(scope="module")
def heap(sonde, build, allocator):
    return sonde.run_unchanged([build("memory/heap.c", *PLAIN)], *ON, **allocator)


def test_each_function_counts_once(heap):
    assert directly_below(heap, "family") == {
        "malloc": (1, 11, 0),
        "calloc": (1, 12, 0),
        "reallocarray": (1, 14, 0),
        "posix_memalign": (1, 15, 0),
        "aligned_alloc": (1, 16, 0),
        "memalign": (1, 17, 0),
        "valloc": (1, 18, 0),
    }


def test_a_failed_realloc_keeps_its_block(heap):
    assert directly_below(heap, "growing") == {"malloc": (2, 101, 0), "realloc": (2, 500, 300)}


def test_the_peak_is_one_moment(heap):
    at_peak = [at(heap, name, "malloc")["bytes_at_peak"] for name in ("early", "held", "passing")]
    assert at_peak == [0, 4 * MB, 3 * MB]
    assert heap.row("summary")["memory_peak_bytes"] == 7 * MB
    assert "At the peak: " in heap.result.stderr


def test_a_leak_has_its_line(heap):
    row = at(heap, "main", "leaking", "malloc")
    assert (row["bytes_leaked"], row["blocks_leaked"]) == (3000, 3)
    assert row["line"] == line_of("memory/heap.c", "the leak")


def test_other_threads_free(heap):
    assert amounts(at(heap, "produce", "malloc")) == (2000, 100_000, 0)
    assert amounts(at(heap, "churn", "malloc")) == (80_000, 640_000, 0)
    assert amounts(at(heap, "keep_to_the_end", "malloc")) == (1, 70, 0)


def test_a_child_frees_nothing_of_its_parents(heap):
    assert amounts(at(heap, "forking", "malloc")) == (1, 90, 90)


def test_calls_are_in_the_tree(heap):
    row = heap.row("paths", path=["main", "passing", "malloc"])
    assert (row["kind"], row["calls"]) == ("memory", 10)


def check_operators(run):
    assert directly_below(run, "forms()") == {
        "operator new": (6, 63, 0),
        "operator new[]": (6, 6300, 0),
    }
    assert directly_below(run, "afterwards()") == {"operator new[]": (1, 56, 56)}
    vector = run.row("memory-sites", line=line_of("memory/operators.cpp", "the vector"))
    assert (vector["caller"], amounts(vector)) == ("afterwards()", (1, 4000, 0))


def test_every_form_of_new(sonde, build, allocator):
    program = build("memory/operators.cpp", "-std=c++17", "-ldl", *PLAIN)
    check_operators(sonde.run_unchanged([program], *ON, **allocator))


def test_new_in_a_library_that_is_opened_locally(sonde, build):
    library = build("memory/operators.cpp", "-std=c++17", "-shared", "-fPIC", *PLAIN)
    check_operators(sonde.run_unchanged([build("memory/loader.c", "-O0", "-ldl"), library], *ON))


def test_fortran(sonde, build):
    run = sonde.run([build("memory/arrays.f90", "-O0")], *ON)
    for marker, expected in ("! freed", (1, 40_000, 0)), ("! lost", (1, 100, 100)):
        line = line_of("memory/arrays.f90", marker)
        assert amounts(run.row("memory-sites", line=line)) == expected


def test_memkind(sonde, build):
    run = sonde.run([build("memory/kinds.c", "-O0", "-lmemkind")], *ON)
    assert directly_below(run, "main") == {
        "memkind_malloc": (1, 1000, 0),
        "memkind_realloc": (1, 3000, 0),
        "memkind_calloc": (1, 700, 700),
        "memkind_posix_memalign": (1, 500, 0),
        "hbw_malloc": (1, 200, 0),
    }
    assert run.row("summary")["memory_peak_bytes"] == 3000


@pytest.mark.command
def test_what_a_killed_process_held_is_no_leak(sonde, build):
    run = sonde.run([build("memory/heap.c", *PLAIN), "die"], *ON, status=None)
    assert run.result.returncode == -signal.SIGKILL
    row = at(run, "held", "malloc")
    assert (row["bytes_at_peak"], row["bytes_live"], row["bytes_leaked"]) == (4 * MB, 4 * MB, None)
    assert any("not counted as leaked" in warning for warning in run.report("memory")["warnings"])
    assert "no leak" in run.text()


def test_memory_follows_live_blocks_and_not_calls(sonde, build):
    program = build("memory/heap.c", *PLAIN)

    def added_kib(count, live):
        command = [program, str(count), str(live)]
        measured = sonde.run(command, *ON, "--quiet", "--disable", "sampling")
        return int(measured.result.stdout) - int(execute(command).stdout)

    small = added_kib(100_000, 10_000)
    assert added_kib(1_000_000, 10_000) < small + 1024
    assert added_kib(100_000, 100_000) < small + 1024 + 90_000 * 96 / 1024


@pytest.fixture(scope="module")
def windows(sonde, mpi):
    program = mpi.build("memory/windows.c", *PLAIN)
    return sonde.run(mpi.launch(2, program), *ON, "--pcontrol", "recording", "--trace")


def test_the_memory_of_mpi(windows):
    for rank, unit in (0, MB), (1, 2 * MB):
        for name, expected in {
            "MPI_Alloc_mem": (2, 3 * unit, 2 * unit),
            "MPI_Win_allocate": (1, 4 * unit, 0),
            "MPI_Win_allocate_shared": (1, 5 * unit, 0),
        }.items():
            row = at(windows, "main", name, rank=rank)
            assert (amounts(row), row["bytes_at_peak"]) == (expected, expected[1])
    row = at(windows, "main", "MPI_Win_allocate")
    spread = [row[f"bytes_at_peak_rank_{which}"] for which in ("min", "mean", "max")]
    assert spread == [4 * MB, 6 * MB, 8 * MB]


def test_pauses_and_resets(windows):
    assert amounts(at(windows, "before_pause", "malloc")) == (2, 600, 0)
    assert not {"in_pause", "before_reset"} & {row["caller"] for row in windows.rows("memory")}


def test_a_trace_has_the_calls_that_allocate_and_free(windows):
    assert windows.row("paths", path=["main", "before_pause", "malloc"])["calls"] == 2
    assert windows.row("paths", path=["main", "free"])["calls"] == 4


@pytest.mark.command
def test_the_exported_blocks_add_up_to_the_view(windows):
    totals = {"Bytes allocated": 0, "Bytes freed": 0}
    for event in export(windows, "otf2").of("ParameterUnsignedInt"):
        totals[event.parameter.name] += event.value
    rows = windows.rows("memory")
    live = totals["Bytes allocated"] - totals["Bytes freed"]
    assert totals["Bytes allocated"] == sum(row["bytes_allocated"] for row in rows)
    assert live == sum(row["bytes_leaked"] for row in rows)
    assert len(export(windows, "perfetto").named("MPI_Alloc_mem")) == 4


def test_off_means_that_malloc_is_left_alone(sonde, build):
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", sonde.library], text=True)
    assert not {"malloc", "free", "_Znwm"} & set(symbols.split())
    run = sonde.run(["sh", "-c", 'echo $LD_PRELOAD; exec "$0"', build("memory/arrays.f90", "-O0")])
    assert run.result.stdout.strip() == str(sonde.library)
    assert run.rows("memory") == [] and run.row("summary")["memory_peak_bytes"] is None


def test_an_allocator_in_front_is_reported(sonde, build):
    front = 'LD_PRELOAD="$1:$LD_PRELOAD" exec "$0"'
    command = ["sh", "-c", front, build("memory/arrays.f90", "-O0"), "libjemalloc.so.2"]
    warnings = sonde.run(command, *ON).report("memory")["warnings"]
    assert any("malloc was not measured" in warning for warning in warnings)
