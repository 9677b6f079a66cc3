"""The MPIs that the tests know: how each compiles and launches a program."""

import functools
import os
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import programs
from support.processes import execute

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
EXTRA = Path(os.environ.get("SONDE_MPI_CACHE") or _CACHE / "sonde/mpi")


@dataclass(frozen=True)
class Mpi:
    name: str
    family: str  # "openmpi" or "mpich"
    standard: int  # The major version of the MPI standard whose functions it has.
    compilers: dict  # Language to command.
    launcher: list

    def build(self, source, *flags, name=None):
        """As programs.build, with this MPI's compiler wrappers."""
        return programs.build(source, *flags, name=name, compilers=self.compilers)

    def launch(self, ranks, *command):
        """The command line that starts `command` on `ranks` ranks."""
        return [*self.launcher, "-n", str(ranks), *map(str, command)]

    def skip_unless_fortran(self, f08=False):
        if "fortran" not in self.compilers:
            pytest.skip(f"{self.name} has no Fortran bindings")
        if f08 and self.name == "intel":
            pytest.skip("Intel MPI has no mpi_f08 module for gfortran")

    def declares(self, function):
        return function in _declared(self.compilers["c"][0])


@functools.lru_cache(maxsize=None)
def _declared(compiler):
    header = execute([compiler, "-E", "-x", "c", "-"], stdin="#include <mpi.h>\n").stdout
    return set(re.findall(r"\b(MPI_\w+)\s*\(", header))


def _debian(name, standard):
    wrappers = {"c": "mpicc", "c++": "mpicxx", "fortran": "mpif90"}
    compilers = {language: [f"{wrapper}.{name}"] for language, wrapper in wrappers.items()}
    return Mpi(name, name, standard, compilers, [f"mpiexec.{name}"])


def _extra(name, folder, family, standard, wrappers):
    wrapped = EXTRA / folder / "wrapped"  # Written by tools/install-mpis.
    compilers = {language: [wrapped / wrapper] for language, wrapper in wrappers.items()}
    return Mpi(name, family, standard, compilers, [str(wrapped / "mpiexec")])


_WRAPPERS = {"c": "mpicc", "c++": "mpicxx", "fortran": "mpif90"}
KNOWN = {
    mpi.name: mpi
    for mpi in (
        _debian("openmpi", 3),
        _debian("mpich", 4),
        _extra("openmpi5", "openmpi5", "openmpi", 3, _WRAPPERS),
        _extra("mpich5", "mpich5", "mpich", 5, _WRAPPERS),
        _extra("mpich5-abi", "mpich5", "mpich", 5, {"c": "mpicc_abi", "c++": "mpicxx_abi"}),
        _extra("intel", "intel", "mpich", 4, _WRAPPERS),
    )
}


def under_test():
    """The MPIs that SONDE_TEST_MPIS names: a list with commas, or `all`."""
    names = os.environ.get("SONDE_TEST_MPIS", "openmpi,mpich")
    return [KNOWN[name] for name in (KNOWN if names == "all" else names.split(","))]
