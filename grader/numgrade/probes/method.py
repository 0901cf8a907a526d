"""What produces the result? Watch a call for suspects, then spoil each and see whether the result moves."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from numgrade.checks.functions import Case, Function, as_function
from numgrade.model.errors import GradingFault
from numgrade.model.findings import CheckFailed, Finding
from numgrade.model.messages import Message, say
from numgrade.runtime.gram import SMALLEST, grams_of
from numgrade.runtime.outcome import Sighting
from numgrade.runtime.watching import Suspects

# The large dose outlasts iterative refinement; the small one slips past the student's own assertions.
_DOSES = (0.5, 1e-9)
# A change must be this many times what rounding the inputs causes.
_ABOVE_ROUNDING = 1000


def assert_no_gram(
    function: Function | Callable,
    case: Case,
    of: Mapping[str, Sequence[np.ndarray] | np.ndarray] | None = None,
    inside_sklearn: bool = False,
) -> None:
    """The result does not come from MᵀM or MMᵀ.

    M is each matrix in the case, or those that `of` names; give it 6 rows and columns or more.
    One with 3 or 4 is recognised too, unless its rows or columns were scaled.
    With `inside_sklearn`, a Gram matrix that scikit-learn forms for the student counts too.
    """
    __tracebackhide__ = True
    named = of or {name: value for name, value in case.items() if np.ndim(value) == 2}
    matrices = [
        (name, M) for name, given in named.items() for M in (given if np.ndim(given) == 3 else [given])
    ]
    grams = tuple(gram for name, M in matrices for gram in grams_of(name, np.asarray(M, float)))
    if not grams:
        raise ValueError(
            f"assert_no_gram needs a dense matrix of rank 2 or more, with at least {SMALLEST} rows and columns"
        )
    trial = _Trial(as_function(function, case), case, Suspects(grams=grams, inside_sklearn=inside_sklearn))
    for sighting in trial.sightings:
        if trial.moves_result(sighting):
            names = {"name": trial.function.name, "matrix": sighting.what}
            message = say("The result of %(name)s comes from %(matrix)s, formed on this line.", **names)
            if sighting.passed_to:
                message = say(
                    "The result of %(name)s comes from %(matrix)s, passed to %(solver)s.",
                    solver=sighting.passed_to,
                    **names,
                )
            raise trial.failed("normal-equations", message, sighting)


def assert_avoids(function: Function | Callable, case: Case, routines: Sequence[str]) -> None:
    """The result does not come from any of the library `routines`: patterns such as "*.lstsq" or "sklearn.*"."""
    __tracebackhide__ = True
    trial = _Trial(as_function(function, case), case, Suspects(routines=tuple(routines)))
    for sighting in trial.sightings:
        if trial.moves_result(sighting):
            message = say(
                "The result of %(name)s comes from %(routine)s, which this exercise rules out.",
                name=trial.function.name,
                routine=sighting.what,
            )
            raise trial.failed("forbidden-call", message, sighting)


def assert_at_most(function: Function | Callable, case: Case, routines: Sequence[str], calls: int) -> None:
    """No more than `calls` calls of the library `routines` go into the result."""
    __tracebackhide__ = True
    trial = _Trial(as_function(function, case), case, Suspects(routines=tuple(routines)))
    made = [(sighting, nth) for sighting in trial.sightings for nth in range(min(sighting.count, 20))]
    used = (
        [sighting for sighting, nth in made if trial.moves_result(sighting, nth)] if len(made) > calls else []
    )
    if len(used) > calls:
        message = say(
            "The result of %(name)s takes %(used)s calls of %(routine)s; the budget is %(calls)s.",
            name=trial.function.name,
            used=len(used),
            routine=used[-1].what,
            calls=calls,
        )
        raise trial.failed("too-much-work", message, used[-1])


class _Trial:
    def __init__(self, function: Function, case: Case, watch: Suspects) -> None:
        __tracebackhide__ = True
        self.function, self._case, self._watch = function, case, watch
        outcome = function.attempt(case, watch)
        if failure := outcome.failure:
            function.run(case)  # Only what also fails unwatched is the student's fault.
            raise GradingFault(f"{function.name} works, but cannot be watched: {failure.text}")
        self.sightings = outcome.sightings
        self._result = _flat(outcome.value)

    def moves_result(self, sighting: Sighting, nth: int | None = None) -> bool:
        for dose in _DOSES:
            outcome = self.function.attempt(
                self._case, replace(self._watch, spoil=sighting, dose=dose, nth=nth)
            )
            # Raising, or giving up with None, NaN or zeros, is how a diagnostic reacts: no evidence.
            result = _flat(outcome.value)
            if outcome.failure or not result.any():
                continue
            change = self._change(result)
            if change > 1e-12 and change > _ABOVE_ROUNDING * self._rounding:
                return True
        return False

    def failed(self, code: str, message: Message, sighting: Sighting) -> CheckFailed:
        place = self.function.program.place(sighting.line)
        return CheckFailed(Finding(code, message, self.function.name, place))

    @cached_property
    def _rounding(self) -> float:
        """How far the result moves when the inputs change in their last digit, or by chance."""
        rng = np.random.default_rng(0)

        def nudged(value: Any) -> Any:
            is_data = isinstance(value, np.ndarray) and value.dtype.kind == "f"
            return value * (1 + 4e-16 * rng.standard_normal(value.shape)) if is_data else value

        cases = [{name: nudged(value) for name, value in self._case.items()} for _ in range(2)]
        return max(self._change(_flat(self.function.attempt(case).value)) for case in cases)

    def _change(self, result: np.ndarray) -> float:
        if result.shape != self._result.shape or not np.isfinite([result, self._result]).all():
            return 0
        return float(np.abs(result - self._result).max(initial=0) / np.abs(self._result).max(initial=1e-300))


def _flat(value: Any) -> np.ndarray:
    if isinstance(value, list | tuple):
        return np.concatenate([np.zeros(0), *map(_flat, value)])
    if isinstance(value, np.ndarray):
        return np.real(value).astype(float).ravel()
    return np.array([value] if isinstance(value, int | float) else [], float)
