"""Running one check's cases on one submission."""

import traceback
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from numgrade.checks.comparing import result_of, wrong_type
from numgrade.checks.course_errors import authors_mistake, home_of
from numgrade.checks.functions import Submission
from numgrade.checks.harness import Harness, LoggedCall, root_of
from numgrade.checks.plain_functions import RUNNING
from numgrade.checks.plan import Check, Plan
from numgrade.checks.program import Program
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
class CheckRun:
    """What came of running one check. With no finding it may still earn nothing: see `judge.standings`."""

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
        return {root_of(entry.name) for entry in self.entries if entry.purpose != "aside"}

    @property
    def value_judged(self) -> set[str]:
        return {root_of(entry.name) for entry in self.entries if entry.purpose == "value"}


class CheckRunner:
    """Runs checks on one program, with the fixtures `submission` and `reference`."""

    def __init__(self, plan: Plan, program: Program) -> None:
        self.student = Harness(program, plan.interface, plan.limits, plan.explains)
        self._reference = Harness(Program(plan.answers), plan.interface, plan.limits, plan.explains)
        self._fixtures = {"submission": Submission(self.student), "reference": Submission(self._reference)}

    def run(self, check: Check) -> CheckRun:
        """Stops at the first case that fails. Raises CourseError where the fault is the check's own."""
        student = self.student
        student.begin_check()
        self._reference.begin_check()
        finding, running = None, RUNNING.set(student)
        try:
            # Students' results hold NaN and inf, and Hypothesis warns of an `assume` that it does not run itself.
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                kept = [_run_case(check, case, self._fixtures) for case in check.cases]
            if not any(kept):
                raise check.mistake(
                    "has no case that meets its assume(). Build the condition into the strategy."
                )
        except CannotTell as doubt:
            return CheckRun(check, None, tuple(student.of_this_check), doubt.cause, doubt.reason)
        except (GradingFault, CourseError, KeyboardInterrupt):
            raise
        except BaseException as error:  # pytest's outcomes are no Exceptions.
            finding = _finding_for(error, check, student)
        finally:
            RUNNING.reset(running)
        entries = tuple(entry for entry in student.of_this_check if not entry.request.meddles)
        run = CheckRun(check, finding, entries)
        if not finding:
            return run
        if finding.example and entries:
            finding = replace(finding, printed=entries[-1].outcome.printed)
        failures = [entry.outcome.failure for entry in entries[-1:]]
        failures += [failed.failure for failed in student.program.failed_behind(*sorted(run.called))]
        return replace(run, finding=finding, cause=first_cause(failures))


def first_cause(failures: Iterable[Failure | None]) -> str:
    """The first cause among `failures` that may be ours, or ""."""
    return next((failure.cause for failure in failures if failure and failure.cause), "")


def _run_case(check: Check, case: dict[str, Any], fixtures: dict[str, Any]) -> bool:
    """False if the check discards the case."""
    try:
        check.function(
            **{name: fixtures.get(name) or mapped(value, _fresh_copy) for name, value in case.items()}
        )
    except Unanswered:
        pass
    except Exception as error:
        if type(error).__name__ == "UnsatisfiedAssumption":  # By name: a worker need not import Hypothesis.
            return False
        raise
    return True


def _fresh_copy(value: Any) -> Any:
    """The next student must meet the same arrays and the same state of a random generator."""
    is_frozen = offers(value, "__dataclass_params__") and value.__dataclass_params__.frozen
    return value if is_frozen else copy_of(value)


def _finding_for(error: BaseException, check: Check, student: Harness) -> Finding:
    """The finding for what a check raised. Raises CourseError where the student's work is not the cause."""
    if isinstance(error, CheckFailed):
        return error.finding
    if isinstance(error, AssertionError):
        return _plain_assertion(check, error.args[0] if error.args else None, student)
    if _is_pytest_fail(error):
        return _plain_assertion(check, str(error), student)
    if finding := _unusable_result(error, student.of_this_check):
        return finding
    if not (student.of_this_check and _is_in_assertion(error, check)):
        raise authors_mistake(error, home_of(check.function)[0], _CURE) from None
    raised = say("Comparing your result raised %(error)s.", error=type(error).__name__)
    return replace(_plain_assertion(check, None, student), details=(raised,))


def _is_pytest_fail(error: BaseException) -> bool:
    import pytest  # Only now: a worker starts sooner without it.

    return type(error) is pytest.fail.Exception


def _is_in_assertion(error: BaseException, check: Check) -> bool:
    """Whether `error` arose in an assertion. The reference has passed that, so the student's result is at fault."""
    file, frames = str(home_of(check.function)[0]), traceback.walk_tb(error.__traceback__)
    return any(frame.f_globals.get("__file__") == file and line in check.asserts for frame, line in frames)


def _plain_assertion(check: Check, given: object, student: Harness) -> Finding:
    """The finding for a failed `assert` whose message is `given`."""
    names = [entry.name for entry in student.of_this_check if entry.purpose != "aside"]
    roots = set(map(root_of, names))
    message = given if isinstance(given, Message) else Message(printable(str(given)[:500]))
    # numpy and pandas quote the expected value in many lines, which would give a variable's answer away.
    tells_the_answer = "\n" in message.text and roots & set(student.interface.variables)
    if given is None or not message.text or tells_the_answer:
        message = say("This does not hold: %(title)s", title=Message(check.title))
    return Finding("wrong-result", message, min(roots) if len(roots) == 1 else "")


def _unusable_result(error: BaseException, entries: list[LoggedCall]) -> Finding | None:
    """The finding where a check broke on a result of None, or on what `fit` returned, as in `Model().fit(X).coef_`.

    Any other result may be right, such as a list where the check counts on an array.
    """
    if not isinstance(error, AttributeError | TypeError):
        return None
    for entry in reversed(entries[-3:]):
        kind = entry.outcome.value
        if f"'{getattr(kind, '__name__', '')}'" not in str(error):
            continue
        if entry.name.endswith(".fit"):
            message = say("%(name)s.fit should return the object itself.", name=root_of(entry.name))
            return Finding("wrong-result", message, entry.name)
        if kind is type(None):
            subject = result_of(entry.name) if entry.callee else Message(entry.name)
            return Finding("wrong-result", wrong_type(subject, None, subject), entry.name)
    return None
