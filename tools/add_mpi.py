"""The work of `sonde add-mpi`: builds lib/sonde/mpi-FAMILY.so in an existing install.

It is installed in lib/sonde/kit, beside wrapgen, its tables and the adapter's sources.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from wrapgen.__main__ import generate
from wrapgen.installs import (
    Install,
    UnusableError,
    exported,
    exported_fortran_symbols,
    exported_functions,
    inspect,
)
from wrapgen.tables import kind_of, read_kinds

KIT = Path(__file__).resolve().parent
CODE_OPTIONS = ("-std=gnu11", "-O2", "-g1", "-DNDEBUG", "-fPIC", "-fvisibility=hidden")
MOST_JOBS = 4  # A login node is shared.
MOST_NAMES = 12


def run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        raise UnusableError(f"{command[0]} cannot build the adapter:\n{done.stderr.strip()}")


def build(cc: str, mpi: Install, library: Path, work: Path) -> Path:
    (work / "found.json").write_text(json.dumps([asdict(mpi)]))
    generate(cc, work, KIT)
    options = [*CODE_OPTIONS, *(KIT / "options.txt").read_text().splitlines()]
    options += [f"-I{KIT / 'src'}", f"-DSONDE_MPI_{mpi.family.upper()}", *mpi.options]

    def compiled(source: Path) -> Path:
        output = work / f"{source.stem}.o"
        run(cc, *options, "-c", source, "-o", output)
        return output

    sources = [work / f"wrappers_{mpi.family}.c", *sorted(KIT.glob("src/adapters/mpi/abi/*.c"))]
    with ThreadPoolExecutor(min(MOST_JOBS, len(os.sched_getaffinity(0)))) as pool:
        objects = list(pool.map(compiled, sources))
    adapter = work / "adapter.so"
    run(cc, "-shared", "-Wl,-z,defs", "-o", adapter, *objects, library, KIT / "libsonde_base.a")
    return adapter


def add(cc: str, mpi: Install, library: Path, adapter: Path) -> None:
    if not os.access(adapter.parent, os.W_OK):
        raise UnusableError(
            f"cannot write to {adapter.parent}; ask its owner, or add to a copy of the install"
        )
    # Beside its place, so that a job which starts meanwhile finds a whole file, old or new.
    with tempfile.TemporaryDirectory(prefix=".add-mpi-", dir=adapter.parent) as work:
        built = build(cc, mpi, library, Path(work))
        built.chmod(library.stat().st_mode & 0o777)
        built.replace(adapter)


def describe_gaps(mpi: Install, gates: set[str]) -> str:
    kinds = read_kinds(KIT / "functions.txt")
    lacking = exported_functions(mpi) - gates
    names = sorted(name for name in lacking if kind_of(kinds, name).call_class != "trivial")
    gaps = []
    if names:
        shown = ", ".join(names[:MOST_NAMES]) + (", ..." if len(names) > MOST_NAMES else "")
        gaps.append(
            f"libsonde.so does not export {len(names)} of this MPI's functions ({shown}). Calls of"
            " them work but are not measured, and a report names those that its program imports."
        )
    if any(name.startswith("mpi_send_f08") for name in exported_fortran_symbols(mpi) - gates):
        gaps.append("Calls through this MPI's Fortran module mpi_f08 may go unmeasured.")
    if not gaps:
        return "libsonde.so exports every function of this MPI that sonde measures."
    gaps.append(f"To measure all, build sonde with -DSONDE_MPI_COMPILERS={mpi.compiler}")
    return textwrap.fill(" ".join(gaps), 80, break_long_words=False, break_on_hyphens=False)


def serve(library: Path, cc: str, wrapper: str, replaces: bool) -> None:
    mpi = inspect(cc, wrapper)
    gates = exported(library)
    if "MPI_Init" not in gates:
        raise UnusableError(
            "this sonde was built with no MPI at all, so an adapter would see no call;"
            f" build it with -DSONDE_MPI_COMPILERS={wrapper}"
        )
    adapter = library.parent / "sonde" / f"mpi-{mpi.family}.so"
    if adapter.exists() and not replaces:
        print(f"{adapter} already serves {mpi.version}; --replace builds it anew.")
    else:
        add(cc, mpi, library, adapter)
        print(f"Added {adapter}, for {mpi.version}.")
    print(describe_gaps(mpi, gates))


def main() -> None:
    library, cc, wrapper, mode = sys.argv[1:]
    try:
        serve(Path(library), cc, wrapper, mode == "replace")
    except (UnusableError, OSError, ValueError) as error:
        sys.exit(f"sonde: cannot add {wrapper}: {error}")
    except KeyboardInterrupt:
        sys.exit("sonde: interrupted")


if __name__ == "__main__":
    main()
