"""How many digits does the method lose, beyond those that the problem must cost?"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from numgrade.checks.api import wrong_result
from numgrade.checks.comparing import Tolerance, difference, numbers, result_of, wrong_shape
from numgrade.checks.functions import Case, Function
from numgrade.checks.plain_functions import as_function
from numgrade.model.findings import CheckFailed, Finding, Picture
from numgrade.model.messages import Message, say
from numgrade.runtime.outcome import Outcome

EPS = 2.0**-52
# Rounding never costs this much on the easiest problem, not even in float32: the formula is wrong.
_PLAINLY_WRONG = 1e-2
# What an unstable method raises on a hard problem.
_NO_DIGIT_LEFT = {"LinAlgError", "ZeroDivisionError"}


@dataclass(frozen=True)
class Problem:
    """A case with its exact answer and its condition number."""

    case: Case
    exact: Any
    kappa: float


def assert_stable(function: Function | Callable, problems: Iterable[Problem], threshold: float = 30) -> None:
    """On every problem the relative error stays below threshold·κ·ε; 30 is what LAPACK's tests allow.

    Sweep κ from about 100 upwards: a method can be stable on hard problems alone, or on easy ones.
    """
    __tracebackhide__ = True
    tried = []
    for problem in problems:  # One by one, since `following` decides from each call whether to go on.
        function = as_function(function, problem.case)
        outcome = function.attempt(problem.case, judged=True)
        if outcome.failure and not _NO_DIGIT_LEFT & set(outcome.failure.types):
            raise CheckFailed(function.explain(outcome.failure, problem.case))
        tried.append((problem, outcome))
    tried.sort(key=lambda pair: pair[0].kappa)
    problems = [problem for problem, _ in tried]
    function = as_function(function, problems[0].case)
    errors = [_error(function, p, outcome, easy=p.kappa < 10 * problems[0].kappa) for p, outcome in tried]
    allowed = [threshold * problem.kappa * EPS for problem in problems]
    over = [i for i, error in enumerate(errors) if not error < allowed[i]]
    if not over:
        return
    worst = max(over, key=lambda i: math.log10(min(errors[i], 1) / allowed[i]))
    caption = say(
        "At κ = %(kappa)s your result keeps %(kept)s of the 16 digits; a stable method keeps at least %(stable)s.",
        kappa=f"{problems[worst].kappa:.0e}".replace("e+0", "e").replace("e+", "e"),
        kept=_digits(errors[worst]),
        stable=_digits(allowed[worst]),
    )
    data = {
        "kappa": [float(p.kappa) for p in problems],
        "error": [e if e < math.inf else None for e in errors],
    }
    message = say("%(name)s loses more digits than the problem must cost.", name=function.name)
    hint = _likely_cause([problem.kappa for problem in problems], errors, over)
    picture = Picture("digits", caption, data)
    raise CheckFailed(Finding("unstable", message, function.name, picture=picture, hint=hint))


def _likely_cause(kappas: list[float], errors: list[float], over: list[int]) -> Message | None:
    """From how the error grows with κ, which rises. `over` has the positions where it is too large."""
    if min(errors) > 1e-9:
        return say(
            "Digits are lost even on the easiest problem. float32, rounding or a loose tolerance does that."
        )
    if all(min(errors[i], 1) < 30 * kappas[i] ** 2 * EPS for i in over) and any(
        errors[i] < 1e-4 for i in over
    ):
        return say(
            "The error grows like κ², not κ. Classical Gram–Schmidt does that, and so does multiplying by"
            " the transpose."
        )
    if over[0] > 0 and all(errors[i] > 1e-4 for i in over):
        return say(
            "Easy problems are right, and then most digits go at once. A solver that drops small singular values "
            "does that: look for a threshold such as rcond, cond or tol, and at its default."
        )
    return None


def _error(function: Function, problem: Problem, outcome: Outcome, easy: bool) -> float:
    __tracebackhide__ = True
    if outcome.failure:
        if not easy:
            return math.inf
        raise CheckFailed(function.explain(outcome.failure, problem.case))
    exact, subject = np.asarray(numbers(problem.exact, imaginary=True)), result_of(function.name)
    imaginary = exact.dtype.kind == "c"
    if easy:
        wrong = difference(exact, outcome.value, subject, Tolerance.of_largest(_PLAINLY_WRONG, exact))
    else:
        wrong = wrong_shape(outcome.value, exact.shape, subject, imaginary)
    if wrong:
        raise wrong_result(function, problem.case, wrong, outcome.value, exact)
    with np.errstate(all="ignore"):
        error = float(np.linalg.norm(numbers(outcome.value, imaginary) - exact) / np.linalg.norm(exact))
    return math.inf if math.isnan(error) else error


def _digits(error: float) -> str:
    return f"{-math.log10(error):.1f}" if error < 1 else "0"
