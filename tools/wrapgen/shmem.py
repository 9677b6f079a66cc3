"""Writes OpenSHMEM's gates and typed wrappers, from the tables in src/adapters/shmem."""

from __future__ import annotations

import json
import re
import shutil
from dataclasses import asdict
from pathlib import Path

from . import gates, installs
from .installs import Install, UnusableError
from .prototypes import Prototype
from .tables import Kind, Meaning, kind_of, read_kinds, read_meanings

_HEADER = "#include <shmem.h>\n#if __has_include(<shmemx.h>)\n#include <shmemx.h>\n#endif\n"
_TYPE = r"(?:[su]?char|u?short|u?int\d*|u?long|u?longlong|float|double|longdouble|size|ptrdiff)"
_NAME = re.compile(rf"(?:shmemx?_)?(ctx_)?((?:{_TYPE}|complex[fd])_)?(.*?)(\d+|(?<=t)mem)?(_\D*)?")
_GATE_SIZE = 8

_WRAPPER = """
static {result} wrap_{name}({declarations})
{{
    struct sonde_shmem_call call;
    bool admitted = sonde_shmem_begin(&call, &functions[{index}], SONDE_CALLER());
    if (admitted) {{
        {before};
    }}
    {keep}(({result} (*)({declarations}))functions[{index}].next)({arguments});
    if (admitted) {{
        sonde_shmem_stop(&call);
        {after};
        sonde_shmem_end(&call);
    }}
    {give};
}}"""


def _inspect(cc: str, compiler: str) -> Install:
    flags = installs.compiler_flags(compiler)
    options = [flag for flag in flags if flag.startswith(("-I", "-D"))]
    header = re.search(r'"([^"\n]*/shmem\.h)"', installs.preprocess(cc, _HEADER, *options))
    assert header, "the preprocessor names the header that it included"
    library = installs.find_library(cc, flags, "oshmem|sma|shmem")
    return Install(compiler, "shmem", "", options, header.group(1), library)


def find(cc: str, given: list[str]) -> tuple[dict[str, list[str]], str]:
    """CMake's variables and found.json, for the compiler that is given or else the one on PATH."""
    compiler = given[0] if given else shutil.which("oshcc")
    if compiler:
        try:
            install = _inspect(cc, compiler)
        except UnusableError as error:
            if given:
                raise UnusableError(f"{compiler}: {error}") from error
            print(f"-- No OpenSHMEM adapter for {compiler}: {error}")
        else:
            variables = {"HEADER": [install.header], "OPTIONS": install.options}
            return variables, json.dumps(asdict(install), indent=1)
    return {"HEADER": []}, "{}"


def _parse(name: str, prototype: Prototype) -> tuple[str, str]:
    """The name by which the tables know a function, and the size of an element in C."""
    match = _NAME.fullmatch(name)
    assert match, "the pattern matches any name"
    _, typed, front, bits, back = match.groups()
    stem = front + (back or "")
    if any(p.front == "shmem_team_t" for p in prototype.parameters):
        stem = f"team_{stem}"  # Its parameters are not those of its namesake on an active set.
    if typed:
        return stem, "sizeof *data"
    return stem, str(int(bits) // 8 if bits and bits.isdigit() else 1)


def _parameter_names(prototype: Prototype, meaning: Meaning) -> list[str]:
    names = ["context"] if [p.front for p in prototype.parameters[:1]] == ["shmem_ctx_t"] else []
    names += meaning.parameters
    names += [f"argument{i}" for i in range(len(names), len(prototype.parameters))]
    if "pe" not in names and re.search(r"\bpe\b", meaning.steps.get("after", "")):
        names[-1] = "pe"
    return names


def _wrapper(index: int, name: str, prototype: Prototype, meanings: dict[str, Meaning]) -> str:
    stem, element = _parse(name, prototype)
    meaning = meanings.get(stem, Meaning([]))
    names = _parameter_names(prototype, meaning)
    declared = ", ".join(p.declare(names[i]) for i, p in enumerate(prototype.parameters))
    returns = prototype.result != "void"
    return _WRAPPER.format(
        index=index,
        name=name,
        result=prototype.result,
        declarations=declared or "void",
        arguments=", ".join(names),
        before=meaning.steps.get("before", ""),
        after=meaning.steps.get("after", "").replace("ELEMENT", f"(uint64_t)({element})"),
        keep=f"{prototype.result} result = " if returns else "",
        give="return result" if returns else "",
    )


def _row(name: str, kind: Kind) -> str:
    region = f'{{"{name}", SONDE_KIND_SHMEM, SONDE_CLASS_{kind.call_class.upper()}}}'
    return f"{{{region}, {kind.timing}, (void *)wrap_{name}, NULL}},"


def _module(functions: dict[str, Prototype], kinds: dict[str, Kind], tables: Path) -> str:
    meanings = read_meanings(tables / "meanings.txt")
    array = f"static struct sonde_shmem_function functions[{len(functions)}]"
    return "\n".join(
        [
            '#include "adapters/shmem/calls.h"',
            _HEADER,
            f"{array};",
            *(_wrapper(i, name, p, meanings) for i, (name, p) in enumerate(functions.items())),
            f"{array} = {{",
            *(_row(name, kinds[name]) for name in functions),
            "};",
            "const struct sonde_shmem_module sonde_shmem_module = {",
            "SONDE_VERSION, functions, SONDE_COUNT_OF(functions)};\n",
        ]
    )


def _gate_tables(names: list[str]) -> str:
    return "\n".join(
        [
            '#include "adapters/shmem/gates.h"',
            f"const size_t sonde_shmem_gate_count = {len(names)};",
            "const char sonde_shmem_names[][SONDE_SHMEM_NAME_SIZE] = {",
            *(f'"{name}",' for name in names),
            "};",
            "void *sonde_shmem_gates[] = {",
            *["(void *)sonde_shmem_target_unbound,"] * len(names),
            "};\n",
        ]
    )


def generate(cc: str, folder: Path, tables: Path) -> None:
    install = Install(**json.loads((folder / "found.json").read_text()))
    table = read_kinds(tables / "functions.txt")
    exported = installs.exported(Path(install.library))
    declared = {
        name: prototype
        for name, prototype in sorted(installs.declared_functions(cc, install, _HEADER).items())
        if name in exported and re.match("sh|start_pes", name) and not prototype.variadic
    }
    kinds = {name: kind_of(table, _parse(name, p)[0]) for name, p in declared.items()}
    functions = {name: p for name, p in declared.items() if kinds[name].call_class != "trivial"}
    resolver = "RESOLVER sonde_shmem_target_unbound, sonde_shmem_bind\n"
    (folder / "gates.S").write_text(gates.assembly("shmem", list(functions), _GATE_SIZE) + resolver)
    (folder / "gates.c").write_text(_gate_tables(list(functions)))
    (folder / "wrappers.c").write_text(_module(functions, kinds, tables))
