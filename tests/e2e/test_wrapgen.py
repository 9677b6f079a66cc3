"""The generator's reader of C prototypes, on declarations made up at random."""

import random
import sys

from support.processes import ROOT

sys.path.insert(0, str(ROOT / "tools"))
from wrapgen.prototypes import read_prototypes

TYPES = [
    ("int", ""),
    ("const void *", ""),
    ("MPI_Comm", ""),
    ("const MPI_Count", "[]"),
    ("int", "[][3]"),
    ("char **", "[]"),
    ("MPI_Status *", ""),
    ("double", ""),
]
ATTRIBUTES = ["", '__attribute__((deprecated("gone; use f(x)")))', "__attribute__ ((nonnull(1)))"]


def declare(rng, name, types, variadic):
    parameters = [f"{front} {rng.choice(['', 'value'])}{back}" for front, back in types]
    separator = rng.choice([",", ", ", ",\n    "])
    listed = separator.join(parameters + ["..."] * variadic) or "void"
    return f"{rng.choice(ATTRIBUTES)} extern int {name} ({listed}) {rng.choice(ATTRIBUTES)};"


def test_every_parameter_keeps_its_type():
    rng = random.Random(1)
    expected = {
        f"MPI_F{number}": (rng.choices(TYPES, k=rng.randrange(6)), rng.random() < 0.2)
        for number in range(500)
    }
    noise = "\ntypedef int (callback)(int, void *);\n#pragma once\nstruct s { int a; };\n"
    found = read_prototypes(noise.join(declare(rng, name, *how) for name, how in expected.items()))
    assert found.keys() == expected.keys()
    for name, (types, variadic) in expected.items():
        assert [(p.front, p.back) for p in found[name].parameters] == types
        assert found[name].variadic == variadic
        assert found[name].takes_only_words() == (("double", "") not in types)
