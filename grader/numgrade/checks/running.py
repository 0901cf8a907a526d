"""Running one check's cases on one submission, to a verdict."""

import traceback
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from numgrade.checks.comparing import wrong_type
from numgrade.checks.course_errors import authors_mistake, home_of
from numgrade.checks.functions import RUNNING, Submission
from numgrade.checks.harness import Harness, LoggedCall, root_of
from numgrade.checks.plan import Check
from numgrade.checks.reference import Unanswered
from numgrade.model.errors import CourseError, GradingFault
from numgrade.model.findings import CheckFailed, Finding
from numgrade.model.grades import CannotTell
from numgrade.model.messages import Message, printable, say
from numgrade.runtime.arguments import copy_of, mapped
from numgrade.runtime.codec import offers
from numgrade.runtime.outcome import Failure

_CURE = (
    "Correct the check: it must pass, or fail through a probe, fail() or assert, whatever a student returns. "
    "probes.assert_returns and probes.array_from take any result."
)


@dataclass(frozen=True)
class Verdict:
    check: Check
    finding: Finding | None
    entries: tuple[LoggedCall, ...] = ()  # What it asked of the submission.
    cause: str = ""  # Why it did not pass, where that may not be the student's doing.
    unjudged: Message | None = None  # Why a probe could not tell.
    partial: float = 0  # What it earns in spite of its finding.

    @property
    def is_clear(self) -> bool:
        return not self.finding and not self.unjudged

    @property
    def called(self) -> set[str]:
        return {root_of(entry.name) for entry in self.entries if entry.role != "aside"}

    @property
    def value_judged(self) -> set[str]:
        return {root_of(entry.name) for entry in self.entries if entry.role == "value"}


def run_check(check: Check, submission: Submission, reference: Submission) -> Verdict:
    """Stops at the first case that fails. Raises CourseError where the fault is the check's own."""
    student, fixtures = submission._harness, {"submission": submission, "reference": reference}
    student.begin_check()
    reference._harness.begin_check()
    finding, running = None, RUNNING.set(student)
    try:
        # Students' results hold NaN and inf, and Hypothesis warns of an `assume` that it does not run itself.
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            kept = [_run_case(check, case, fixtures) for case in check.cases]
        if not any(kept):
            raise check.mistake("has no case that meets its assume(). Build the condition into the strategy.")
    except CheckFailed as failure:
        finding = failure.finding
    except CannotTell as doubt:
        return Verdict(check, None, tuple(student.of_this_check), doubt.cause, doubt.reason)
    except AssertionError as failure:
        finding = _plain_assertion(check, failure, student)
    except (GradingFault, CourseError, KeyboardInterrupt):
        raise
    except BaseException as error:  # pytest's outcomes are no Exceptions.
        if _is_pytest_fail(error):
            finding = _plain_assertion(check, AssertionError(str(error)), student)
        elif not (finding := _unusable_result(error, student.of_this_check)):
            if not (student.of_this_check and _is_in_assertion(error, check)):
                raise authors_mistake(error, home_of(check.function)[0], _CURE) from None
            finding = _plain_assertion(check, AssertionError(), student)
            raised = say("Comparing your result raised %(error)s.", error=type(error).__name__)
            finding = replace(finding, details=(raised,))
    finally:
        RUNNING.reset(running)
    entries = tuple(entry for entry in student.of_this_check if not entry.meddled)
    if finding and finding.example and entries:
        finding = replace(finding, printed=entries[-1].outcome.printed)
    verdict = Verdict(check, finding, entries)
    if not finding:
        return verdict
    failures = [entry.outcome.failure for entry in entries[-1:]]
    failures += [failed.failure for failed in student.program.failed_behind(*sorted(verdict.called))]
    return replace(verdict, cause=first_cause(failures))


def first_cause(failures: Iterable[Failure | None]) -> str:
    return next((failure.cause for failure in failures if failure and failure.cause), "")


def _run_case(check: Check, case: dict[str, Any], fixtures: dict[str, Any]) -> bool:
    """False if the check discards the case."""
    try:
        check.function(**{name: fixtures.get(name) or mapped(value, _own) for name, value in case.items()})
    except Unanswered:
        pass
    except Exception as error:
        if type(error).__name__ == "UnsatisfiedAssumption":  # By name: a worker need not import Hypothesis.
            return False
        raise
    return True


def _own(value: Any) -> Any:
    """A copy, since the next student must meet the same arrays and the same state of a random generator."""
    is_frozen = offers(value, "__dataclass_params__") and value.__dataclass_params__.frozen
    return value if is_frozen else copy_of(value)


def _is_pytest_fail(error: BaseException) -> bool:
    import pytest  # Only now: a worker starts sooner without it.

    return type(error) is pytest.fail.Exception


def _is_in_assertion(error: BaseException, check: Check) -> bool:
    """The reference has passed the same assertion, so what it was given this time is at fault."""
    file, frames = str(home_of(check.function)[0]), traceback.walk_tb(error.__traceback__)
    return any(frame.f_globals.get("__file__") == file and line in check.asserts for frame, line in frames)


def _plain_assertion(check: Check, failure: AssertionError, student: Harness) -> Finding:
    names = [entry.name for entry in student.of_this_check if entry.role != "aside"]
    roots = set(map(root_of, names))
    given = failure.args[0] if failure.args else None
    message = given if isinstance(given, Message) else Message(printable(str(given)[:500]))
    # numpy and pandas quote the expected value in many lines, which would give a variable's answer away.
    tells_the_answer = "\n" in message.text and roots & set(student.interface.variables)
    if given is None or not message.text or tells_the_answer:
        message = say("This does not hold: %(title)s", title=Message(check.title))
    return Finding("wrong-result", message, min(roots) if len(roots) == 1 else "")


def _unusable_result(error: BaseException, entries: list[LoggedCall]) -> Finding | None:
    """A check that goes on with what came back, as in `Model().fit(X).coef_`, where that can be no answer.

    Any other result may be right, such as a list where the check counts on an array.
    """
    for entry in reversed(entries[-3:]):
        kind = entry.outcome.value
        if not isinstance(
            error, AttributeError | TypeError
        ) or f"'{getattr(kind, '__name__', '')}'" not in str(error):
            continue
        if entry.name.endswith(".fit"):
            message = say("%(name)s.fit should return the object itself.", name=root_of(entry.name))
            return Finding("wrong-result", message, entry.name)
        if kind is type(None):
            subject = say("The result of %(name)s", name=entry.name) if entry.text() else Message(entry.name)
            return Finding("wrong-result", wrong_type(subject, None, subject), entry.name)
    return None
