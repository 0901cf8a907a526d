"""Replaying a check's cases on one submission."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from numgrade.checks.functions import Function, Submission
from numgrade.checks.model import FIXTURES, Check, authors_mistake
from numgrade.errors import CourseError, GradingFault
from numgrade.findings import CheckFailed, Finding
from numgrade.messages import Message, printable, say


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
        with np.errstate(all="ignore"):  # Students' results hold NaN and inf.
            for case in check.cases:
                check.function(**{name: fixtures.get(name, value) for name, value in case.items()})
    except CheckFailed as failure:
        finding = failure.finding
    except AssertionError as failure:
        finding = _plain_assertion(check, failure, [f for f in functions if f.called])
    except (GradingFault, CourseError):
        raise
    except Exception as error:
        file = Path(check.function.__code__.co_filename)
        cure = "Correct the check: it may fail only through a probe, fail() or assert."
        raise authors_mistake(error, file, cure) from None
    called = frozenset(f.name for f in functions if f.called)
    return Verdict(check, finding, called, frozenset(f.name for f in functions if f.value_judged))


def _plain_assertion(check: Check, failure: AssertionError, called: list[Function]) -> Finding:
    given = failure.args[0] if failure.args else None
    message = given if isinstance(given, Message) else Message(printable(str(given)[:500]))
    if given is None:
        message = say("This does not hold: %(title)s", title=Message(check.title))
    finding = Finding("wrong-result", message)
    return replace(finding, function=called[0].name, place=called[0].place) if len(called) == 1 else finding
