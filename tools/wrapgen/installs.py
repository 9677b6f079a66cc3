"""Finds installations, and reads their headers and symbol tables."""

from __future__ import annotations

import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .prototypes import Prototype, read_prototypes

COMPILERS_ON_PATH = ("mpicc", "mpicc.openmpi", "mpicc.mpich", "mpicc_abi", "mpiicx")
_FORTRAN_LIBRARIES = ("libmpi_mpifh", "libmpi_usempi", "libmpichfort", "libmpifort")
_HEADER = "#include <mpi.h>\n#ifdef OPEN_MPI\n#include <mpi-ext.h>\n#endif\n"


class UnusableError(Exception):
    """An installation that no adapter can be built for."""


@dataclass(frozen=True)
class Install:
    compiler: str
    family: str
    version: str
    options: list[str]  # -I and -D
    header: str
    library: str


def _run(command: list[str], stdin: str = "") -> str:
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    except OSError as error:
        raise UnusableError(f"{command[0]}: {error.strerror}") from error
    if done.returncode:
        raise UnusableError(f"{shlex.join(command)} failed: {done.stderr.strip()}")
    return done.stdout


def preprocess(cc: str, source: str, *options: str) -> str:
    return _run([cc, "-E", *options, "-x", "c", "-"], source)


def compiler_flags(compiler: str) -> list[str]:
    return shlex.split(_run([compiler, "-show"]))


def _identify(macros: dict[str, str]) -> tuple[str, str]:
    """The family of the ABI, and a description of the version."""
    if "OPEN_MPI" in macros:
        parts = (macros[f"OMPI_{part}_VERSION"] for part in ("MAJOR", "MINOR", "RELEASE"))
        return "openmpi", "Open MPI " + ".".join(parts)
    if "MPI_Comm)0x44000000" in macros.get("MPI_COMM_WORLD", ""):
        if "I_MPI_VERSION" in macros:
            return "mpich", "Intel MPI " + macros["I_MPI_VERSION"].strip('"')
        return "mpich", "MPICH " + macros.get("MPICH_VERSION", "").strip('"')
    if macros.get("MPI_ABI_VERSION") == "1":
        return "abi", f"the standard ABI 1.{macros.get('MPI_ABI_SUBVERSION', '0')}"
    raise UnusableError("its ABI is not that of Open MPI, of MPICH or of the MPI standard")


def find_library(cc: str, flags: list[str], stems: str) -> str:
    """The first shared library that `flags` link whose name starts as the regex `stems` says."""
    folders = [Path(flag[2:]) for flag in flags if flag.startswith("-L")]
    for flag in flags:
        if not re.match(f"-l({stems})", flag) or re.search("cxx|fort", flag):
            continue
        name = f"lib{flag[2:]}.so"
        default = Path(_run([cc, f"-print-file-name={name}"]).strip())
        for path in [*(folder / name for folder in folders), default]:
            if path.is_absolute() and path.exists():
                return str(path.resolve())
    raise UnusableError(f"it links no shared library named {stems}")


def inspect(cc: str, compiler: str) -> Install:
    flags = compiler_flags(compiler)
    options = [flag for flag in flags if flag.startswith(("-I", "-D"))]
    defines = preprocess(cc, _HEADER, *options, "-dM")
    family, version = _identify(dict(re.findall(r"^#define (\w+) (.*)$", defines, re.MULTILINE)))
    header = re.search(r'"([^"\n]*/mpi\.h)"', preprocess(cc, _HEADER, *options))
    assert header, "the preprocessor names the header that it included"
    return Install(
        compiler, family, version, options, header.group(1), find_library(cc, flags, "mpi")
    )


def find_installs(cc: str, given: list[str]) -> list[Install]:
    """Those given, which must all be usable, then the usable ones on PATH; each once."""
    installs: dict[str, Install] = {}
    for compiler in [*given, *filter(None, map(shutil.which, COMPILERS_ON_PATH))]:
        try:
            install = inspect(cc, compiler)
            installs.setdefault(install.library, install)
        except UnusableError as error:
            if compiler in given:
                raise UnusableError(f"{compiler}: {error}") from error
            print(f"-- No MPI adapter for {compiler}: {error}")
    return list(installs.values())


def declared_functions(cc: str, install: Install, source: str = _HEADER) -> dict[str, Prototype]:
    return read_prototypes(preprocess(cc, source, *install.options, "-P"))


def exported(library: Path) -> set[str]:
    rows = (
        line.split() for line in _run(["nm", "-D", "--defined-only", str(library)]).splitlines()
    )
    return {row[2].split("@")[0] for row in rows if len(row) == 3 and row[1] in "TWi"}


def exported_functions(install: Install) -> set[str]:
    """The C functions that have a twin in the profiling interface."""
    symbols = exported(Path(install.library))
    return {
        name for name in symbols if re.match(r"MPIX?_[A-Z][a-z_]", name) and f"P{name}" in symbols
    }


def exported_fortran_symbols(install: Install) -> set[str]:
    library = Path(install.library)
    bindings = {
        path.resolve()
        for stem in _FORTRAN_LIBRARIES
        for folder in (library.parent, library.parent.parent)
        for path in folder.glob(f"{stem}*.so*")
        if path.exists()
    }
    symbols = set().union(*map(exported, [library, *bindings]))
    return {name for name in symbols if re.fullmatch(r"mpix?_\w+_", name)}
