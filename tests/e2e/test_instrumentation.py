"""sonde cc, and the functions that compilers instrument. See tests/programs/functions."""

import platform
import shutil
from pathlib import Path

import pytest

from support.processes import ROOT, execute
from support.programs import PROGRAMS

SOURCES = PROGRAMS / "functions"
REAL_FILTER = ROOT.parent / "shared/formats/data/btmz-scorep.filt"
ON_X86 = platform.machine() == "x86_64"
only_x86 = pytest.mark.skipif(not ON_X86, reason="this needs an x86-64 processor")


class Compiler:
    """`sonde cc` with GCC or Clang, or plain -finstrument-functions."""

    def __init__(self, sonde, name):
        self.sonde, self.name = sonde, name
        self.keeps_inlining = name == "clang" or (name == "gcc" and ON_X86)

    def command(self, source, options):
        plain, plus = ("clang", "clang++") if self.name == "clang" else ("gcc", "g++")
        program = plus if source.endswith(".cpp") else plain
        if self.name == "plain":
            return [program, "-g", "-finstrument-functions"]
        return [self.sonde.path, "cc", *options, program]

    def build(self, source, *flags, options=()):
        output = self.sonde.new_folder() / Path(source).stem
        words = ["-O2", "-pthread", SOURCES / source, *flags, "-o", output]
        assert execute([*self.command(source, options), *words]).stderr == ""
        return output


@pytest.fixture(scope="module", params=["gcc", "clang", "plain"])
def compiler(sonde, request):
    return Compiler(sonde, request.param)


@pytest.fixture(scope="module")
def calls(compiler):
    return compiler.build("calls.c")


@pytest.fixture(scope="module")
def throws(compiler):
    return compiler.build("throws.cpp")


@pytest.fixture(scope="module")
def paths(sonde, calls):
    return sonde.run_unchanged([calls, "paths"], "--trace")


def counts(run):
    return {row["name"]: row["calls"] for row in run.rows("functions", kind="instrumented")}


def by_path(run):
    rows = run.rows("paths", kind="instrumented")
    return {" > ".join(row["path"]): row["calls"] for row in rows}


def filter_file(sonde, text):
    path = sonde.new_folder() / "my rules.filt"
    path.write_text(text)
    return path


def test_counts_are_exact_and_inlining_is_kept(compiler, paths):
    expected = {
        **dict.fromkeys(["main", "paths", "jumps", "after_jump", "signalled", "finish"], 1),
        "quitter": 1,
        "quit_thread": 1,
        "nap": 2,
        "tail": 100,
        "growing": 3,
        "leaf": 103,
        "fibonacci": 1973,
        "ping": 501,
        "pong": 500,
        "before_jump": 5,
        "jump": 5,
        "on_signal": 7,
        **({} if compiler.keeps_inlining else {"squared": 103}),
    }
    assert counts(paths) == expected
    assert not paths.rows("functions", calls_lower_bound=True)


def test_calls_have_the_right_parents(paths):
    found = by_path(paths)
    assert found["main > paths > tail > leaf"] == 100
    assert found["main > paths > growing > leaf"] == 3
    assert found["main > paths > fibonacci"] == 1973
    assert found["main > paths > jumps > before_jump > jump"] == 5
    assert found["main > paths > jumps > after_jump"] == 1
    assert found["quitter > quit_thread > nap"] == 1


def test_calls_that_never_return_have_their_time(paths):
    for name in ("finish", "quit_thread"):
        assert paths.row("functions", name=name, kind="instrumented")["max_s"] >= 0.019
    assert paths.row("functions", name="main", kind="instrumented")["max_s"] >= 0.039


def test_only_times_that_were_not_measured_are_estimates(paths):
    rows = paths.rows("functions", kind="instrumented", estimated=True)
    assert {row["name"] for row in rows} - {"ping", "pong"} == {"before_jump", "jump"}
    (warning,) = paths.report("functions")["warnings"]
    assert "counted but not timed" in warning


def test_the_trace_can_be_exported(sonde, paths):
    output = sonde.new_folder() / "trace"
    sonde("export", paths.directory, "--to", "perfetto", "-o", output)
    assert output.stat().st_size > 1973


