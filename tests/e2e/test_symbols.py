"""Addresses become the right functions, files and lines, or else plain offsets."""

import re
import shutil
from pathlib import Path

import pytest

from support.processes import execute
from support.programs import line_of

pytestmark = pytest.mark.command

INLINED = "symbols/inlined.c"
PLUGIN = "symbols/plugin.c"
OFFSET = r"inlined\+0x[0-9a-f]+"


def callers(run):
    return {row["caller"]: row["calls"] for row in run.rows("sites", name="MPI_Barrier")}


def has_only_offsets(run):
    sites = run.rows("sites", name="MPI_Barrier")
    return len(sites) in (2, 3) and all(re.fullmatch(OFFSET, site["caller"]) for site in sites)


def warnings_about(run, path):
    return [text for text in run.report("sites")["warnings"] if str(path) in text]


def assert_named(run, ranks=1):
    site = run.row("sites", name="MPI_Barrier", caller="inner")
    assert (Path(site["file"]).name, site["line"]) == ("inlined.c", line_of(INLINED, "in inner"))
    assert callers(run) == {"inner": ranks, "cloned": 2 * ranks}
    assert run.row("paths", path=["main", "outer", "inner", "MPI_Barrier"])["calls"] == ranks


def forget_names(run):
    (run.directory / "symbols").unlink(missing_ok=True)
    return run.sonde.open(run.directory)


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("gcc", "-O3 -gdwarf-5 -fPIE -pie"),
        ("gcc", "-gdwarf-4 -fno-pie -no-pie -gz"),
        ("gcc", "-flto"),
        ("clang", "-gdwarf-5"),
    ],
)
def test_lines_and_inlined_frames(sonde, mpich, compiler, flags):
    program = mpich.build(INLINED, f"-cc={compiler}", *flags.split())
    assert_named(sonde.run(mpich.launch(2, program)), ranks=2)


def test_cpp_names_do_not_depend_on_inlining(sonde, mpich):
    run = sonde.run(mpich.launch(1, mpich.build("symbols/names.cpp")))
    assert callers(run) == {"solver::step<int>(int)": 2, "solver::(anonymous namespace)::hidden": 2}


@pytest.mark.parametrize(("flag", "program"), [("-g", "demo"), ("-g0", "MAIN")])
def test_fortran_names(sonde, mpich, flag, program):
    run = sonde.run(mpich.launch(1, mpich.build("symbols/procedures.f90", "-O0", flag)))
    path = run.row("paths", name="MPI_Barrier")["path"]
    assert path[-4:] == [program, "advance", "solver::step", "MPI_Barrier"]


def test_a_library_at_the_address_of_an_unloaded_one(sonde, mpich):
    flags = ("-shared", "-fPIC", "-Wl,-z,separate-code")
    libraries = [mpich.build(PLUGIN, *flags, f"-DWORK=work_{x}", name=f"lib{x}.so") for x in "ab"]
    run = sonde.run(mpich.launch(1, mpich.build("symbols/host.c", "-ldl"), *libraries))
    first, second = run.result.stdout.split()
    assert first == second
    assert callers(run) == {"work_a": 1, "work_b": 2}
    assert run.row("sites", caller="work_b")["line"] == line_of(PLUGIN, "in the plugin")


def test_stripped_code_does_not_borrow_a_nearby_name(sonde, mpich):
    library = mpich.build(PLUGIN, "-shared", "-fPIC", "-O0", "-s", name="libbare.so")
    run = sonde.run(mpich.launch(1, mpich.build("symbols/host.c", "-ldl"), library))
    *_, exported, private, _ = run.row("paths", name="MPI_Barrier")["path"]
    assert exported == "enter"
    assert re.fullmatch(r"libbare\.so\+0x[0-9a-f]+", private)


@pytest.fixture(params=["0x0123456789abcdef", "none"])
def program(request, mpich, tmp_path):
    """A private copy, with and without a build id."""
    return Path(shutil.copy(mpich.build(INLINED, f"-Wl,--build-id={request.param}"), tmp_path))


def test_debug_link(sonde, mpich, program):
    debug = program.with_suffix(".debug")
    execute(["objcopy", "--only-keep-debug", program, debug])
    execute(["objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", program])
    run = sonde.run(mpich.launch(1, program))
    assert_named(run)
    shutil.copy(mpich.build(INLINED, "-O1"), debug)
    assert has_only_offsets(forget_names(run))


def test_debug_file_installed_later_is_found_by_build_id(sonde, mpich, tmp_path):
    built = mpich.build(INLINED, "-Wl,--build-id=0x0123456789abcdef")
    execute(["strip", built, "-o", tmp_path / "inlined"])
    run = sonde.run(mpich.launch(1, tmp_path / "inlined"))
    assert has_only_offsets(run)
    debug = tmp_path / ".build-id/01/23456789abcdef.debug"
    debug.parent.mkdir(parents=True)
    execute(["objcopy", "--only-keep-debug", built, debug])
    run.text(env={"SONDE_DEBUG_PATH": tmp_path})
    assert_named(sonde.open(run.directory))


def test_a_run_outlives_its_binary(sonde, mpich, program, tmp_path):
    run = sonde.run(mpich.launch(1, program), "--quiet")
    moved = sonde.open(shutil.move(run.directory, tmp_path / "moved.sonde"))
    program.unlink()
    assert_named(moved)
    assert not warnings_about(moved, program)

    missing = forget_names(moved)
    assert has_only_offsets(missing)
    assert len(warnings_about(missing, program)) == 1

    shutil.copy(mpich.build(INLINED, "-O1"), program)
    rebuilt = sonde.open(moved.directory)
    assert has_only_offsets(rebuilt)
    (warning,) = warnings_about(rebuilt, program)
    assert "has changed since the run" in warning


def test_a_damaged_store_is_not_believed(sonde, mpich):
    run = sonde.run(mpich.launch(1, mpich.build(INLINED)))
    store = run.directory / "symbols"
    store.write_bytes(store.read_bytes().replace(b"\0inner\0", b"\0wrong\0"))
    assert len(warnings_about(run, store)) == 1
    assert_named(run)
