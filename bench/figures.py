"""Interleaved rounds, and the figures that come of them."""

from __future__ import annotations

import random
import statistics
from dataclasses import dataclass
from typing import Callable, Mapping, Sequence, TypeVar

T = TypeVar("T")


def interleave(variants: Mapping[str, Callable[[], T]], rounds: int) -> dict[str, list[T]]:
    """Measures each variant once per round, in a new order each time, after a round to warm up.

    A machine changes speed from moment to moment, so only values of one round are compared.
    """
    samples: dict[str, list[T]] = {name: [] for name in variants}
    for _ in range(rounds + 1):
        for name in random.sample(list(variants), len(variants)):
            samples[name].append(variants[name]())
    return {name: values[1:] for name, values in samples.items()}


def differences(values: Sequence[float], bases: Sequence[float]) -> list[float]:
    return [value - base for value, base in zip(values, bases)]


def ratios(values: Sequence[float], bases: Sequence[float]) -> list[float]:
    """A base that noise has made zero or negative counts against the value."""
    return [value / max(base, 1e-9) for value, base in zip(values, bases)]


@dataclass(frozen=True)
class Figure:
    name: str
    samples: Sequence[float]
    unit: str
    limit: float | None = None  # The target: the median is at most this.

    def cells(self) -> list[str]:
        low, median, high = statistics.quantiles(self.samples, method="inclusive")
        digits = (
            0 if abs(median) >= 100 else 1 if abs(median) >= 10 else 3 if self.unit == "x" else 2
        )
        target = ""
        if self.limit is not None:
            target = f"at most {self.limit:g}: {'met' if median <= self.limit else '**missed**'}"
        spread = f"{low:.{digits}f} to {high:.{digits}f}"
        return [self.name, f"{median:.{digits}f} {self.unit}", spread, target]


def table(figures: Sequence[Figure]) -> str:
    rows = [["Figure", "Median", "Middle half", "Target"], *(figure.cells() for figure in figures)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
