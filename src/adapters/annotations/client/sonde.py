"""Annotations for Python programs that are measured with `sonde run`.

Without `sonde run` everything here does nothing. Regions must nest on each thread, so keep them
off `yield` and `await`.
"""

from __future__ import annotations

import ctypes
import functools
import sys
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any, Callable, Sequence, TypeVar, cast

__all__ = [
    "Metric",
    "begin",
    "end",
    "is_recording",
    "metadata",
    "parameter",
    "pause",
    "region",
    "resume",
    "topology",
]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_PER_ITERATION = 1
_NO_CALLERS = 2  # The callers would be the interpreter's functions.
_TEXT = (c_char_p, c_size_t)
_call = ctypes.PYFUNCTYPE  # The calls are too short to be worth releasing the interpreter's lock.


class _Region(ctypes.Structure):
    _fields_ = (("enter", _call(None, c_void_p)), ("leave", _call(None, c_void_p)))


class _Table(ctypes.Structure):
    """struct sonde_abi of annotate_abi.h."""

    _fields_ = (
        ("define", _call(c_void_p, *_TEXT, c_uint, c_char_p)),
        ("find", _call(c_void_p, *_TEXT, c_uint, c_char_p)),
        ("text_parameter", _call(None, *_TEXT, *_TEXT)),
        ("signed_parameter", _call(None, *_TEXT, c_int64)),
        ("unsigned_parameter", _call(None, *_TEXT, c_uint64)),
        ("metric", _call(c_void_p, *_TEXT, *_TEXT, c_uint)),
        ("value", _call(None, c_void_p, c_double)),
        ("record", _call(None, c_int)),
        ("is_recording", _call(c_int)),
        ("rewind", _call(None)),
        ("metadata", _call(None, *_TEXT, *_TEXT)),
        ("topology", _call(c_void_p, *_TEXT, c_int)),
        ("axis", _call(None, c_void_p, *_TEXT, c_int, c_int)),
        ("position", _call(None, c_void_p, c_int, POINTER(c_int))),
    )


def _find_table() -> _Table | None:
    try:
        return _Table.in_dll(ctypes.CDLL(None), "sonde_annotations_1")
    except (OSError, ValueError):
        return None


_table = _find_table()


def _text(value: object) -> tuple[bytes, int]:
    data = value if isinstance(value, bytes) else str(value).encode("utf-8", "backslashreplace")
    return data, len(data)


def _callers_file() -> bytes:
    return _text(sys._getframe(2).f_code.co_filename)[0]


def _enter(handle: int | None) -> None:
    if handle:
        _Region.from_address(handle).enter(handle)


def _leave(handle: int | None) -> None:
    if handle:
        _Region.from_address(handle).leave(handle)


class region:
    """A region, for a `with` statement or as a decorator. Threads may share one."""

    def __init__(self, name: str | bytes, *, per_iteration: bool = False) -> None:
        flags = _NO_CALLERS | (_PER_ITERATION if per_iteration else 0)
        self._handle = _table.define(*_text(name), flags, _callers_file()) if _table else None

    def __enter__(self) -> None:
        _enter(self._handle)

    def __exit__(self, *exception: object) -> None:
        _leave(self._handle)

    def __call__(self, function: _Function) -> _Function:
        @functools.wraps(function)
        def inside(*arguments: object, **keywords: object) -> object:
            with self:
                return function(*arguments, **keywords)

        return cast(_Function, inside) if self._handle else function


def begin(name: str | bytes) -> None:
    """Enters a region that `end` leaves, perhaps in another function."""
    if _table:
        _enter(_table.find(*_text(name), _NO_CALLERS, _callers_file()))


def end(name: str | bytes) -> None:
    """Leaves the region that `begin` entered."""
    if _table:
        _leave(_table.find(*_text(name), _NO_CALLERS, None))


def parameter(name: str, value: object) -> None:
    """Puts the rest of the innermost region under a node "name=value"."""
    if _table:
        _table.text_parameter(*_text(name), *_text(value))


class Metric:
    """A quantity of the program's. Its values are added up, unless it is a level."""

    def __init__(self, name: str, unit: str = "", *, level: bool = False) -> None:
        self._handle = _table.metric(*_text(name), *_text(unit), level) if _table else None

    def record(self, value: float) -> None:
        if _table and self._handle:
            _table.value(self._handle, float(value))


def pause() -> None:
    """Stops the recording of the whole process."""
    if _table:
        _table.record(0)


def resume() -> None:
    """Takes it up again."""
    if _table:
        _table.record(1)


def is_recording() -> bool:
    """False in a pause, and without `sonde run`."""
    return bool(_table and _table.is_recording())


def metadata(name: str, value: object) -> None:
    """Notes a fact about the run, for its reports."""
    if _table:
        _table.metadata(*_text(name), *_text(value))


def topology(name: str, axes: Sequence[tuple[str, int, bool]], coordinates: Sequence[int]) -> None:
    """Places the calling thread in a grid. Each axis is (name, size, is periodic)."""
    grid = _table.topology(*_text(name), len(axes)) if _table else None
    if _table and grid:
        for axis, size, periodic in axes:
            _table.axis(grid, *_text(axis), int(size), bool(periodic))
        _table.position(grid, len(coordinates), (c_int * len(coordinates))(*coordinates))
