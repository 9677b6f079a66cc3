"""Moving an install, its packages and its manual: what can be tested without a second build.

fresh_installs.py has the rest.
"""

import os
import re
import shlex
import shutil
import tarfile

import pytest

from support import installs
from support.processes import ROOT, execute


@pytest.fixture(scope="module")
def installed(sonde):
    with installs.public_folder() as folder:
        shutil.copytree(sonde.prefix, folder / "with a blank")
        yield installs.UsersSonde(folder / "with a blank", folder)


class TestMovedInstall(installs.UsesOfAnInstall):
    pass


def test_no_binary_looks_for_libraries_in_the_build(sonde):
    binaries = [sonde.path, *sonde.prefix.rglob("*.so")]
    dynamic = execute(["readelf", "--dynamic", *binaries]).stdout
    assert "NEEDED" in dynamic
    assert not re.search("RPATH|RUNPATH", dynamic)


def test_add_mpi_restores_a_missing_adapter(sonde, openmpi, tmp_path):
    shutil.copytree(sonde.prefix, tmp_path / "a copy")
    copy = type(sonde)(tmp_path / "a copy", tmp_path)
    (copy.prefix / "lib/sonde/mpi-openmpi.so").unlink()
    (tmp_path / "quick-cc").write_text('#!/bin/sh\nexec gcc "$@" -O0 -g0\n')
    (tmp_path / "quick-cc").chmod(0o755)
    said = copy("add-mpi", "--cc", tmp_path / "quick-cc", "mpicc.openmpi", timeout=600).stdout
    assert said.startswith(f"Added {copy.prefix}/lib/sonde/mpi-openmpi.so, for Open MPI")
    assert "exports every function" in said
    installs.check_pair(copy.run(openmpi.launch(2, openmpi.build("install/pair.c"))))
    assert not list(copy.prefix.glob("lib/sonde/.*"))


def test_add_mpi_keeps_an_adapter_that_is_there(installed):
    assert "already serves MPICH" in installed("add-mpi", "mpicc.mpich").stdout


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        ([], 2, "no MPI given"),
        (["one", "two"], 2, "'two' is a second"),
        (["/no/mpicc"], 1, "/no/mpicc: No such file or directory"),
        (["gcc"], 1, "gcc -show failed"),
        (["--cc", "no-cc", "mpicc.mpich"], 1, "no-cc: No such file or directory"),
    ],
)
def test_add_mpi_refuses(installed, arguments, status, complaint):
    said = installed("add-mpi", *arguments, status=status).stderr
    assert said.startswith("sonde: ") and complaint in said and "Traceback" not in said


def test_add_mpi_says_that_the_install_is_read_only(installed):
    folder = installed.prefix / "lib/sonde"
    folder.chmod(0o555)
    said = installed("add-mpi", "--replace", "mpicc.mpich", status=1).stderr
    folder.chmod(0o755)
    assert f"cannot write to {folder}" in said


def entries(help_text):
    """The first word of each entry, or its long option."""
    return re.findall(r"^  (?:-\w, |    (?=--))?([\w-]+)(?=.*  |.{20})", help_text, re.M)


def commands(sonde):
    return entries(sonde("--help").stdout.split("Commands:")[1].split("Options:")[0])


def test_each_manual_page_has_all_of_the_help(sonde):
    assert {"run", "report", "add-mpi"} <= set(commands(sonde))
    env = {"MANPATH": sonde.prefix / "share/man", "MANWIDTH": 80, "LC_ALL": "C.UTF-8"}
    for command in [[], *([name] for name in commands(sonde))]:
        page = execute(["man", "--warnings", "-".join(["sonde", *command])], env=env)
        assert page.stderr == ""
        shown = "".join(page.stdout.lower().split())
        for line in sonde(*command, "--help").stdout.replace("Usage:", "").splitlines():
            assert "".join(line.lower().split()).rstrip(":") in shown
        if command == ["run"]:
            assert re.search(r"SONDE_SAMPLE_RATE\s+As --sample-rate", page.stdout)


def completions(sonde, line, framework=False):
    """What bash offers at the end of `line`, which is split as bash splits it."""
    words = [*re.findall(r"[=:]|[^\s=:]+", line), *([""] if line.endswith(" ") else [])]
    script = f"""
        {". /usr/share/bash-completion/bash_completion" if framework else "set -u"}
        . {shlex.quote(str(sonde.prefix))}/share/bash-completion/completions/sonde
        COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        compopt() {{ :; }}  # It works only while bash itself completes.
        $(complete -p sonde | sed 's/.*-F //')
        echo "${{COMPREPLY[@]}}"
    """
    result = execute(["bash", "-c", script])
    assert result.stderr == ""
    return set(result.stdout.split())


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("sonde rep", "report"),
        ("sonde --", "--help --version"),
        ("sonde run --sync", "--sync-time"),
        ("sonde run --pcontrol ", "paused recording"),
        ("sonde run --pcontrol=", "paused recording"),
        ("sonde run --enable=ucx,mem", "ucx,memory"),
        ("sonde run --wrap libm.so:sin -o out --sync", "--sync-time"),
        ("sonde run -q mpiexec.mpic", "mpiexec.mpich"),
        ("sonde run ./app --sync", ""),
        ("sonde report a.sonde --view matr", "matrix"),
        ("sonde report a.sonde --format js", "json"),
        ("sonde report -o ", ""),
        ("sonde export a.sonde --to perf", "perfetto"),
        ("sonde nonsense --", ""),
    ],
)
def test_completion(sonde, line, offered):
    assert completions(sonde, line) == set(offered.split())