def test_exceptions(sonde, throws):
    found = by_path(sonde.run_unchanged([throws]))
    assert found["main > solver::attempt(int)"] == 20
    assert found["main > solver::attempt(int) > solver::fail(int)"] == 20
    assert found["main > solver::recover(int)"] == 5


def test_a_tiny_frequent_function_is_switched_off(sonde, calls):
    run = sonde.run_unchanged([calls, "frequent"])
    tiny = run.row("functions", name="tiny", kind="instrumented")
    assert tiny["calls_lower_bound"]
    assert 10_000 <= tiny["calls"] < 600_000
    assert run.row("functions", name="repeat", calls=3)["calls_lower_bound"] is False
    assert f">={tiny['calls']:,}" in run.text("--view", "functions")
    assert ("patched" in run.result.stderr) == ON_X86


def test_mutual_recursion_leaves_paths_for_the_rest(sonde):
    program = Compiler(sonde, "gcc").build("calls.c")
    exact = sonde.run([program, "branches"], "--exact-counts")
    assert counts(exact)["left"] + counts(exact)["right"] == 2**18 - 1
    assert not exact.row("functions", name="nap", kind="instrumented")["estimated"]
    usual = sonde.run([program, "branches"])
    assert usual.row("functions", name="right", kind="instrumented")["calls_lower_bound"]


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
def test_exact_counts(sonde, calls, clock):
    run = sonde.run([calls, "frequent"], "--exact-counts", "--clock", clock)
    tiny = run.row("functions", name="tiny", kind="instrumented")
    assert (tiny["calls"], tiny["calls_lower_bound"]) == (600_000, False)
    assert "patched" not in run.result.stderr


def test_a_kill_keeps_the_counts(sonde, calls):
    run = sonde.run([calls, "die"], status=None)
    found = by_path(run)
    assert (found["main"], found["main > die"], found["main > die > leaf"]) == (1, 1, 10)
    assert run.row("functions", name="main", kind="instrumented")["time_s"] >= 0.019
    assert run.row("ranks")["inside"] == "die"


def test_a_library_in_the_place_of_another(sonde, compiler, calls):
    """With a filter, whose child process the program must not notice."""
    libraries = [
        compiler.build("plugin.c", "-shared", "-fPIC", f"-DSTEP={name}") for name in ("one", "two")
    ]
    rules = filter_file(sonde, "SCOREP_REGION_NAMES_BEGIN EXCLUDE work")
    run = sonde.run_unchanged([calls, *libraries], "--filter", rules)
    assert run.row("functions", name="one", kind="instrumented")["calls_lower_bound"]
    assert not run.row("functions", name="two", calls=30)["calls_lower_bound"]
    assert "work" not in counts(run)


RULES = """
SCOREP_FILE_NAMES_BEGIN EXCLUDE /usr/* SCOREP_FILE_NAMES_END
SCOREP_REGION_NAMES_BEGIN
  EXCLUDE solver::*
  INCLUDE MANGLED _ZN6solver4failEi
SCOREP_REGION_NAMES_END
"""
FILTERED = {"main": 1, "solver::fail(int)": 20}


def test_filter_at_run_time(sonde, throws):
    assert len(counts(sonde.run([throws]))) > 4  # Some are std::vector's.
    found = counts(sonde.run([throws], "--filter", filter_file(sonde, RULES)))
    assert {name: calls for name, calls in found.items() if "operator new" not in name} == FILTERED


@only_x86
@pytest.mark.parametrize(("name", "in_steps"), [("gcc", True), ("gcc", False), ("clang", True)])
def test_filter_at_compile_time(sonde, name, in_steps):
    options = ["--filter", filter_file(sonde, RULES)]
    program = Compiler(sonde, name).build("throws.cpp", *["-c"] * in_steps, options=options)
    if in_steps:
        execute(["g++", program.rename(program.with_suffix(".o")), "-o", program])
    assert counts(sonde.run_unchanged([program])) == FILTERED


def test_a_bad_filter_stops_the_compilation(sonde):
    rules = filter_file(sonde, "\nEXCLUDE main\n")
    result = sonde("cc", "--filter", rules, "gcc", "-c", SOURCES / "calls.c", status=1)
    assert f"{rules}:2: " in result.stderr


