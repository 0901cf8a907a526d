"""The search for the values through which a leak passes.

The plain run's values are put back into the changed run, one suspect more each time, until the leak stops.
docs/probes.md has the method and its limits.
"""

import bisect
import itertools
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from numgrade.checks.functions import Case, Function
from numgrade.checks.origins import sources_of
from numgrade.instrument.attributing import Rows
from numgrade.instrument.changes import numbers_in
from numgrade.instrument.replay import Mend, Record, Suspicion
from numgrade.instrument.rewrite import Source
from numgrade.runtime.arguments import alike
from numgrade.runtime.codec import is_pandas
from numgrade.runtime.frames import Line
from numgrade.runtime.outcome import Outcome
from numgrade.runtime.watch import Sighting

_SECONDS = 5  # For one search.
_ALL = 10**9  # Beyond the last step of any run.
_ONE_BY_ONE = 10  # Suspects that are tried in turn where bisection does not apply.
_MOST_PATHS = 3
_RECORDINGS = 4  # Each one that is too long leaves more loops unobserved.


@dataclass(frozen=True)
class Leak:
    """An experiment that has shown a leak, in a form that can be run again."""

    # Each is a plain case, and the same with `rows` of the argument `name` changed. Further plain
    # cases differ from the first in a few rows, as those that measure a slope do.
    pairs: Sequence[tuple[Case, Case]]
    name: str
    rows: Sequence[int]
    # Whether something moved that must not, from the results of the plain cases and of the changed ones.
    moved: Callable[[list[Any], list[Any]], bool]
    fold: int | None = None  # The fold that holds the rows out, counted from 0.
    timeline: bool = False


@dataclass(frozen=True)
class Culprit:
    """A value whose replacement stops the leak, or one of its paths."""

    sightings: tuple[Sighting, ...]
    suspicion: Suspicion

    def seen(self, *roles: str) -> list[Sighting]:
        return [sighting for role in roles for sighting in self.sightings if sighting.passed_to == role]

    @property
    def line(self) -> Line:
        return self.seen("marked")[0].line


