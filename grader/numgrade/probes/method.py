"""What produces the result? Watch a call for suspects, then perturb each and see whether the result moves."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from numgrade.checks.comparing import is_sequence, numbers
from numgrade.checks.functions import Case, Function
from numgrade.checks.plain_functions import as_function
from numgrade.instrument.gram import Gram, grams_of
from numgrade.instrument.numbers import flat_numbers
from numgrade.instrument.perturb import MIRROR
from numgrade.instrument.tracer import Trace
from numgrade.model.errors import GradingFault
from numgrade.model.findings import CheckFailed, Finding
from numgrade.model.messages import Message, say
from numgrade.probes.routines import watchable
from numgrade.runtime.watch import Sighting

# The large dose outlasts iterative refinement; the small one slips past the student's own assertions.
_DOSES = (0.5, 1e-9)
# A change must be this many times what rounding the inputs causes.
_ABOVE_ROUNDING = 1000


def assert_no_gram(
    function: Function | Callable,
    case: Case,
    of: Mapping[str, Sequence[np.ndarray] | np.ndarray] | None = None,
    inside_sklearn: bool = False,
    avoiding: Sequence[str] = (),
) -> None:
    """The result does not come from MᵀM or MMᵀ: whole or a block, centred, standardised or rotated.

    M is each matrix in the case and its training rows in each of the case's `folds`, or else those that
    `of` names. Give it 6 rows and columns or more.
    A smaller one is recognised too, unless it is both scaled and penalised.
    With `inside_sklearn`, a Gram matrix that scikit-learn forms for the student counts too.
    `avoiding` adds `assert_avoids` of these routines, in the same traced call.
    """
    __tracebackhide__ = True
    named = of or _matrices_in(case)
    matrices = [
        (name, np.asarray(M, float))
        for name, given in named.items()
        for M in (given if np.ndim(next(iter(given))) == 2 else [given])
    ]
    grams = tuple(gram for name, M in matrices for gram in _grams(name, M.shape, M.tobytes()))
    if not grams:
        raise ValueError("assert_no_gram needs a dense matrix of rank 2 or more")
    call = _WatchedCall(function, case, Trace(grams, watchable(avoiding), inside_sklearn))
    _blame_grams(call, grams)
    _blame_routines(call)


def assert_avoids(function: Function | Callable, case: Case, routines: Sequence[str]) -> None:
    """The result does not come from any of the library `routines`: patterns such as "*.lstsq" or "sklearn.*".

    A pattern that is mistyped, or that matches only compiled code, raises ValueError.
    """
    __tracebackhide__ = True
    _blame_routines(_WatchedCall(function, case, Trace(routines=watchable(routines))))


def assert_at_most(function: Function | Callable, case: Case, routines: Sequence[str], calls: int) -> None:
    """No more than `calls` calls of the library `routines` go into the result."""
    __tracebackhide__ = True
    call = _WatchedCall(function, case, Trace(routines=watchable(routines)))
    made = [(sighting, nth) for sighting in call.routines for nth in range(min(sighting.count, 20))]
    used = [sighting for sighting, nth in made if len(made) > calls and call.is_moved_by(sighting, nth)]
    if len(used) > calls:
        message = say(
            "The result of %(name)s takes %(used)s calls of %(routine)s; the budget is %(calls)s.",
            name=call.function.name,
            used=len(used),
            routine=used[-1].name,
            calls=calls,
        )
        raise call.failed("too-much-work", message, used[-1])


def _matrices_in(case: Case) -> dict[str, list[np.ndarray]]:
    arrays = {name: numbers(value) for name, value in case.items() if name != "folds"}
    parts = _training_parts(case.get("folds"))
    return {
        name: [M, *(M[part] for part in parts if part.max() < len(M) >= len(part))]
        for name, M in arrays.items()
        if M is not None and M.ndim == 2
    }


def _training_parts(folds: Any) -> list[np.ndarray]:
    pairs = [fold for fold in folds if is_sequence(fold) and len(fold) == 2] if is_sequence(folds) else []
    return [np.asarray(train) for train, _ in pairs if is_sequence(train) and len(train)]


@lru_cache(maxsize=1000)  # Every student meets the same matrices.
def _grams(name: str, shape: tuple[int, ...], content: bytes) -> tuple[Gram, ...]:
    matrix = np.frombuffer(content).reshape(shape)
    return grams_of(name, matrix) if np.linalg.matrix_rank(matrix) > 1 else ()


class _WatchedCall:
    """One call, with the suspects that it showed, and the experiments that convict or clear each."""

    def __init__(self, function: Function | Callable, case: Case, watch: Trace) -> None:
        __tracebackhide__ = True
        self.function, self._case, self._watch = as_function(function, case), case, watch
        outcome = self.function.attempt(case, watch)
        if failure := outcome.failure:
            self.function.run(case)  # Only what also fails unwatched is the student's fault.
            raise GradingFault(f"{self.function.name} works, but cannot be watched: {failure.text}")
        matrices = {name for gram in watch.grams for name in (gram.name, gram.turned_name)}
        self.grams = [sighting for sighting in outcome.sightings if sighting.name in matrices]
        self.routines = [sighting for sighting in outcome.sightings if sighting.name not in matrices]
        self._result = flat_numbers(outcome.value)

    def is_moved_by(self, sighting: Sighting, nth: int | None = None) -> bool:
        """Whether perturbing it changes the result by far more than rounding does."""
        changes = (self._change(self._perturbed(sighting, dose, nth)) for dose in _DOSES)
        return any(change > 1e-12 and change > _ABOVE_ROUNDING * self._rounding for change in changes)

    def passes_through(self, gram: Sighting) -> bool:
        """Whether the entries of `gram` are computed with, although later steps repair the damage.

        CholeskyQR, repeated, does that. Each perturbation then leaves last digits of its own, and the same ones
        every time. A comparison has only two outcomes, and a norm or a condition number ignores the mirror.
        """
        doses, seen = (1e-9, 1e-7, MIRROR), [self._result.tobytes()]
        for dose in doses:
            result = self._perturbed(gram, dose)
            if not self._change(result) or result.tobytes() in seen:
                return False
            seen.append(result.tobytes())
        return all(self._perturbed(gram, dose).tobytes() == was for dose, was in zip((0, *doses), seen))

    def failed(self, code: str, message: Message, sighting: Sighting) -> CheckFailed:
        place = self.function.program.place(sighting.line)
        return CheckFailed(Finding(code, message, self.function.name, place))

    def _perturbed(self, sighting: Sighting, dose: float, nth: int | None = None) -> np.ndarray:
        watch = replace(self._watch, perturb=sighting, dose=dose, nth=nth)
        return flat_numbers(self.function.attempt(self._case, watch).value)

    @cached_property
    def _rounding(self) -> float:
        """How far the result moves when the inputs change in their last digit, or by chance."""
        rng = np.random.default_rng(0)

        def nudged(value: Any) -> Any:
            is_data = isinstance(value, np.ndarray) and value.dtype.kind == "f"
            return value * (1 + 4e-16 * rng.standard_normal(value.shape)) if is_data else value

        cases = [{name: nudged(value) for name, value in self._case.items()} for _ in range(2)]
        return max(self._change(flat_numbers(self.function.attempt(case).value)) for case in cases)

    def _change(self, result: np.ndarray) -> float:
        """Relative to the largest entry, and over the entries that are finite both times."""
        if result.shape != self._result.shape:
            return 0
        finite = np.isfinite(result) & np.isfinite(self._result)
        now, before = result[finite], self._result[finite]
        # Raising, or giving up with None, NaN or zeros, is how a diagnostic reacts: no evidence.
        return float(np.abs(now - before).max() / np.abs(before).max(initial=1e-300)) if now.any() else 0


def _blame_grams(call: _WatchedCall, grams: tuple[Gram, ...]) -> None:
    __tracebackhide__ = True
    # An SVD written by hand takes its shifts from a rotated one, and loses nothing by it.
    unturned = {gram.name for gram in grams}
    for sighting in call.grams:
        if call.is_moved_by(sighting) or (sighting.name in unturned and call.passes_through(sighting)):
            names = {"name": call.function.name, "matrix": sighting.name}
            message = say("The result of %(name)s comes from %(matrix)s, formed on this line.", **names)
            if sighting.passed_to:
                message = say(
                    "The result of %(name)s comes from %(matrix)s, passed to %(solver)s.",
                    solver=sighting.passed_to,
                    **names,
                )
            raise call.failed("normal-equations", message, sighting)


def _blame_routines(call: _WatchedCall) -> None:
    __tracebackhide__ = True
    for sighting in call.routines:
        if call.is_moved_by(sighting):
            message = say(
                "The result of %(name)s comes from %(routine)s, which this exercise rules out.",
                name=call.function.name,
                routine=sighting.name,
            )
            raise call.failed("forbidden-call", message, sighting)
