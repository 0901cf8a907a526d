"""Running the student's code under an observer, which sees the value of each expression and may replace it."""

import ast
import linecache
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from numgrade.instrument.rewrite import (
    OBSERVER,
    Expression,
    Snippet,
    expressions_in,
    nested_codes,
    observed_code,
)
from numgrade.runtime.frames import is_library
from numgrade.runtime.state import Snapshot, is_own_class
from numgrade.source.statements import split_statements

_VIEWS = 1000  # A long loop is observed only at its start, so that it runs at nearly its own speed.


class Observer:
    """Sees the values of one attempt."""

    def __init__(self) -> None:
        self.section = 0  # In a whole program, the position of the statement that is running.
        self.own_calls: set[Expression] = set()  # Where the function last called was the student's own.

    def see(self, expression: Expression, value: Any) -> Any:
        """Gives the value that the code goes on with."""
        raise NotImplementedError

    def views(self, expression: Expression) -> int:
        """How many of the expression's values it wants to see."""
        return _VIEWS

    @contextmanager
    def observing(self, function: Callable, snippets: Sequence[Snippet]) -> Iterator[None]:
        """Observe `function` and what it calls. `snippets` has the source that no file holds."""
        originals = {found: found.__code__ for found in _own_functions(function)}
        try:
            for found, code in originals.items():
                found.__code__ = _observed(code, snippets)
            with self.observing_code(found.__code__ for found in originals):
                yield
        finally:
            for found, code in originals.items():
                found.__code__ = code

    @contextmanager
    def observing_code(self, codes: Iterable[CodeType]) -> Iterator[None]:
        """Observe code that has been rewritten already."""
        for code in codes:
            for expression in (each for inner in nested_codes(code) for each in expressions_in(inner)):
                expression.views = self.views(expression)
        token = OBSERVER.set(self.step)
        try:
            yield
        finally:
            OBSERVER.reset(token)

    def step(self, expression: Expression, value: Any) -> Any:
        if type(value) is ModuleType:
            return value
        if expression.kind == "callee" and expression.call:
            (self.own_calls.add if _is_observed(value) else self.own_calls.discard)(expression.call)
        return self.see(expression, value)


def _observed(code: CodeType, snippets: Sequence[Snippet]) -> CodeType:
    """The same code under observation, or else as it is."""
    file = code.co_filename
    known = [s for s in snippets if s.file == file] or _snippets_in(file, "".join(linecache.getlines(file)))
    twins = [
        twin
        for snippet in [snippet for snippet in known if snippet.line <= code.co_firstlineno][-1:]
        for twin in _observed_codes(snippet)
        if _identity(twin) == _identity(code)
    ]
    return twins[0] if len(twins) == 1 else code


@cache  # Also keeps each expression the same object from one run to the next.
def _observed_codes(snippet: Snippet) -> list[CodeType]:
    return list(nested_codes(observed_code(snippet, ast.parse(snippet.in_place).body[0])))


def _identity(code: CodeType) -> tuple:
    return code.co_qualname, code.co_firstlineno, code.co_freevars, code.co_varnames[: code.co_argcount]


@lru_cache(8)
def _snippets_in(file: str, text: str) -> list[Snippet]:
    return [Snippet(file, s.line, s.text) for s in split_statements(text) if s.node]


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
    return type(function) is FunctionType and bool(expressions_in(function.__code__))
