"""Writes the exported symbols of libsonde.so, and the tables of front/gates.h."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .prototypes import Prototype
from .tables import Kind, kind_of

_MAX_ARGUMENTS = 16  # SONDE_GATE_ARGUMENTS
_GATE_SIZE = 32
_FORTRAN_SYMBOL = re.compile(r"(\w+?)(?:_cptr)?(?:_f08(?:ts)?(_large)?)?_+")


@dataclass(frozen=True)
class Symbol:
    name: str
    function: str
    arguments: int
    fortran: bool


def _c_arguments(prototype: Prototype | None) -> int:
    if prototype is None:  # a removed function, which the header hides
        return _MAX_ARGUMENTS
    return 6 if prototype.variadic else len(prototype.parameters)


def _fortran_arguments(prototype: Prototype | None) -> int:
    """The C function's, then ierror, then a hidden length for each string."""
    if prototype is None:
        return _MAX_ARGUMENTS
    strings = sum("char" in parameter.front for parameter in prototype.parameters)
    return len(prototype.parameters) + 1 + strings


def list_symbols(functions: dict[str, Prototype | None], fortran: set[str]) -> list[Symbol]:
    symbols = [Symbol(name, name, _c_arguments(p), False) for name, p in functions.items()]
    by_lower_name = {name.lower(): name for name in functions}
    # The plain names serve MPIs whose Fortran library was not found, or is built later.
    plain = {f"{name}_" for name in by_lower_name if not name.endswith("_c")}
    for name in fortran | plain:
        match = _FORTRAN_SYMBOL.fullmatch(name)
        function = match and by_lower_name.get(match.group(1) + ("_c" if match.group(2) else ""))
        if function:
            symbols.append(Symbol(name, function, _fortran_arguments(functions[function]), True))
    callable_symbols = [symbol for symbol in symbols if symbol.arguments <= _MAX_ARGUMENTS]
    return sorted(callable_symbols, key=lambda symbol: symbol.name)


def assembly(adapter: str, names: list[str], gate_size: int = _GATE_SIZE) -> str:
    code = f"sonde_{adapter}_gate_code"
    lines = ['#include "runtime/gate.inc"', ".text", ".p2align 4"]
    lines += [f".globl {code}", f".hidden {code}", f"{code}:"]
    lines += [f"GATE {name}, sonde_{adapter}_gates+{i * gate_size}" for i, name in enumerate(names)]
    return "\n".join(lines) + "\n"


def _function_row(name: str, family: int, kind: Kind) -> str:
    groups = " | ".join(f"SONDE_MPI_GROUP_{g.upper()}" for g in re.split(r"[|+]", kind.groups))
    region = f'{{"{name}", SONDE_KIND_MPI, SONDE_CLASS_{kind.call_class.upper()}}}'
    return (
        f"{{{region}, {family}, {groups}, {groups if '+' in kind.groups else 0}, {kind.timing}}},"
    )


def tables(symbols: list[Symbol], kinds: list[Kind]) -> str:
    """Each array has a spare last element, so that it is valid C with no MPI at all."""
    index = {name: i for i, name in enumerate(sorted({symbol.function for symbol in symbols}))}
    families = {name: index.get(re.sub("_c$", "", name), i) for name, i in index.items()}
    trivial = [p for kind in kinds if kind.call_class == "trivial" for p in kind.patterns]
    return "\n".join(
        [
            '#include "adapters/mpi/front/gates.h"',
            '#include "base/options.h"',
            "const struct sonde_mpi_function sonde_mpi_functions[] = {",
            *(_function_row(name, families[name], kind_of(kinds, name)) for name in index),
            "{.family = 0}};",
            "const struct sonde_mpi_symbol sonde_mpi_symbols[] = {",
            *(
                f'{{"{s.name}", {index[s.function]}, {s.arguments}, {s.fortran:d}}},'
                for s in symbols
            ),
            "{.function = 0}};",
            f"const size_t sonde_mpi_symbol_count = {len(symbols)};",
            "struct sonde_mpi_gate sonde_mpi_gates[] = {",
            *["{.target = (void *)sonde_mpi_target_unbound},"] * (len(symbols) + 1),
            "};",
            "const char *const sonde_mpi_trivial_patterns[] = {",
            *(f'"{pattern}",' for pattern in trivial),
            "NULL};\n",
        ]
    )
