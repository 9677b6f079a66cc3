"""--wrap: calls into a shared library are counted, and pass through unharmed."""

import platform
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="--wrap needs x86-64")

LINKAGES = {
    "lazy": ["-Wl,-z,lazy", "-no-pie", "-fno-pie"],
    "no-plt": ["-fno-plt", "-Wl,-z,now,-z,relro", "-static-libgcc", "-static-libstdc++"],
    "libunwind": ["-DLIBUNWIND", "-Wl,--no-as-needed", "-l:libunwind.so.8"],
}


def shared(build, source, name, *flags):
    return build(f"wrap/{source}", "-shared", "-fPIC", *flags, name=name)


def counts(run):
    rows = run.rows("functions", kind="library")
    return {row["name"]: row["calls"] for row in rows if row["calls"]}


def warnings(run):
    return [text for text in run.report("functions")["warnings"] if "--wrap" in text]


def paths(run, name):
    """The tree's rows of a function, by their paths from main."""
    rows = [row for row in run.rows("paths") if row["path"][-1] == name]
    return {tuple(row["path"][row["path"].index("main") :]): row for row in rows}


@pytest.fixture(scope="module", params=LINKAGES)
def calls(request, sonde, build):
    library = shared(build, "library.cpp", "libwrapped.so")
    late = shared(build, "plugin.c", "liblate.so", "-DLATE")
    plugin = shared(build, "plugin.c", "plugin.so", late)
    caller = build("wrap/caller.cpp", *LINKAGES[request.param], library)
    patterns = "libwrapped*:lib_*, liblate.so:late_*,libc.so*:*setjmp,libwrapped*:no*,libno*:*"
    trace = ["--trace"] if request.param == "no-plt" else []
    run = sonde.run_unchanged([caller, plugin], "--wrap", patterns, *trace)
    assert run.result.stdout == "right\n"
    run.linkage = request.param
    return run


def test_counts_every_call(calls):
    flags = Path("/proc/cpuinfo").read_text().split()
    thrice = ["mixed", "large", "words", "reals", "x87", "variadic", "errno", "tail", "leaf"]
    thrice += [name for name, flag in (("avx", "avx"), ("avx512", "avx512f")) if flag in flags]
    assert counts(calls) == {
        **{f"lib_{name}": 3 for name in thrice},
        **{f"lib_{name}": 1 for name in ("is_compared", "spin")},
        **({} if calls.linkage == "libunwind" else {"lib_exit_thread": 1}),
        "lib_throw": 1501,
        "lib_tail_throw": 500,
        "lib_jump": 1501,
        "lib_call_back": 3,
        "late_answer": 4,  # Twice loaded, with one call from the constructor.
    }


def test_only_a_call_that_was_left_makes_the_time_an_estimate(calls):
    assert calls.row("functions", name="lib_throw", kind="library")["estimated"]
    assert not calls.row("functions", name="lib_words", kind="library")["estimated"]


def test_a_filter_and_its_estimate_agree(sonde, build, tmp_path):
    program = build("wrap/names.cpp", shared(build, "library.cpp", "libwrapped.so"))
    rules = tmp_path / "rules"
    rules.write_text(
        "SCOREP_REGION_NAMES_BEGIN EXCLUDE lib_tail grid::* INCLUDE *::cells(int) "
        "MANGLED _ZN4grid5faces*"
    )
    kept = {"grid::cells(int)": 1, "grid::faces(int)": 1, "lib_leaf": 1}
    filtered = sonde.run([program], "--wrap", "libwrapped*:*", "--filter", rules)
    assert counts(filtered) == kept

    whole = sonde.run([program], "--wrap", "libwrapped*:*")
    lines = sonde("score", "-r", "-f", rules, whole.directory).stdout.splitlines()
    removed = {line.split()[-1] for line in lines if line.split()[:2] == ["+", "LIB"]}
    assert removed == {"lib_tail", "grid::edges"}

    sonde("score", "-g", "all", whole.directory, cwd=tmp_path)
    maximal = tmp_path / "max_scorep.filter"
    assert not counts(sonde.run([program], "--wrap", "libwrapped*:*", "--filter", maximal))


def test_a_tail_call_lies_below_its_caller(calls):
    assert list(paths(calls, "lib_leaf")) == [("main", "scalars", "lib_tail", "lib_leaf")]


def test_samples_lie_below_the_call(calls):
    assert list(paths(calls, "churn")) == [("main", "lib_spin", "churn")]


def test_says_what_it_left_out(calls):
    said = "\n".join(warnings(calls))
    assert "leaves out _setjmp, which cannot be wrapped safely" in said
    if calls.linkage != "lazy":  # Without PIE, the address is that of the linkage table's entry.
        assert "misses the calls of lib_compared from caller, which takes its address" in said
    assert "'libwrapped*:no*' matched nothing in caller: no module imports" in said
    assert "'libno*:*' matched nothing in caller: it loaded no library" in said
    assert said.count("matched nothing") == 2


def test_mpi_calls_lie_below_the_call(sonde, openmpi):
    library = shared(openmpi.build, "parallel.c", "libsolver.so", "-DLIBRARY")
    command = openmpi.launch(2, "env", openmpi.build("wrap/parallel.c", library))
    run = sonde.run(command, "--wrap", "libsolver*:*")
    assert counts(run) == {"solver_sum": 10, "solver_meet": 10}
    for outer, inner in (("solver_sum", "MPI_Allreduce"), ("solver_meet", "MPI_Barrier")):
        found = {path: row["calls"] for path, row in paths(run, inner).items()}
        assert found == {("main", outer, inner): 10}
    assert not warnings(run)


def test_all_of_fftw_and_the_c_library(sonde, build):
    program = build("wrap/transform.c", "-lfftw3")
    run = sonde.run_unchanged([program], "--wrap", "libfftw3*:*,libm.so*:*,libc.so*:*")
    found = counts(run)
    assert (found["fftw_plan_dft_1d"], found["fftw_execute"]) == (1, 20)
    assert found["fftw_destroy_plan"] == 1


@pytest.mark.command
@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("dgemm", "'dgemm' is not LIBRARY:PATTERN"),
        ("libblas*:dgemm*,", "'' is not LIBRARY:PATTERN"),
        ("/lib/libblas.so:dgemm", "without its folder"),
        ("libx*:solver::run", "mangled names"),
        ("libx*:" + "f" * 400, "at most 127 bytes, and a pattern 383"),
        (",".join(["a:b"] * 65), "more than 64 patterns"),
    ],
    ids=["no library", "empty", "folder", "c++", "long", "many"],
)
def test_refuses_a_bad_pattern_before_the_program_starts(sonde, tmp_path, value, cause):
    result = sonde("run", "--wrap", value, "echo", "ran", cwd=tmp_path, status=2)
    assert cause in result.stderr and not result.stdout
