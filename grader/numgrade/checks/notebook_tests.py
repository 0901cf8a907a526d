"""Judging a notebook's own tests. Nothing of a hidden line gets into a finding."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial

from numgrade.checks.failures import finding_of, no_value, what_happened
from numgrade.checks.loader import Loader
from numgrade.checks.plain_functions import offering_probes
from numgrade.checks.plan import Check, Plan
from numgrade.checks.program import PassedOver, Program
from numgrade.checks.runner import CheckRun, first_cause
from numgrade.model.findings import CODES, Example, Finding
from numgrade.model.limits import Limits
from numgrade.model.messages import Message, printable, say
from numgrade.model.work import Cell, NotebookTest, Work
from numgrade.runtime.cell_runner import TEST_FILE, CellResult, Namespace, RunTest
from numgrade.runtime.outcome import Failure
from numgrade.runtime.session import Session
from numgrade.source.statements import Located

_MOST_VALUES = 6
_RERUNS = 10  # That a probe of the whole program may need.
# A name that is in no comment or string, and is no attribute.
_NAME = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'|\.\w+|(\w+)""")


@dataclass(frozen=True)
class _FailedTest:
    """A test that did not pass. It has a `failure`, or else its `result` says why."""

    test: NotebookTest
    failure: Failure | None
    result: CellResult
    printed: str
    probe_finding: Finding | None

    @property
    def line(self) -> int:
        """The test's line that was running, or 0."""
        frames = self.failure.frames if self.failure else ()
        return next((line for file, line in frames if file == TEST_FILE), self.result.line)

    @property
    def was_stopped(self) -> bool:
        return bool(self.failure and self.failure.was_stopped)

    @property
    def partial(self) -> float:
        return max(0, self.result.score or 0)


def run_tests(plan: Plan, program: Program) -> list[CheckRun]:
    """Run each check's tests where they stand in the notebook.

    Code that has met a hidden line could repeat it later, in whatever it prints, returns or raises. So the scores
    come from one run, and what the student is told from a second, in which hidden lines are blank.
    """
    conceals = not plan.reveals and any(test.hidden for check in plan.checks for test in check.tests)
    runs: list[CheckRun] = []
    failed_tests: dict[str, _FailedTest] = {}
    to_explain: set[str] = set()
    for check in _in_turn(plan, program):
        failed = _first_failed(check, program, plan)
        runs.append(_failed_run(check, failed, program, plan, conceals) if failed else CheckRun(check, None))
        if failed and runs[-1].finding:
            failed_tests[check.name] = failed
            if conceals and _has_more_to_tell(failed, program):
                to_explain.add(check.name)
    if to_explain and plan.explains and isinstance(program, Loader):
        told = _visible_findings(to_explain, failed_tests, program, plan)
        return [replace(run, finding=told.get(run.check.name) or run.finding) for run in runs]
    if conceals:
        program.passed_over.clear()  # They would become notes.
    return runs


def _visible_findings(
    wanted: set[str], failed_tests: dict[str, _FailedTest], program: Loader, plan: Plan
) -> dict[str, Finding | None]:
    """The findings of the `wanted` checks, from a run without the hidden lines. `failed_tests` are the first run's."""
    program.restart()
    found: dict[str, Finding | None] = {}
    for check in _in_turn(plan, program):
        first, failed = failed_tests.get(check.name), None
        if not (first and first.was_stopped):
            visible = tuple(filter(None, map(_visible_part, check.tests)))
            failed = _first_failed(replace(check, tests=visible), program, plan)
        if first and check.name in wanted:
            explain = _shown if failed else _failed_statement
            found[check.name] = explain(check, failed or first, program, plan)
        if len(found) == len(wanted):
            break
    return found


def _in_turn(plan: Plan, program: Program) -> Iterator[Check]:
    for checks in program.reach(plan.checks):
        yield from checks


def _first_failed(check: Check, program: Program, plan: Plan) -> _FailedTest | None:
    for test in check.tests:
        task, seconds = RunTest(test, plan.before_each_cell), plan.limits.answer_seconds
        if test.uses_probes and (work := program.work):
            code = Work(work.file, work.cells, work.modules)
            offer = partial(
                _offering_probes, code, program.statements[:], program.passed_over[:], plan.limits
            )
            task = replace(task, offer_probes=offer)
            seconds += _RERUNS * program.rerun_seconds if "submission" in test.cell.code else 0
        outcome = program.session.execute(task, seconds)
        result = CellResult(**outcome.value or {})
        if outcome.failure or not result.earns(check.points):
            found = _probe_finding(outcome.failure, plan)
            return _FailedTest(test, outcome.failure, result, outcome.printed, found)
    return None


def _offering_probes(
    work: Work, statements: list[Located], passed_over: list[PassedOver], limits: Limits, namespace: Namespace
) -> AbstractContextManager:
    """This runs in the child, where it rebuilds the program as the grader knows it."""
    return offering_probes(Program(Session(namespace), work, statements, passed_over), limits, namespace)


