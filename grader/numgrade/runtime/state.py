"""Saving and restoring whatever a program could remember between calls: globals, caches and random state.

Running the program again would be far slower, and is impossible in a notebook.
"""

import functools
import random
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from numgrade.runtime.frames import is_library

_ABSENT = object()
_STATELESS = int | float | str | ModuleType | None
# Anything larger is data that the program loaded, not a cache, and would be slow to put back.
_MOST_ITEMS = 10_000


def reseed(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@contextmanager
def own_modules_unloaded() -> Iterator[None]:
    """Meanwhile the modules in the working folder are imported afresh."""

    def unload() -> dict[str, ModuleType]:
        names = {path.stem for path in Path().iterdir()} - {"__main__"}
        found = [name for name in sys.modules if name.partition(".")[0] in names]
        return {name: sys.modules.pop(name) for name in found if _is_own_module(sys.modules[name])}

    loaded = unload()
    try:
        yield
    finally:
        unload()
        sys.modules.update(loaded)


@contextmanager
def random_state_kept() -> Iterator[None]:
    states = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


class Snapshot:
    """The saved state of some objects, which `restore` puts back in place."""

    def __init__(self) -> None:
        self._seen: dict[int, object] = {}  # Held, so that no id is used again.
        self._steps: list[Callable[[], object]] = []

    def include(self, root: object) -> None:
        """Remember the present state of `root` and of all that it reaches, unless it is remembered already."""
        pending = [root]
        while pending:
            value = pending.pop()
            if id(value) not in self._seen and not isinstance(value, _STATELESS) and value is not _ABSENT:
                self._seen[id(value)] = value
                with suppress(Exception):  # The program's own classes may do anything when looked at.
                    pending += self._save(value, is_root=value is root)

    @property
    def reached(self) -> list[object]:
        return list(self._seen.values())

    def restore(self) -> None:
        for step in self._steps:
            with suppress(Exception):
                step()

    def _save(self, value: Any, is_root: bool) -> Iterator[object]:
        """Note how to restore `value` itself, and yield what it holds."""
        later = self._steps.append
        if isinstance(value, FunctionType):
            is_own = is_root or not is_library(value.__code__.co_filename)
            if is_own or hasattr(value, "__wrapped__"):
                yield from (vars(value), value.__defaults__, value.__kwdefaults__, value.__closure__)
            if is_own:
                yield from self._save_globals(value)
        elif isinstance(value, CellType):
            later(functools.partial(setattr, value, "cell_contents", value.cell_contents))
            yield value.cell_contents
        elif isinstance(value, np.ndarray):
            if value.size <= _MOST_ITEMS:
                later(functools.partial(np.copyto, value, value.copy()))
        elif isinstance(value, np.random.Generator):
            later(functools.partial(setattr, value.bit_generator, "state", value.bit_generator.state))
        elif isinstance(value, np.random.RandomState):
            later(functools.partial(value.set_state, value.get_state()))
        elif isinstance(value, random.Random):
            later(functools.partial(value.setstate, value.getstate()))
        elif isinstance(value, dict | list | set | deque | tuple):
            if len(value) <= _MOST_ITEMS:
                saved = dict(value) if isinstance(value, dict) else list(value)
                if not isinstance(value, tuple):
                    later(functools.partial(_refill, value, saved))
                yield from saved.values() if isinstance(saved, dict) else saved
        elif isinstance(value, type):
            if is_own_class(value):
                later(functools.partial(_restore_class, value, dict(vars(value))))
                yield from (*vars(value).values(), *value.__bases__)
        elif isinstance(value, MethodType | staticmethod | classmethod | property | functools.partial):
            parts = ("__self__", "__func__", "fget", "func", "args", "keywords")
            yield from (getattr(value, part, None) for part in parts)
        else:
            yield from self._save_instance(value)

    def _save_instance(self, value: Any) -> Iterator[object]:
        kind = type(value)
        if hasattr(kind, "cache_clear"):
            self._steps.append(value.cache_clear)
        # Other objects of the libraries, such as tables and figures, are left alone.
        is_holder = callable(value) or hasattr(kind, "fit") or isinstance(value, Mapping | SimpleNamespace)
        if is_holder or is_own_class(kind):
            yield from (kind, getattr(value, "__dict__", None))
            for slot in getattr(kind, "__slots__", ()):
                self._steps.append(functools.partial(setattr, value, slot, getattr(value, slot, None)))
                yield getattr(value, slot, None)

    def _save_globals(self, function: FunctionType) -> Iterator[object]:
        """Save the globals that `function` mentions, and yield their values. A notebook's others are left alone."""
        names = set(names_in(function.__code__))
        named = [function.__globals__.get(name, sys.modules.get(name)) for name in names]
        for namespace in (function.__globals__, *map(vars, filter(_is_own_module, named))):
            saved = {name: namespace.get(name, _ABSENT) for name in names}
            self._steps.append(functools.partial(_rebind, namespace, saved))
            yield from saved.values()
        self._steps.append(functools.partial(_unload, [name for name in names if name not in sys.modules]))


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that `code` or a function inside it mentions."""
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from names_in(inner)


def _is_own_module(value: object) -> bool:
    return isinstance(value, ModuleType) and not is_library(vars(value).get("__file__") or "<frozen")


def is_own_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    return module is None or kind.__module__ == "__main__" or _is_own_module(module)


def _refill(container: Any, saved: Iterable) -> None:
    container.clear()
    if isinstance(container, list | deque):
        container.extend(saved)
    else:
        container.update(saved)


def _rebind(namespace: dict[str, Any], saved: dict[str, Any]) -> None:
    for name, value in saved.items():
        if namespace.get(name, _ABSENT) is not value:
            namespace[name] = value
            if value is _ABSENT:
                del namespace[name]


def _restore_class(kind: type, saved: dict[str, Any]) -> None:
    for name in vars(kind).keys() - saved.keys():
        delattr(kind, name)
    for name, value in saved.items():
        if vars(kind).get(name) is not value:
            setattr(kind, name, value)


def _unload(names: list[str]) -> None:
    """A module of the student's that a call imported is imported afresh by the next."""
    for name in names:
        if name in sys.modules and _is_own_module(sys.modules[name]):
            del sys.modules[name]
