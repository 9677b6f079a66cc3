"""An install in the hands of an ordinary user, and what must work in every such install."""

import contextlib
import os
import shlex
import shutil
import tempfile
from pathlib import Path

from support.processes import ROOT, execute
from support.programs import PROGRAMS
from support.runs import Sonde

BUILD = Path(os.environ.get("SONDE_TEST_BUILD", ROOT / "build")).resolve()
NOBODY = 65534
MELT = "/usr/share/lammps/examples/melt/in.melt"
TOUR_OUTPUT = "85.25\n"
# What an outer make, or its command line, would pass on to an inner one.
NO_OUTER_MAKE = dict.fromkeys(("MAKEFLAGS", "MAKELEVEL", "BUILD", "PREFIX"))


@contextlib.contextmanager
def public_folder():
    """Unlike pytest's folders, one that other users can enter."""
    with tempfile.TemporaryDirectory(prefix="sonde-install-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder).resolve()


class UsersSonde(Sonde):
    """An install as used without privileges: by nobody, if the tests run as root."""

    def new_folder(self):
        folder = super().new_folder()
        if os.geteuid() == 0:
            os.chown(folder, NOBODY, NOBODY)
        return folder

    def folder_with(self, *sources):
        folder = self.new_folder()
        for source in sources:
            shutil.copyfile(source, folder / source.name)
            (folder / source.name).chmod(0o644)
        return folder

    def execute(self, command, env=None, cwd=None, **keywords):
        home = self.new_folder()
        own = {"HOME": home, "PATH": "/usr/bin:/bin", "OMPI_MCA_orte_tmpdir_base": home}
        own.update(SONDE_LIBRARY=None, TMPDIR=home, **NO_OUTER_MAKE)
        if os.geteuid() == 0:
            ids = (f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups")
            command = ["setpriv", *ids, *command]
        return execute(command, env={**own, **(env or {})}, cwd=cwd or home, **keywords)

    def __call__(self, *arguments, **keywords):
        return self.execute([self.path, *arguments], **keywords)


def check_tour(run):
    """Of install/tour.c, built with `sonde cc` and run with memory enabled."""
    assert run.result.stdout == TOUR_OUTPUT
    assert run.row("paths", path=["main", "weighing", "weigh"])["calls"] == 7
    assert run.row("paths", path=["main", "save", "write"])["calls"] == 3
    assert run.row("functions", name="pthread_join")["calls"] == 1
    assert run.row("memory", path=["main", "leak", "malloc"])["bytes_leaked"] == 12345
    written = {Path(row["file"]).name: row["bytes_written"] for row in run.rows("files")}
    assert written["tour.out"] == 3000


def check_pair(run):
    """Of install/pair.c."""
    assert run.result.stdout == "1\n1\n"
    send = run.row("paths", path=["main", "MPI_Send"])
    assert (send["calls"], send["bytes_sent"]) == (3, 60)
    assert run.row("paths", path=["main", "MPI_Recv"])["bytes_received"] == 60
    assert run.calls()["MPI_Allreduce"] == 2


class UsesOfAnInstall:
    """Tests for a class to inherit. The fixture `installed` gives them a UsersSonde."""

    def test_lammps(self, installed, openmpi):
        run = installed.run(openmpi.launch(2, "lmp", "-in", MELT, "-log", "none"))
        assert run.directory.stat().st_uid != 0
        for rank in (0, 1):
            assert (run.calls(rank)["MPI_Send"], run.calls(rank)["MPI_Allreduce"]) == (1017, 90)
        busiest = max(run.rows("paths", name="MPI_Send"), key=lambda row: row["calls"])
        assert busiest["path"][-2].startswith("LAMMPS_NS::CommBrick::")
        assert run.row("summary")["complete"]

    def test_sonde_cc_and_memory(self, installed):
        folder = installed.folder_with(PROGRAMS / "install/tour.c")
        installed("cc", "gcc", "-O1", "-g", "-fopenmp", "tour.c", "-o", "tour", cwd=folder)
        check_tour(installed.run(["./tour"], "--enable", "memory", cwd=folder))

    def test_pkg_config(self, installed):
        folder = installed.folder_with(PROGRAMS / "install/tour.c")
        env = {"PKG_CONFIG_PATH": installed.prefix / "lib/pkgconfig"}
        flags = installed.execute(["pkg-config", "--cflags", "--libs", "sonde"], env=env).stdout
        command = ["gcc", "-pthread", "tour.c", *shlex.split(flags), "-o", "tour"]
        installed.execute(command, cwd=folder)
        assert installed.run(["./tour"], cwd=folder).row("functions", name="weighing")["calls"] == 1

    def test_cmake(self, installed):
        folder = installed.folder_with(PROGRAMS / "install/tour.c")
        (folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.18)\n"
            "project(tour C)\n"
            "find_package(sonde REQUIRED)\n"
            "add_executable(tour tour.c)\n"
            "target_link_libraries(tour sonde::annotate pthread)\n"
        )
        installed.execute(["cmake", ".", f"-DCMAKE_PREFIX_PATH={installed.prefix}"], cwd=folder)
        installed.execute(["cmake", "--build", "."], cwd=folder)
        assert installed.run(["./tour"], cwd=folder).row("functions", name="weighing")["calls"] == 1

    def test_the_python_module(self, installed):
        script = "import sonde\nfor _ in range(4):\n    with sonde.region('turn'): pass"
        env = {"PYTHONPATH": installed.prefix / "lib/sonde/python"}
        run = installed.run(["python3", "-B", "-c", script], env=env)
        assert run.row("functions", name="turn")["calls"] == 4