class Search:
    def __init__(self, function: Function, leak: Leak) -> None:
        self._function, self._leak = function, leak
        self._deadline = time.monotonic() + _SECONDS
        self._sources, self._name, self._attempts = (
            sources_of(function),
            os.urandom(8).hex(),
            itertools.count(),
        )
        self._plain_case, *self._variants = (plain for plain, _ in leak.pairs)
        self._plain = self._record()
        returned = numbers_in(self._plain)
        self._returned = () if returned is None else tuple(returned.ravel()[:100].tolist())
        self._change(leak.rows)
        # Some experiments expect a leak-free result to move, so that mending too much looks leaky again.
        unmoved = [self._plain, *(self._mended(case, "spread", 0).value for case in self._variants)]
        self._expects_a_move = leak.moved(unmoved, unmoved)

    def run(self, known: list[Culprit]) -> tuple[list[Culprit], Sequence[int]]:
        """The culprits, the likeliest first, and the rows that are shown to pass through them."""
        every = self._leak.rows
        if self._is_stopped_by(known):
            return known, every
        if self._expects_a_move:
            return self._last_path("spread") or self._first_effect(), every
        # One row is easier to follow, and with its gaps as they were the code takes the same branches.
        # But some leaks need the gaps, or several rows, as a median does.
        for rows, same_gaps in [(every[:1], True), (every[-1:], True), (every[:1], False), (every, False)]:
            self._change(rows, same_gaps)
            if self._mend("spread", 0)[0]:
                culprits = self._culprits()
                self._change(every)
                return culprits, every if len(rows) < len(every) and self._is_stopped_by(culprits) else rows
        return [], []

    def _culprits(self) -> list[Culprit]:
        culprits = self._all_paths("spread")
        if not culprits:  # A value is copied to where it must not be, as by a wrong lag.
            return self._all_paths("move")
        first = culprits[0]
        if first.seen("score"):
            # Working out the test error is right. Choosing by it is not.
            if choice := self._last_path("decision"):
                return choice + culprits
            # A slope is read from the error itself, so replacing that stops any leak and shows nothing.
            if self._variants and first.seen("result"):
                return []
        if first.seen("misplaced") and len(culprits) == 1 and not first.seen("near"):
            return culprits + self._last_path("move", after=first.line)
        return culprits

    def _all_paths(self, suspicion: Suspicion) -> list[Culprit]:
        """In the order in which they run. A mean and a scale may each leak on a line of their own."""
        culprits: list[Culprit] = []
        while len(culprits) < _MOST_PATHS and not self._is_stopped_by(culprits):
            if not (last := self._last_path(suspicion, cleared=_lines(culprits))):
                break
            culprits = last + culprits
        return culprits

    def _last_path(self, suspicion: Suspicion, **options: Any) -> list[Culprit]:
        """The suspect, if any, whose replacement stops the leak once all before it are replaced."""
        leaks, seen = self._mend(suspicion, _ALL, **options)
        steps = sorted({sighting.count for sighting in seen if sighting.passed_to == "suspect"})

        @cache
        def stopping(i: int) -> Culprit | None:
            # The other cases of the experiment may have suspects of their own, up to the next one here.
            until = steps[i + 1] - 1 if i + 1 < len(steps) else _ALL
            leaks, seen = self._mend(suspicion, until, described=steps[i], **options)
            return None if leaks else Culprit(seen, suspicion)

        tried = range(len(steps))
        if self._expects_a_move:
            tried = tried[:_ONE_BY_ONE]
        elif leaks:
            return []
        else:
            tried = tried[bisect.bisect_left(tried, True, key=lambda i: bool(stopping(i))) :]
        culprit = next(filter(None, map(stopping, tried)), None)
        return [culprit] if culprit and culprit.seen("marked") else []

    def _first_effect(self) -> list[Culprit]:
        """The first suspect that matters at all, for when the plain values themselves are spoiled by the leak."""
        leaky = [self._mended(case, "spread", 0).value for case in self._changed]

        def is_as_before(_: list[Any], results: list[Any]) -> bool:
            return alike(leaky, results, 1e-9)

        self._leak = replace(self._leak, moved=is_as_before)
        return [culprit for culprit in self._last_path("spread") if not culprit.seen("result")]

    def _is_stopped_by(self, culprits: list[Culprit]) -> bool:
        return bool(culprits) and not self._mend("spread", 0, cleared=_lines(culprits))[0]

    def _change(self, rows: Sequence[int], same_gaps: bool = False) -> None:
        """From now on, change just these of the leak's rows."""
        name = self._leak.name
        self._rows = Rows(tuple(rows), len(self._plain_case[name]), self._leak.timeline)
        self._changed = [
            {**changed, name: _with_rows(plain[name], changed[name], list(rows), same_gaps)}
            for plain, changed in self._leak.pairs
        ]

    def _mend(self, suspicion: Suspicion, until: int, **options: Any) -> tuple[bool, tuple[Sighting, ...]]:
        """Whether it still leaks, and what was seen. A run that breaks has not shown that the leak stopped."""
        changed, variants = (
            [self._mended(case, suspicion, until, **options) for case in cases]
            for cases in (self._changed, self._variants)
        )
        if any(outcome.failure for outcome in changed + variants):
            return True, ()
        before = [self._plain, *(outcome.value for outcome in variants)]
        return self._leak.moved(before, [outcome.value for outcome in changed]), changed[0].sightings

    def _mended(self, case: Case, suspicion: Suspicion, until: int, **options: Any) -> Outcome:
        apart = _rows_apart(self._plain_case, case)
        watch = Mend(*self._identity(), self._rows, apart, self._returned, suspicion, until, **options)
        return self._attempt(case, watch)

    def _record(self) -> Any:
        for _ in range(_RECORDINGS):
            outcome = self._attempt(self._plain_case, Record(*self._identity()))
            if not outcome.failure:
                return outcome.value
            if "TooLong" not in outcome.failure.types:
                break
        raise RuntimeError("it does not run under observation")

    def _identity(self) -> tuple[tuple[Source, ...], str, int]:
        return self._sources, self._name, next(self._attempts)

    def _attempt(self, case: Case, watch: Record | Mend) -> Outcome:
        if time.monotonic() > self._deadline:
            raise TimeoutError
        return self._function.attempt(case, watch)


def _lines(culprits: list[Culprit]) -> frozenset[Line]:
    return frozenset(culprit.line for culprit in culprits)


def _rows_apart(plain: Case, case: Case) -> int:
    rows: set[int] = set()
    for name, value in case.items():
        if value is not plain[name]:
            old, new = numbers_in(plain[name]), numbers_in(value)
            if old is not None and new is not None and old.ndim and old.shape == new.shape:
                rows.update(np.nonzero(~np.isclose(old, new, 0, 0, equal_nan=True))[0].tolist())
    return len(rows)


def _with_rows(plain: Any, changed: Any, rows: list[int], same_gaps: bool) -> Any:
    """`plain`, with just these rows from `changed`."""
    mixed: Any = plain.copy() if hasattr(plain, "copy") else list(plain)
    if is_pandas(mixed):
        mixed.iloc[rows] = changed.iloc[rows]
        return mixed
    for row in rows:
        mixed[row] = changed[row]
    if same_gaps and isinstance(mixed, np.ndarray) and mixed.dtype.kind == "f":
        np.copyto(mixed, plain, where=np.isnan(plain) | np.isnan(mixed))
    return mixed
