"""Tracing one call for Gram matrices and library routines, and perturbing one of them on request."""

import functools
import inspect
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from sys import gettrace, modules, settrace
from types import CodeType, FrameType
from typing import Any

import numpy as np

from numgrade.instrument.gram import Gram, Recogniser
from numgrade.instrument.lapack import expose_lapack
from numgrade.instrument.perturb import perturb_gram, perturb_result, perturbed_copy
from numgrade.runtime.frames import Line, is_library, public_name
from numgrade.runtime.watch import Sighting, Watch

# Solvers and factorisations, whose arguments show a Gram matrix that no variable holds.
_SOLVER = re.compile(
    r"(numpy|scipy)\S*\.linalg\."
    r"(lapack\.|(?!_)\w*(solve|inv|cho|qr|lu|ldl|svd|eig|lstsq|cond|rank|cg|res$|schur|sqrtm|power|factorized))"
)
_WILDCARD = re.compile(r"[*?]|\[.*?\]")
_MOST_SIGHTINGS = 100


@dataclass(frozen=True)
class Trace(Watch):
    grams: tuple[Gram, ...] = ()
    routines: tuple[str, ...] = ()  # Shell-style patterns for their public names.
    inside_sklearn: bool = False  # Whether a Gram matrix that scikit-learn forms counts as the student's.
    perturb: Sighting | None = None
    dose: float = 0
    nth: int | None = None  # Perturb only this call of the routine on that line.

    @property
    def meddles(self) -> bool:
        return self.perturb is not None

    @contextmanager
    def around(self, function: Callable, arguments: tuple) -> Iterator[list[Sighting]]:
        if "scipy.linalg" in modules:  # For a plain test file, where no host has done it.
            expose_lapack()
        tracer = Tracer(self, getattr(getattr(function, "__code__", None), "co_filename", ""))
        seen: list[Sighting] = []
        with tracer.tracing():
            yield seen
        seen += tracer.sightings


