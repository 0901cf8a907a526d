"""Replaying a check's cases on one submission."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from numgrade.checks.functions import Function, Submission
from numgrade.checks.model import FIXTURES, Check, authors_mistake, home_of
from numgrade.model.errors import CourseError, GradingFault
from numgrade.model.findings import CheckFailed, Finding
from numgrade.model.messages import Message, printable, say
from numgrade.runtime.arguments import copied

_CURE = (
    "Correct the check: it must pass, or fail through a probe, fail() or assert, whatever a student returns. "
    "probes.assert_returns and probes.array_from take any result."
)


@dataclass(frozen=True)
class Verdict:
    check: Check
    finding: Finding | None
    called: frozenset[str]
    value_judged: frozenset[str]


def run_check(check: Check, submission: Submission, reference: Submission | None = None) -> Verdict:
    """Stops at the first case that fails. Raises CourseError where the fault is the check's own."""
    functions: list[Function] = list(vars(submission).values())
    for function in functions:
        function.called = function.value_judged = False
    fixtures = dict(zip(FIXTURES, (submission, reference)))
    finding = None
    try:
        # Students' results hold NaN and inf, and Hypothesis warns of an `assume` that it does not run itself.
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            kept = [_run_case(check, case, fixtures) for case in check.cases]
        if not any(kept):
            raise check.mistake("has no case that meets its assume(). Build the condition into the strategy.")
    except CheckFailed as failure:
        finding = failure.finding
    except AssertionError as failure:
        finding = _plain_assertion(check, failure, [f for f in functions if f.called])
    except (GradingFault, CourseError, KeyboardInterrupt):
        raise
    except BaseException as error:  # pytest's outcomes are no Exceptions.
        if not _is_pytest_fail(error):
            raise authors_mistake(error, home_of(check.function)[0], _CURE) from None
        finding = _plain_assertion(check, AssertionError(str(error)), [f for f in functions if f.called])
    called = frozenset(f.name for f in functions if f.called)
    return Verdict(check, finding, called, frozenset(f.name for f in functions if f.value_judged))


def _run_case(check: Check, case: dict[str, Any], fixtures: dict[str, Any]) -> bool:
    """False if the check discards the case."""
    try:
        # Copies, since the next student must meet the same arrays and the same state of a random generator.
        check.function(**{name: fixtures.get(name) or copied(value) for name, value in case.items()})
    except Exception as error:
        if type(error).__name__ == "UnsatisfiedAssumption":  # By name: a worker need not import Hypothesis.
            return False
        raise
    return True


def _is_pytest_fail(error: BaseException) -> bool:
    import pytest  # Only now: a worker starts sooner without it.

    return type(error) is pytest.fail.Exception


def _plain_assertion(check: Check, failure: AssertionError, called: list[Function]) -> Finding:
    given = failure.args[0] if failure.args else None
    message = given if isinstance(given, Message) else Message(printable(str(given)[:500]))
    if given is None or not message.text:
        message = say("This does not hold: %(title)s", title=Message(check.title))
    finding = Finding("wrong-result", message)
    return replace(finding, function=called[0].name, place=called[0].place) if len(called) == 1 else finding
