"""Compiles the programs in tests/programs, and keeps them from one test run to the next."""

import hashlib
import os
import tempfile
from pathlib import Path

from support.processes import ROOT, execute

PROGRAMS = ROOT / "tests/programs"
CACHE = Path(os.environ.get("SONDE_TEST_CACHE", ROOT / "build/test-programs")).resolve()
LANGUAGES = {".c": "c", ".cpp": "c++", ".cc": "c++", ".f90": "fortran", ".f": "fortran"}
PLAIN_COMPILERS = {"c": ["gcc"], "c++": ["g++"], "fortran": ["gfortran"]}


def _digest(command, source):
    """Covers the command, every file that it names, and the headers beside the source."""
    named = [Path(word) for word in command if os.path.isfile(word)]
    headers = sorted([*source.parent.glob("*.h"), *source.parent.glob("*.inc")])
    digest = hashlib.sha256(repr(command).encode())
    for file in named + headers:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def build(source, *flags, name=None, compilers=PLAIN_COMPILERS):
    """Compiles `source` with -O2 -g and then `flags`, and returns the path of the result.

    `source` is relative to tests/programs, or absolute. The result is shared with other tests:
    copy it before changing it.
    """
    source = PROGRAMS / source
    compiler = compilers[LANGUAGES[source.suffix.lower()]]
    command = [str(word) for word in (*compiler, "-O2", "-g", "-pthread", source, *flags)]
    program = CACHE / _digest(command, source) / (name or source.stem)
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        # Another pytest worker may be building the same program.
        with tempfile.TemporaryDirectory(dir=program.parent) as scratch:
            execute([*command, "-o", program.name], cwd=scratch)
            os.replace(Path(scratch, program.name), program)
    return program


def line_of(source, marker):
    """The number of the one line of a test program that contains `marker`."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if marker in line]
    return number