@only_x86
@pytest.mark.parametrize("flags", [["-no-pie", "-fno-pie"], ["-flto", "-pipe"]])
def test_hooks_change_no_register(sonde, flags):
    wide = ["-mavx"] if " avx " in Path("/proc/cpuinfo").read_text() else ["-Wno-psabi"]
    program = Compiler(sonde, "gcc").build("registers.c", *wide, *flags)
    found = counts(sonde.run_unchanged([program], "--trace"))
    assert found == {"main": 1, **dict.fromkeys(["scale", "extended", "add", "mix", "halve"], 3)}


@pytest.fixture(scope="module")
def hybrid(sonde):
    folder = sonde.new_folder()
    words = ["--mpp=mpi", "--thread=omp", "--user", "mpif90.openmpi", "-fopenmp"]
    sonde("cc", *words, SOURCES / "hybrid.f90", "-o", "hybrid", cwd=folder)
    return folder / "hybrid"


def test_fortran_openmp_and_mpi_share_one_tree(sonde, openmpi, hybrid):
    run = sonde.run(openmpi.launch(2, hybrid))
    found = counts(run)
    assert (found["solver::step"], found["matvec_sub"], found["exchange"]) == (6, 60, 6)
    assert not [name for name in found if "_omp_" in name]
    assert run.row("paths", name="MPI_Allreduce")["path"][-2] == "exchange"
    path = run.row("paths", name="matvec_sub", kind="instrumented")["path"]
    assert path[path.index("solver::step") + 1].startswith("omp parallel")


@pytest.mark.skipif(not REAL_FILTER.exists(), reason="../shared is absent")
def test_a_real_filter(sonde, openmpi, hybrid):
    found = counts(sonde.run(openmpi.launch(1, hybrid), "--filter", REAL_FILTER))
    assert "matvec_sub" not in found
    assert found["exchange"] == 3


def test_regions_among_functions(sonde):
    program = Compiler(sonde, "gcc").build("annotated.c", options=["--user"])
    run = sonde.run_unchanged([program], "--trace")
    assert run.report("paths")["warnings"] == []
    found = by_path(run)
    assert found["main > solve > inner > work"] == 4
    assert found["main > start_timer"] == found["main > work"] == 300
    assert counts(run)["work"] == 604
    assert run.row("functions", name="timed")["calls"] == 300


def test_a_handler_on_a_signal_stack_leaves_the_calls_open(sonde, calls):
    run = sonde.run_unchanged([calls, "stack"])
    assert by_path(run)["interrupted > after_jump"] == 1
    assert counts(run)["on_signal"] == 1


def test_as_a_cmake_launcher(sonde):
    """The link does not go through the launcher."""
    folder = sonde.new_folder()
    shutil.copy(SOURCES / "calls.c", folder)
    lists = "cmake_minimum_required(VERSION 3.18)\nproject(p C)\nadd_executable(calls calls.c)\n"
    (folder / "CMakeLists.txt").write_text(lists + "target_link_libraries(calls dl pthread)\n")
    execute(["cmake", "-B", "build", f"-DCMAKE_C_COMPILER_LAUNCHER={sonde.path};cc"], cwd=folder)
    execute(["cmake", "--build", "build"], cwd=folder)
    assert counts(sonde.run_unchanged([folder / "build/calls", "frequent"]))["repeat"] == 3


def test_what_a_configure_script_asks(sonde):
    folder = sonde.new_folder()
    assert sonde("cc", "gcc", "--version").stdout == execute(["gcc", "--version"]).stdout
    assert sonde("cc", "gcc", "-v").returncode == 0
    (folder / "test").write_text("int main(void) { return __STDC__ + 41; }\n")
    assert "1 + 41" in sonde("cc", "gcc", "-E", "-x", "c", "test", cwd=folder).stdout
    sonde("cc", "gcc", "-x", "c", "test", cwd=folder)
    execute([folder / "a.out"], cwd=folder, status=42)
    assert sorted(path.name for path in folder.iterdir()) == ["a.out", "test"]
    sonde("cc", "gcc", "absent.c", status=1)
    sonde("cc", "no-such-compiler", "a.c", status=127)
    sonde("cc", "--user", status=2)


def test_nocompiler(sonde):
    program = Compiler(sonde, "gcc").build("registers.c", "-Wno-psabi", options=["--nocompiler"])
    assert counts(sonde.run([program])) == {}
