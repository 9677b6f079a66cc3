"""The build's two steps: `find` the libraries when configuring, then `generate` the wrappers."""

from __future__ import annotations

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from . import gates, shmem, wrappers
from .installs import (
    Install,
    UnusableError,
    declared_functions,
    exported_fortran_symbols,
    exported_functions,
    find_installs,
)
from .prototypes import Prototype
from .tables import TableError, kind_of, read_kinds, read_meanings


def _richest_of_each_family(cc: str, installs: list[Install]) -> dict[str, Install]:
    """A family shares one ABI, so the header with the most functions serves all of it."""
    by_size = sorted(installs, key=lambda install: len(declared_functions(cc, install)))
    return {install.family: install for install in by_size}


def _write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def _write_found(folder: Path, prefix: str, variables: dict[str, list[str]], found: str) -> None:
    lines = [f"set(SONDE_{prefix}_{name} [[{';'.join(v)}]])\n" for name, v in variables.items()]
    _write_if_changed(folder / "found.cmake", "".join(lines))
    _write_if_changed(folder / "found.json", found)


def find(cc: str, folder: Path, compilers: list[str]) -> None:
    installs = find_installs(cc, compilers)
    chosen = _richest_of_each_family(cc, installs)
    variables = {"FAMILIES": sorted(chosen), "HEADERS": [install.header for install in installs]}
    for family, install in chosen.items():
        variables[f"{family}_INCLUDES"] = [o[2:] for o in install.options if o.startswith("-I")]
        variables[f"{family}_DEFINES"] = [
            f"SONDE_MPI_{family.upper()}",
            *(o[2:] for o in install.options if o.startswith("-D")),
        ]
        variables[f"{family}_VERSION"] = [install.version]
        variables[f"{family}_COMPILER"] = [install.compiler]
    _write_found(folder, "MPI", variables, json.dumps([asdict(i) for i in installs], indent=1))


def generate(cc: str, folder: Path, tables: Path) -> None:
    kinds = read_kinds(tables / "functions.txt")
    meanings = read_meanings(tables / "meanings.txt")
    installs = [Install(**fields) for fields in json.loads((folder / "found.json").read_text())]
    chosen = _richest_of_each_family(cc, installs)

    functions: dict[str, Prototype | None] = {}
    for install in installs:
        declared = declared_functions(cc, install)
        names = {
            n for n in exported_functions(install) if kind_of(kinds, n).call_class != "trivial"
        }
        names = {n for n in names if n not in declared or declared[n].takes_only_words()}
        functions.update({name: declared.get(name) or functions.get(name) for name in names})
        if chosen[install.family] is install:
            typed = {name: declared[name] for name in names if name in declared}
            text = wrappers.source(typed, kinds, meanings)
            (folder / f"wrappers_{install.family}.c").write_text(text)

    symbols = gates.list_symbols(functions, set().union(*map(exported_fortran_symbols, installs)))
    (folder / "gates.S").write_text(gates.assembly("mpi", [symbol.name for symbol in symbols]))
    (folder / "gates.c").write_text(gates.tables(symbols, kinds))


def main() -> None:
    parser = argparse.ArgumentParser(prog="wrapgen", description=__doc__)
    parser.add_argument("--cc", required=True, help="the C compiler")
    parser.add_argument("step", choices=("find", "generate", "find-shmem", "generate-shmem"))
    parser.add_argument("folder", type=Path, help="where the generated files go")
    parser.add_argument("inputs", nargs="*", help="compiler wrappers, or the tables' folder")
    arguments = parser.parse_args()
    try:
        if arguments.step == "find":
            find(arguments.cc, arguments.folder, arguments.inputs)
        elif arguments.step == "find-shmem":
            _write_found(arguments.folder, "SHMEM", *shmem.find(arguments.cc, arguments.inputs))
        elif arguments.step == "generate-shmem":
            shmem.generate(arguments.cc, arguments.folder, Path(arguments.inputs[0]))
        else:
            generate(arguments.cc, arguments.folder, Path(arguments.inputs[0]))
    except (UnusableError, TableError) as error:
        sys.exit(f"wrapgen: {error}")


if __name__ == "__main__":
    main()