def _probe_finding(failure: Failure | None, plan: Plan) -> Finding | None:
    """What a test's probe found. The student's own code may raise a finding too, which does not count."""
    if not failure or not failure.finding or failure.finding.code not in CODES:
        return None
    has_probes = any(test.uses_probes for check in plan.checks for test in check.tests)
    return failure.finding if has_probes and all(file == TEST_FILE for file, _ in failure.frames) else None


def _failed_run(check: Check, failed: _FailedTest, program: Program, plan: Plan, conceals: bool) -> CheckRun:
    cause = first_cause(
        [failed.failure, *(statement.failure for statement in _failed_behind(failed.test, program))]
    )
    if failed.probe_finding and failed.failure and failed.failure.cause:
        return CheckRun(check, None, cause=cause, unjudged=failed.probe_finding.message)
    finding = (_concealed if conceals else _shown)(check, failed, program, plan)
    return CheckRun(check, finding, cause=cause, partial=round(failed.partial, 6))


def _has_more_to_tell(failed: _FailedTest, program: Program) -> bool:
    may_be_visible = (
        _visible_part(failed.test) and failed.line not in failed.test.hidden and not failed.was_stopped
    )
    return bool(may_be_visible or _failed_behind(failed.test, program))


def _visible_part(test: NotebookTest) -> NotebookTest | None:
    lines = enumerate(test.cell.code.split("\n"), 1)
    code = "\n".join("" if number in test.hidden else line for number, line in lines)
    return replace(test, cell=Cell(code, code)) if code.strip() else None


def _failed_behind(test: NotebookTest, program: Program) -> list[PassedOver]:
    return program.failed_behind(*sorted(set(_NAME.findall(test.cell.code)) - {""}))


def _failed_statement(check: Check, failed: _FailedTest, program: Program, plan: Plan) -> Finding | None:
    """The latest failure among the statements that the test needs. An earlier one may be another question's."""
    for statement in _failed_behind(failed.test, program)[-1:]:
        happened = what_happened(statement.failure, plan.limits, slow=True)
        message = say(
            "The test needs code that did not run, because this statement %(happened)s", happened=happened
        )
        return finding_of(statement.failure, message, check.name, program, statement.line)
    return None


def _concealed(check: Check, failed: _FailedTest, program: Program, plan: Plan) -> Finding:
    """A finding that quotes neither the test nor any text that the student's code could have chosen."""
    if failed.probe_finding and failed.probe_finding.code not in ("wrong-result", "error"):
        return replace(failed.probe_finding, example=None, printed="")
    if failure := failed.failure:
        if failure.kind == "limit":
            return _for_failure(check, failure, program, plan)
        if failure.kind == "crashed":
            return Finding("error", say("The test ended the whole Python process."), check.name)
        if failure.is_unwritten:
            message = say("The code for this test still raises NotImplementedError.")
            return Finding("missing", message, check.name)
    elif failed.result.score is not None:
        return _for_score(check, failed)
    return Finding("wrong-result", say("A hidden test fails."), check.name)


def _shown(check: Check, failed: _FailedTest, program: Program, plan: Plan) -> Finding:
    """A finding with all that is known: the test's line, its values and what was printed."""
    if failed.probe_finding:
        return failed.probe_finding
    failure, result = failed.failure, failed.result
    details = [Message(failed.test.failure_message)] if failed.test.failure_message else []
    if failure:
        if failure.undefined_name and len(failure.frames) < 2:
            return _failed_statement(check, failed, program, plan) or no_value(
                failure.undefined_name, check.name
            )
        finding = _for_failure(check, failure, program, plan)
        if running := "".join(failed.test.cell.text.split("\n")[failed.line - 1 : failed.line]).strip():
            details.insert(0, say("It was running: %(line)s", line=running))
        if "AssertionError" in failure.types and not finding.place:
            finding = replace(finding, code="wrong-result")
    elif result.score is not None:
        finding = _for_score(check, failed)
    elif result.doctest:
        example = Example(*map(printable, result.doctest))
        finding = Finding("wrong-result", say("The test's output differs."), check.name, example=example)
    else:
        message = say("This does not hold: %(title)s", title=result.condition)
        finding = Finding("wrong-result", message, check.name)
        details += [Message(printable(result.message))] if result.message else []
        for text, value in list(result.values.items())[-_MOST_VALUES:]:
            details.append(say("%(expression)s is %(value)s", expression=text, value=value))
    return replace(finding, details=tuple(details), printed=failed.printed)


def _for_failure(check: Check, failure: Failure, program: Program, plan: Plan) -> Finding:
    message = say("The test %(happened)s", happened=what_happened(failure, plan.limits, slow=True))
    return finding_of(failure, message, check.name, program)


def _for_score(check: Check, failed: _FailedTest) -> Finding:
    score, points = f"{failed.partial:g}", f"{check.points:g}"
    message = say("The test gives %(score)s of %(points)s points.", score=score, points=points)
    return Finding("wrong-result", message, check.name)
