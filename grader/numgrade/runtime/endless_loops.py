"""Ending a `while` loop as soon as it is certain never to end: when it comes back to a state that it has been in."""

import ast
import builtins
import itertools
import pickle
import sys
import threading
from collections.abc import Iterable, Iterator
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from numgrade.runtime.frames import is_library
from numgrade.runtime.outcome import LimitReached
from numgrade.runtime.state import names_in

# Turns. Each later look comes after four times as many, so that looking costs next to nothing.
_FIRST_LOOK = 1000
_LONGEST_CYCLE = 12
_MOST_ITEMS = 10_000
_SCALAR = bool | int | float | complex | str | np.number | np.bool_ | range | slice | None
_ROUTINE = FunctionType | BuiltinFunctionType | type | type(np.sum)
# Code does the same each time if it uses only these packages, and none of the names below.
_DETERMINISTIC = {"builtins", "math", "numpy", "scipy"}
_NONDETERMINISTIC = {"random", "rvs", "sparse", "empty", "empty_like", "datetime64", "id", "input", "open"}
_NONDETERMINISTIC |= {
    "time",
    "datetime",
    "os",
    "secrets",
    "uuid",
    "__import__",
    "eval",
    "exec",
    "getattr",
    "globals",
}


class LoopGuard(ast.NodeTransformer):
    """Turns `while test:` into `for () in __turns__(): if not test: break`."""

    def visit_While(self, node: ast.While) -> ast.stmt:
        self.generic_visit(node)
        if node.orelse or any(
            isinstance(part, ast.Yield | ast.YieldFrom | ast.Await) for part in ast.walk(node)
        ):
            return node
        leave = ast.If(ast.UnaryOp(ast.Not(), node.test), [ast.Break()], [])
        turns = ast.Call(ast.Name("__turns__", ast.Load()), [], [])
        loop = ast.For(ast.Tuple([], ast.Store()), turns, [leave, *node.body], [])
        return ast.fix_missing_locations(ast.copy_location(loop, node))


def _stretches() -> Iterator[Iterable[tuple]]:
    """The loop's turns, in ever longer stretches. After each, it looks whether the loop's state comes round again."""
    for look in itertools.count():
        yield itertools.repeat((), _FIRST_LOOK * 4**look)
        first = _state_of(sys._getframe(1))
        for _ in range(_LONGEST_CYCLE if first else 0):
            yield [()]
            if _state_of(sys._getframe(1)) == first:
                raise LimitReached("endless")


builtins.__turns__ = lambda: itertools.chain.from_iterable(_stretches())  # type: ignore[attr-defined]


def _state_of(frame: FrameType) -> bytes:
    """All that the frame's course depends on. Empty if that cannot be known, as with a clock, an object or a thread."""
    found: list[Any] = []
    entered: set[FunctionType] = set()
    pending = _named_by(frame.f_code, frame.f_globals)
    pending += [] if frame.f_locals is frame.f_globals else [dict(frame.f_locals)]
    while pending and len(found) + len(pending) < _MOST_ITEMS and threading.active_count() == 1:
        value = pending.pop()
        if isinstance(value, _SCALAR) or (_is_numbers(value) and value.size < _MOST_ITEMS):
            found.append(value)
        elif type(value) in (list, tuple, set, dict):
            found.append((type(value), len(value)))
            pending += value.items() if type(value) is dict else value
        elif (
            type(value) is FunctionType
            and not is_library(value.__code__.co_filename)
            and not value.__closure__
        ):
            found.append(id(value))
            if value not in entered:
                entered.add(value)
                pending += [vars(value), value.__defaults__, value.__kwdefaults__]
                pending += _named_by(value.__code__, value.__globals__)
        elif _is_deterministic(value):
            found.append(id(value))
        else:
            return b""
    return b"" if pending else pickle.dumps(found)


def _named_by(code: CodeType, namespace: dict[str, Any]) -> list[Any]:
    return [
        object() if name in _NONDETERMINISTIC else namespace.get(name) for name in sorted(set(names_in(code)))
    ]


def _is_numbers(value: Any) -> bool:
    return type(value) is np.ndarray and not value.dtype.hasobject


def _is_deterministic(value: Any) -> bool:
    if not isinstance(value, ModuleType | _ROUTINE):
        return isinstance(value, np.ufunc)
    parts = f"{getattr(value, '__module__', value.__name__)}.{value.__name__}".split(".")
    return parts[0] in _DETERMINISTIC and _NONDETERMINISTIC.isdisjoint(parts)
