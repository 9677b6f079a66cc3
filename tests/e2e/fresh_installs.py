"""Builds the last commit in each way that users do, deletes the source and the build, moves the
install and uses it. `make test-install` runs this; CMAKE_FLAGS goes to every build."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support import installs, mpis
from support.processes import ROOT, environment, execute

BUILD_LIMIT_S = 3600
MPICH = ("mpich", "libmpich-dev")

# Covers /usr with a read-only view in which the files named on standard input are missing.
HIDING = """
    set -e
    mount -t tmpfs none "$0"
    python3 -c 'import os, stat, sys
for name in sys.stdin.read().splitlines():
    os.makedirs(os.path.dirname(sys.argv[1] + name), exist_ok=True)
    os.mknod(sys.argv[1] + name, stat.S_IFCHR)' "$0"
    mount -t overlay none -o "lowerdir=$0/usr:/usr" /usr
    exec "$@"
"""


def files_of(*packages):
    names = execute(["dpkg", "--listfiles", *packages]).stdout.splitlines()
    return {name for name in names if name.startswith("/usr/") and not os.path.isdir(name)}


def build(tree, *command, hidden=()):
    """Runs a command in a source tree, on a machine that seems to lack the `hidden` files."""
    env = {**installs.NO_OUTER_MAKE, "CCACHE_BASEDIR": tree, "CUDA_HOME": None, "CUDA_PATH": None}
    env["CMAKE_BUILD_PARALLEL_LEVEL"] = len(os.sched_getaffinity(0))
    if hidden:
        layer = tree.parent / "hidden"
        layer.mkdir(exist_ok=True)
        user = [] if os.geteuid() == 0 else ["--map-root-user"]
        command = ["unshare", "--mount", *user, "sh", "-c", HIDING, layer, *command]
    # Not `execute`, whose watchdog would end a slow build.
    options = {"capture_output": True, "text": True, "timeout": BUILD_LIMIT_S}
    done = subprocess.run(
        command, cwd=tree, env=environment(env), input="\n".join(hidden), **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def unpacked_tarball(folder):
    build(ROOT, "make", "dist", f"BUILD={folder}")
    (tarball,) = folder.glob("*.tar.gz")
    execute(["tar", "-xf", tarball], cwd=folder)
    return folder / tarball.name.replace(".tar.gz", "")


def moved(tree, prefix, name):
    shutil.rmtree(tree)
    return installs.UsersSonde(prefix.rename(tree.parent / name), tree.parent)


@pytest.fixture(scope="class")
def folder():
    with installs.public_folder() as made:
        yield made


class TestTarballWithoutMpich(installs.UsesOfAnInstall):
    @pytest.fixture(scope="class")
    @classmethod
    def installed(cls, folder):
        tree = unpacked_tarball(folder)
        build(tree, "make", "install", f"PREFIX={folder}/first place", hidden=files_of(*MPICH))
        return moved(tree, folder / "first place", "second place")

    @staticmethod
    def add(installed, mpi, *flags):
        """Returns what add-mpi said, and a run under that MPI. Both are the install's owner's."""
        owned = installs.Sonde(installed.prefix, installed.new_folder())
        command = mpi.launch(2, mpi.build("install/pair.c", *flags))
        assert "MPI calls will not be measured" in owned.run(command).result.stderr
        said = owned("add-mpi", mpi.compilers["c"][0], timeout=BUILD_LIMIT_S).stdout
        return " ".join(said.split()), owned.run(command)

    def test_adding_mpich(self, installed, mpich):
        said, run = self.add(installed, mpich, "-DLARGE")
        installs.check_pair(run)
        assert re.search(r"Added .*mpi-mpich.so.* does not export \d+ of this MPI's", said)
        assert "calls of MPI_Send_c are missing" in " ".join(run.report("summary")["warnings"])

    def test_adding_the_standard_abi(self, installed):
        mpi = mpis.KNOWN["mpich5-abi"]
        if not mpi.compilers["c"][0].exists():
            pytest.skip("MPICH 5 is missing; tools/install-mpis installs it")
        said, run = self.add(installed, mpi)
        installs.check_pair(run)
        assert "mpi-abi.so, for the standard ABI" in said


class TestDeb(installs.UsesOfAnInstall):
    @pytest.fixture(scope="class")
    @classmethod
    def installed(cls, folder):
        tree = unpacked_tarball(folder)
        build(tree, "make", "deb")
        (package,) = tree.glob("build/*.deb")
        execute(["apt-get", "--simulate", "install", package])
        execute(["dpkg-deb", "--extract", package, folder / "root"])
        return moved(tree, folder / "root/usr", "unpacked")


class TestClone(installs.UsesOfAnInstall):
    @pytest.fixture(scope="class")
    @classmethod
    def installed(cls, folder):
        execute(["git", "clone", "--depth=1", ROOT.as_uri(), folder / "sonde"])
        build(folder / "sonde", "make", "install", f"PREFIX={folder}/prefix")
        return moved(folder / "sonde", folder / "prefix", "with a blank")


def optional_files():
    lists = set((ROOT / "tools/packages/build").glob("*.apt"))
    lists -= {ROOT / "tools/packages/build" / name for name in ("libraries.apt", "tools.apt")}
    packages = [line for file in lists for line in re.findall(r"^[^#\s]+", file.read_text(), re.M)]
    others = (
        "lib/gcc/*/*/include/acc_prof.h",
        "include/nccl.h",
        "include/otf2",
        "include/cu*.h",
        "include/nvtx3",
    )
    found = [
        path
        for each in (*others, "local/cuda*", "bin/gfortran")
        for path in Path("/usr").glob(each)
    ]
    return files_of(*packages) | set(map(str, found))


def test_plain_cmake_with_nothing_optional(folder):
    tree, hidden = unpacked_tarball(folder), optional_files()
    flags = shlex.split(os.environ.get("CMAKE_FLAGS", ""))
    configured = build(tree, "cmake", "-S", ".", "-B", "build", *flags, hidden=hidden)
    build(tree, "cmake", "--build", "build", hidden=hidden)
    build(tree, "cmake", "--install", "build", "--prefix", folder / "prefix", hidden=hidden)
    installed = moved(tree, folder / "prefix", "bare")

    said = " ".join((configured.stdout + configured.stderr).split())
    off = ["MPI calls", "CUPTI", "HIP", "Kokkos", "NCCL", "NVTX", "OpenACC", "OpenCL"]
    assert [name for name in off if f"{name} will not be measured" not in said] == []
    for words in ("No OpenSHMEM", "no export to OTF2", "PAPI was not", "ucx will measure nothing"):
        assert words in said
    doctor = installed("doctor").stdout
    for name in ("Open MPI", "MPICH family", "OpenCL", "OpenSHMEM"):
        assert re.search(rf"^{name} +missing", doctor, re.M)
    assert "no MPI at all" in installed("add-mpi", "mpicc.mpich", status=1).stderr
    installs.UsesOfAnInstall().test_sonde_cc_and_memory(installed)
