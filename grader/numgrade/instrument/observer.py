"""Running the student's functions under an observer, which sees every value and may replace it."""

import linecache
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from numgrade.instrument.rewrite import OBSERVER, Site, Source, observed_codes, sites_in
from numgrade.runtime.codec import is_pandas
from numgrade.runtime.frames import Line, is_library
from numgrade.runtime.state import Snapshot, is_own_class
from numgrade.source.statements import split_statements


class TooLong(BaseException):
    """Ends a run that has used up its steps. Not an Exception, so that `except Exception` lets it through."""


class Observer:
    """Sees the values of one attempt."""

    def __init__(self, steps: int) -> None:
        self._steps_left = steps
        self.own_calls: set[Site] = set()  # Where the function last called was the student's own.

    def see(self, site: Site, value: Any) -> Any:
        """Gives the value that the code goes on with."""
        raise NotImplementedError

    @contextmanager
    def observing(
        self, function: Callable, sources: Sequence[Source], unobserved: frozenset[Line] = frozenset()
    ) -> Iterator[None]:
        """`sources` holds what Python cannot look up, since it was not loaded from a file."""
        originals = {found: found.__code__ for found in _own_functions(function)}
        token = OBSERVER.set(self._step)
        try:
            for found, code in originals.items():
                found.__code__ = _observed(code, sources, unobserved)
            yield
        finally:
            OBSERVER.reset(token)
            for found, code in originals.items():
                found.__code__ = code

    def _step(self, site: Site, value: Any) -> Any:
        if type(value) is ModuleType:
            return value
        self._steps_left -= 1 + _bulk(value)
        if self._steps_left < 0:
            raise TooLong
        if site.kind == "callee" and site.call:
            (self.own_calls.add if _is_observed(value) else self.own_calls.discard)(site.call)
        return self.see(site, value)


def _bulk(value: Any) -> int:
    """In steps. Large values take time to compare, and memory to keep."""
    if type(value) is np.ndarray:
        return value.size // 200
    if isinstance(value, list | tuple | dict):
        return len(value) // 4 + sum(item.size for item in value if isinstance(item, np.ndarray)) // 200
    return value.size // 200 if isinstance(value, np.ndarray) or is_pandas(value) else 0


def _observed(code: CodeType, sources: Sequence[Source], unobserved: frozenset[Line]) -> CodeType:
    """The same code under observation, or else as it is."""
    file = code.co_filename
    known = [s for s in sources if s.file == file] or _sources_in(file, "".join(linecache.getlines(file)))
    twins = [
        twin
        for source in [source for source in known if source.line <= code.co_firstlineno][-1:]
        for twin in observed_codes(source, unobserved)
        if _marks(twin) == _marks(code)
    ]
    return twins[0] if len(twins) == 1 else code


def _marks(code: CodeType) -> tuple:
    return code.co_qualname, code.co_firstlineno, code.co_freevars, code.co_varnames[: code.co_argcount]


@lru_cache(8)
def _sources_in(file: str, text: str) -> list[Source]:
    return [Source(file, s.line, s.text) for s in split_statements(text) if s.node]


def _own_functions(start: Callable) -> list[FunctionType]:
    """The student's functions and methods that `start` leads to."""
    snapshot = Snapshot()
    snapshot.include(start)
    return [f for f in snapshot.reached if type(f) is FunctionType and not is_library(f.__code__.co_filename)]


def _is_observed(callee: Any) -> bool:
    if isinstance(callee, type):
        return is_own_class(callee)
    function = getattr(callee, "__func__", callee)
    if type(function) is not FunctionType:
        function = vars(type(callee)).get("__call__")
    return type(function) is FunctionType and bool(sites_in(function.__code__))