def test_completion_knows_every_command_and_option(sonde):
    assert completions(sonde, "sonde ") == set(commands(sonde))
    for command in commands(sonde):
        options = {word for word in entries(sonde(command, "--help").stdout) if word[0] == "-"}
        assert completions(sonde, f"sonde {command} --") == options


def test_completion_hands_over_to_the_measured_command(sonde):
    assert completions(sonde, "sonde run --trace env --uns", framework=True) <= {"--unset="}
    assert completions(sonde, "sonde run -q sonde rep", framework=True) == {"report"}


@pytest.mark.parametrize("linked", [False, True])
def test_the_module_file(installed, linked):
    modules = installed.prefix / "share/sonde/modulefiles"
    if linked:
        (file,) = modules.glob("sonde/*")
        modules = installed.new_folder()
        (modules / "sonde").mkdir(0o755)
        (modules / "sonde" / file.name).symlink_to(file)
    script = """
        . /usr/share/modules/init/bash
        module use "$1" && module load sonde || exit
        command -v sonde; man -w sonde-run; pkg-config --exists sonde && echo found
        python3 -B -c 'import sonde; print(sonde.__file__)'
        [[ :$MANPATH: == *::* ]] && echo "the system's pages too"
        module unload sonde; echo "$PATH"
    """
    result = installed.execute(["bash", "-c", script, "-", modules], env={"MANPATH": None})
    assert result.stdout.splitlines() == [
        f"{installed.prefix}/bin/sonde",
        f"{installed.prefix}/share/man/man1/sonde-run.1",
        "found",
        f"{installed.prefix}/lib/sonde/python/sonde.py",
        "the system's pages too",
        "/usr/bin:/bin",
    ]


def test_the_deb(sonde, tmp_path):
    execute(["cpack", "--config", installs.BUILD / "CPackConfig.cmake"], cwd=tmp_path, timeout=600)
    (package,) = tmp_path.glob("sonde_*.deb")
    listing = execute(["dpkg-deb", "--contents", package]).stdout.splitlines()
    rows = [line.split(maxsplit=5) for line in listing]
    assert {row[0] for row in rows} == {"drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--"}
    assert {row[1] for row in rows} == {"root/root"}
    files = [path for path in sonde.prefix.rglob("*") if path.is_file()]
    expected = {
        f"./usr/{path.relative_to(sonde.prefix)}" for path in files if path.suffix != ".pyc"
    }
    assert {row[5] for row in rows if row[0][0] == "-"} == expected

    depends = execute(["dpkg-deb", "--field", package, "Depends"]).stdout
    names = {entry.split()[0] for entry in depends.split(",")}
    assert {"libc6", "libdw1", "libelf1", "libzstd1", "zlib1g"} <= names
    assert not [name for name in names if re.search("mpi|ucx|cuda|papi|sonde", name)]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="make dist needs a git checkout")
def test_the_tarball_has_all_that_the_build_names(sonde, tmp_path):
    execute(["make", "dist", f"BUILD={tmp_path}"], cwd=ROOT, env=installs.NO_OUTER_MAKE)
    name = sonde("--version").stdout.strip().replace(" ", "-")
    with tarfile.open(tmp_path / f"{name}.tar.gz") as tarball:
        packed = {os.path.relpath(member, name) for member in tarball.getnames()}
    # Changes that await their commit cannot be in it yet.
    status = execute(["git", "status", "--porcelain", "-z", "-uall"], cwd=ROOT).stdout
    packed |= {entry[3:] for entry in status.split("\0")}

    scripts = [*installs.BUILD.glob("build.ninja"), installs.BUILD / "compile_commands.json"]
    for folder in ("src", "packaging"):
        scripts += (installs.BUILD / folder).rglob("cmake_install.cmake")
    text = "".join(script.read_text() for script in scripts)
    named = {ROOT / path for path in re.findall(rf"{re.escape(str(ROOT))}/(\w[\w./+-]*)", text)}
    needed = {
        os.path.relpath(path, ROOT)
        for path in named
        if path.is_file() and installs.BUILD not in path.parents
    }
    assert {"src/cli/main.c", "packaging/modulefile", "LICENSE"} <= needed
    assert needed - packed == set()
    assert f'version("{name.split("-")[1]}")' in (ROOT / "packaging/spack/package.py").read_text()
