"""Writes the gates of OpenCL's functions, and the table of adapters/opencl/gates.h."""

from __future__ import annotations

import argparse
import re
import subprocess
from pathlib import Path

from .prototypes import Prototype, read_prototypes

_GATE_SIZE = 32
_HEADER = "#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/cl.h>\n"
_CALLBACK = re.compile(r"void\s*\(\s*\*\s*(\w+)\s*\)\s*\([^()]*\)")


def read_functions(source: str) -> dict[str, Prototype]:
    """OpenCL's functions in preprocessed C, in the order of strcmp. Callbacks are mere pointers."""
    prototypes = read_prototypes(_CALLBACK.sub(r"void *\1", source))
    return {
        name: prototypes[name]
        for name in sorted(prototypes)
        if re.match("cl[A-Z]", name) and prototypes[name].takes_only_words()
    }


def assembly(names: list[str]) -> str:
    lines = [
        '#include "runtime/gate.inc"',
        "RESOLVER sonde_opencl_target_unbound, sonde_opencl_bind",
        "FORWARDER sonde_opencl_target_measured, sonde_opencl_forward",
        ".text",
        ".p2align 4",
        ".globl sonde_opencl_gate_code",
        ".hidden sonde_opencl_gate_code",
        "sonde_opencl_gate_code:",
        *(f"GATE {name}, sonde_opencl_gates+{i * _GATE_SIZE}" for i, name in enumerate(names)),
    ]
    return "\n".join(lines) + "\n"


def _row(name: str, prototype: Prototype) -> str:
    events = [i for i, p in enumerate(prototype.parameters) if p.points_to("cl_event")]
    returns_status = prototype.result == "cl_int"
    facts = f"{len(prototype.parameters)}, {events[-1] if events else 0}, {returns_status:d}"
    return f'{{"{name}", {facts}}},'


def tables(functions: dict[str, Prototype]) -> str:
    """Each array has a spare last element, so that it is valid C with no function at all."""
    lines = [
        '#include "adapters/opencl/gates.h"',
        "const struct sonde_opencl_signature sonde_opencl_signatures[] = {",
        *(_row(name, prototype) for name, prototype in functions.items()),
        "{.arguments = 0}};",
        f"const size_t sonde_opencl_gate_count = {len(functions)};",
        "struct sonde_opencl_gate sonde_opencl_gates[] = {",
        *["{.target = (void *)sonde_opencl_target_unbound},"] * (len(functions) + 1),
        "};",
    ]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(prog="wrapgen.opencl", description=__doc__)
    parser.add_argument("cc", help="the C compiler")
    parser.add_argument("folder", type=Path, help="where the generated files go")
    parser.add_argument("headers", nargs="?", help="the folder that holds CL/cl.h, if any does")
    arguments = parser.parse_args()
    functions = {}
    if arguments.headers:
        command = [arguments.cc, "-E", f"-I{arguments.headers}", "-x", "c", "-"]
        functions = read_functions(subprocess.check_output(command, input=_HEADER, text=True))
    (arguments.folder / "gates.S").write_text(assembly(list(functions)))
    (arguments.folder / "gates.c").write_text(tables(functions))


if __name__ == "__main__":
    main()
