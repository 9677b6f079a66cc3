"""Reads functions.txt and meanings.txt, whose own comments describe them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

_STEPS = ("operation", "sync", "blocks", "before", "after", "finally")


class TableError(Exception):
    """A line of a table that cannot be read."""


@dataclass(frozen=True)
class Kind:
    call_class: str
    poll: bool
    groups: str
    patterns: list[str]

    @property
    def timing(self) -> str:
        return "SONDE_TIME_SOME" if self.poll else "SONDE_TIME_ALL"


@dataclass
class Meaning:
    parameters: list[str]
    steps: dict[str, str] = field(default_factory=dict)


def stem(name: str) -> str:
    """The name by which the tables know a function: Send for MPI_Send_c."""
    return re.sub(r"^MPIX?_|_c$", "", name)


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if line.strip() and not line.startswith("#"):
            yield f"{path}:{number}", line


def read_kinds(path: Path) -> list[Kind]:
    kinds = []
    for place, line in _lines(path):
        words = line.split()
        if len(words) < 3:
            raise TableError(f"{place}: expected a class, groups and names")
        call_class, _, mark = words[0].partition("/")
        kinds.append(Kind(call_class, mark == "poll", words[1], words[2:]))
    return kinds


def kind_of(kinds: list[Kind], name: str) -> Kind:
    return next(k for k in kinds if any(fnmatchcase(stem(name), p) for p in k.patterns))


def _forms(name: str) -> list[str]:
    if not name.endswith("+"):
        return [name]
    return [name[:-1], f"I{name[:-1].lower()}", f"{name[:-1]}_init"]


def read_meanings(path: Path) -> dict[str, Meaning]:
    meanings: dict[str, Meaning] = {}
    meaning = None
    for place, line in _lines(path):
        step, _, text = line.strip().partition(" ")
        if head := re.fullmatch(r"(\w[\w +]*) \(([\w, ]*)\)", line):
            meaning = Meaning(re.findall(r"\w+", head.group(2)))
            meanings.update({form: meaning for n in head.group(1).split() for form in _forms(n)})
        elif meaning and line.startswith(" ") and step in _STEPS and step not in meaning.steps:
            meaning.steps[step] = text
        else:
            raise TableError(f"{place}: expected 'Name (parameters)' or one of {', '.join(_STEPS)}")
    return meanings
