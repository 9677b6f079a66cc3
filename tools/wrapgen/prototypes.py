"""Reads function prototypes from preprocessed C."""

from __future__ import annotations

import re
from dataclasses import dataclass

_ATTRIBUTE = re.compile(r"__attribute__\s*\(")
_DECLARATION = re.compile(r"(?:extern\s+)?([\w\s*]+?)\s*\b(\w+)\s*\((.*)\)", re.DOTALL)
_PARAMETER = re.compile(r"(.*?)(\w+)?\s*((?:\[\w*\]\s*)*)", re.DOTALL)
_TYPE_WORDS = {"int", "char", "void", "long", "short", "double", "float", "unsigned", "const"}


@dataclass(frozen=True)
class Parameter:
    """A parameter's type, as the text before and after its name."""

    front: str
    back: str

    def declare(self, name: str) -> str:
        return f"{self.front} {name}{self.back}"

    def points_to(self, type_name: str) -> bool:
        return self.front.replace(" ", "") == type_name + "*" and not self.back


@dataclass(frozen=True)
class Prototype:
    result: str
    parameters: tuple[Parameter, ...]
    variadic: bool

    def takes_only_words(self) -> bool:
        """Whether the result and every argument travel in integer registers or stack words."""
        by_value = [self.result, *(p.front for p in self.parameters if not p.back)]
        return not any(re.search(r"\b(double|float|struct \w+)$", text) for text in by_value)


def _without_attributes(text: str) -> str:
    pieces = []
    position = 0
    while match := _ATTRIBUTE.search(text, position):
        pieces.append(text[position : match.start()])
        position, depth = match.end(), 1
        while depth:
            depth += {"(": 1, ")": -1}.get(text[position], 0)
            position += 1
    return "".join([*pieces, text[position:]])


def _parameter(text: str) -> Parameter:
    text = " ".join(text.split())
    match = _PARAMETER.fullmatch(text)
    assert match, "the pattern matches any text"
    front, name, back = match.group(1).strip(), match.group(2) or "", match.group(3)
    if name in _TYPE_WORDS or front in ("", "const"):  # what looked like a name is the type
        front = f"{front} {name}".strip()
    return Parameter(front, back.replace(" ", ""))


def read_prototypes(source: str) -> dict[str, Prototype]:
    """Every function that `source` declares, except those with function types spelt out."""
    source = re.sub(r'^\s*#.*$|"(?:[^"\\]|\\.)*"', "", source, flags=re.MULTILINE)
    prototypes = {}
    for statement in re.split(r"[;{}]", _without_attributes(source)):
        match = _DECLARATION.fullmatch(statement.strip())
        if not match or "typedef" in match.group(1) or "(" in match.group(3):
            continue
        texts = [text.strip() for text in match.group(3).split(",")]
        parameters = tuple(_parameter(text) for text in texts if text not in ("", "void", "..."))
        result = " ".join(match.group(1).split())
        prototypes[match.group(2)] = Prototype(result, parameters, "..." in texts)
    return prototypes