class Tracer:
    def __init__(self, watch: Trace, own_file: str) -> None:
        self._watch = watch
        self._own_file = own_file  # Counts as the student's even if it is installed like a library.
        self._seen: dict[tuple[Line, str], Sighting] = {}
        self._matrices: dict[int, tuple[Any, tuple[Line, str]]] = {}  # Held, so that no id is used again.
        self._recogniser = Recogniser(watch.grams)
        self._roles = _known_roles(watch.routines)
        self._in_routine = False

    @property
    def sightings(self) -> tuple[Sighting, ...]:
        return tuple(self._seen.values())[:_MOST_SIGHTINGS]

    @contextmanager
    def tracing(self) -> Iterator[None]:
        previous, ours = gettrace(), self._on_call
        settrace(ours)
        try:
            yield
            if gettrace() is not ours:
                raise RuntimeError("tracing was switched off")
        finally:
            settrace(previous)

    def _on_call(self, frame: FrameType, event: str, arg: Any) -> Callable | None:
        code = frame.f_code
        if id(code) not in self._roles or code.co_filename == self._own_file:
            if self._is_own(code):
                return self._follow_variables(frame) if self._watch.grams else None
            self._roles[id(code)] = code, *_role(frame, self._watch.routines)
        _, solver, is_routine = self._roles[id(code)]
        if solver and self._watch.grams:
            self._enter_solver(frame, solver)
        return self._enter_routine(frame, public_name(frame)) if is_routine and not self._in_routine else None

    def _follow_variables(self, frame: FrameType) -> Callable:
        last = self._own_line(frame.f_back) or (frame.f_code.co_filename, frame.f_lineno)
        visited: set[int] = set()

        def on_line(frame: FrameType, event: str, arg: Any) -> Callable:
            nonlocal last
            # Once per line and call is enough: a matrix that a loop fills is whole on the line after it.
            if event == "return" or frame.f_lineno not in visited:
                visited.add(frame.f_lineno)
                variables = frame.f_locals
                holders = [getattr(variables.get("self"), "__dict__", None), *variables.values()]
                held = [value for holder in holders if type(holder) is dict for value in holder.values()]
                self._look_at([*variables.values(), *held[:50], arg], last)
            last = (frame.f_code.co_filename, frame.f_lineno)
            return on_line

        return on_line

    def _enter_solver(self, frame: FrameType, name: str) -> None:
        callers = [f.f_globals.get("__name__") or "" for f in _stack(frame)]
        if self._watch.inside_sklearn or not any(caller.startswith("sklearn.") for caller in callers):
            args = frame.f_locals.get("args")
            values = [*frame.f_locals.values(), *(args if type(args) is tuple else ())]
            if line := self._own_line(frame):
                self._look_at(values, line, passed_to=name)
                if name == "scipy.linalg.cho_solve":
                    self._look_at_factor(frame.f_locals, line, name)

    def _look_at_factor(self, variables: Any, line: Line, solver: str) -> None:
        """cho_solve solves with RᵀR, which nobody has to form: the semi-normal equations."""
        with suppress(KeyError, TypeError, ValueError):  # scipy itself objects to what is no factor.
            factor, lower = variables["c_and_lower"]
            R = np.triu(np.transpose(factor) if lower else factor)
            if name := self._recogniser.name_of(R.T @ R):
                self._seen.setdefault((line, name), Sighting(line, name, solver))
                if self._is_target(line, name):  # A copy, since the factor may have a rightful use too.
                    variables["c_and_lower"] = perturbed_copy(np.asarray(factor), self._watch.dose), lower

    def _look_at(self, values: Iterable[Any], line: Line, passed_to: str = "") -> None:
        for value in values:
            if id(value) not in self._matrices:
                if not (name := self._recogniser.name_of(value)):
                    continue
                self._matrices[id(value)] = value, (line, name)
                self._seen.setdefault((line, name), Sighting(line, name))
                if self._is_target(line, name):
                    perturb_gram(value, self._watch.dose)
            key = self._matrices[id(value)][1]
            if passed_to and not self._seen[key].passed_to:
                self._seen[key] = replace(self._seen[key], passed_to=passed_to)

    def _enter_routine(self, frame: FrameType, name: str) -> Callable | None:
        if not (line := self._own_line(frame)):
            return None
        before = self._seen[line, name].count if (line, name) in self._seen else 0
        stack = max(
            (math.prod(v.shape[:-2]) for v in frame.f_locals.values() if type(v) is np.ndarray), default=1
        )
        self._seen[line, name] = Sighting(line, name, count=before + stack)
        nth = self._watch.nth
        perturb = self._is_target(line, name) and (nth is None or before <= nth < before + stack)
        if perturb and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            variables = frame.f_locals
            for variable in set(variables) - set(frame.f_code.co_freevars):
                variables[variable] = perturbed_copy(variables[variable], self._watch.dose)

        def on_return(frame: FrameType, event: str, arg: Any) -> Callable:
            if event == "return":
                self._in_routine = False
                if perturb:
                    perturb_result(arg, self._watch.dose)
            return on_return

        self._in_routine = True
        frame.f_trace_lines = False
        return on_return

    def _is_target(self, line: Line, name: str) -> bool:
        target = self._watch.perturb
        return target is not None and (target.line, target.name) == (line, name)

    def _is_own(self, code: CodeType) -> bool:
        return code.co_filename == self._own_file or not is_library(code.co_filename)

    def _own_line(self, frame: FrameType | None) -> Line | None:
        return next(
            ((f.f_code.co_filename, f.f_lineno) for f in _stack(frame) if self._is_own(f.f_code)), None
        )


def routine_names(code: CodeType, namespace: Mapping[str, Any]) -> set[str]:
    """What a pattern may call this code: after its module, and after the one that exports it."""
    exported = getattr(namespace.get(code.co_qualname), "__module__", None)
    modules = namespace.get("__name__"), exported
    return {
        f"{module.partition('._')[0]}.{code.co_qualname}" for module in modules if isinstance(module, str)
    }


@functools.cache
def _known_roles(routines: tuple[str, ...]) -> dict[int, tuple[CodeType, str, bool]]:
    """The role of each piece of the libraries' code that has run so far: by its id, as code is slow to hash."""
    return {}


def _role(frame: FrameType, routines: tuple[str, ...]) -> tuple[str, bool]:
    """Its name if it is a solver, and whether it is one of `routines`."""
    code = frame.f_code
    if code.co_name == "<module>":
        return "", False
    # A wrapper's code is shared by many solvers; the frame of the one that it wraps follows.
    name = "" if "<locals>" in code.co_qualname else public_name(frame)
    is_routine = any(_is_one_of(name, routines) for name in routine_names(code, frame.f_globals))
    return name if _SOLVER.match(name) else "", is_routine


def _is_one_of(name: str, patterns: tuple[str, ...]) -> bool:
    # Each child would compile every pattern anew, so first look for a pattern's longest plain part.
    return any(part in name and fnmatchcase(name, pattern) for part, pattern in _with_plain_parts(patterns))


@functools.cache
def _with_plain_parts(patterns: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(max(_WILDCARD.split(pattern), key=len), pattern) for pattern in patterns]


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    """`frame` and its callers, up to where numgrade made the call."""
    while frame and frame.f_globals.get("__name__") != "numgrade.runtime.interpreter":
        yield frame
        frame = frame.f_back
