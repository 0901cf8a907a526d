"""Judging a notebook's own tests. Nothing of a hidden line gets into a finding."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from numgrade.checks.failures import finding_of, what_happened
from numgrade.checks.functions import offering_probes
from numgrade.checks.loader import Loader
from numgrade.checks.plan import Check, Plan
from numgrade.checks.program import PassedOver, Program
from numgrade.checks.running import Verdict, first_cause
from numgrade.model.findings import CODES, CheckFailed, Example, Finding
from numgrade.model.limits import Limits
from numgrade.model.messages import Message, printable, say
from numgrade.model.work import Cell, NotebookTest, Work
from numgrade.runtime.cells import TEST_FILE, CellRun
from numgrade.runtime.outcome import Failure
from numgrade.runtime.session import Session

_MOST_VALUES = 6
_RERUNS = 10  # That a probe of the whole program may need.
# A name that is in no comment or string, and is no attribute.
_NAME = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'|\.\w+|(\w+)""")


@dataclass(frozen=True)
class _Miss:
    """A test that did not pass: it failed, or else it saw something that should not be."""

    test: NotebookTest
    failure: Failure | None
    seen: dict[str, Any]
    printed: str

    @property
    def line(self) -> int:
        """The test's line that was running, or 0."""
        frames = self.failure.frames if self.failure else ()
        return next((line for file, line in frames if file == TEST_FILE), self.seen.get("line", 0))

    @property
    def probed(self) -> Finding | None:
        """What a probe found. The student's own code may raise the like, which does not count."""
        failure = self.failure
        if not failure or not failure.finding or any(file != TEST_FILE for file, _ in failure.frames):
            return None
        return CheckFailed(failure.finding).finding if failure.finding.code in CODES else None

    @property
    def was_stopped(self) -> bool:
        return bool(self.failure and self.failure.kind != "raised")


def run_tests(plan: Plan, program: Program) -> list[Verdict]:
    """A verdict for each check, in the order in which they stand.

    Code that has met a hidden line could repeat it later, in whatever it prints, returns or raises. So the scores
    come from one run, and what the student is told from a second, in which hidden lines are blank.
    """
    conceals = not plan.reveals and any(test.hidden for check in plan.checks for test in check.tests)
    verdicts: list[Verdict] = []
    misses: dict[str, _Miss] = {}
    untold: set[str] = set()
    for check in _in_turn(plan, program):
        miss = _first_miss(check, program, plan)
        verdicts.append(_verdict(check, miss, program, plan, conceals) if miss else Verdict(check, None))
        if miss and verdicts[-1].finding:
            misses[check.name] = miss
            untold |= {check.name} if _has_more_to_tell(miss, program) else set()
    if not conceals:
        return verdicts
    if not (untold and plan.explains and isinstance(program, Loader)):
        program.passed_over.clear()  # They would become notes.
        return verdicts
    told = _visible_findings(untold, misses, program, plan)
    return [replace(verdict, finding=told.get(verdict.check.name) or verdict.finding) for verdict in verdicts]


def _visible_findings(
    wanted: set[str], misses: dict[str, _Miss], program: Loader, plan: Plan
) -> dict[str, Finding | None]:
    """The second run, as far as the last of the `wanted` checks. `misses` are those of the first."""
    program.restart()
    found: dict[str, Finding | None] = {}
    for check in _in_turn(plan, program):
        first, miss = misses.get(check.name), None
        if not (first and first.was_stopped):
            visible = tuple(filter(None, map(_visible_part, check.tests)))
            miss = _first_miss(replace(check, tests=visible), program, plan)
        if first and check.name in wanted:
            explain = _shown if miss else _failed_statement
            found[check.name] = explain(check, miss or first, program, plan)
        if len(found) == len(wanted):
            break
    return found


def _in_turn(plan: Plan, program: Program) -> Iterator[Check]:
    for checks in program.reach(plan.checks):
        yield from checks


def _first_miss(check: Check, program: Program, plan: Plan) -> _Miss | None:
    for test in check.tests:
        task, seconds = CellRun(test.kind, test.cell.code, plan.before_each_cell), plan.limits.answer_seconds
        if "probes" in test.cell.code and (work := program.work):
            known = Work(work.file, work.cells, work.modules), program.statements[:], program.passed_over[:]
            task = replace(task, offer_probes=partial(_offering_probes, known, plan.limits))
            seconds += _RERUNS * program.rerun_seconds if "submission" in test.cell.code else 0
        outcome = program.session.execute(task, seconds)
        miss = _Miss(test, outcome.failure, outcome.value or {}, outcome.printed)
        if miss.failure or (miss.seen and not miss.seen.get("score", -1) >= check.points):
            return miss
    return None


def _offering_probes(known: tuple, limits: Limits, namespace: dict[str, Any]) -> AbstractContextManager:
    """This runs in the child."""
    return offering_probes(Program(Session(namespace), *known), limits, namespace)


def _verdict(check: Check, miss: _Miss, program: Program, plan: Plan, conceals: bool) -> Verdict:
    cause = first_cause([miss.failure, *(failed.failure for failed in _failed_behind(miss.test, program))])
    if miss.probed and miss.failure and miss.failure.cause:
        return Verdict(check, None, cause=cause, unjudged=miss.probed.message)
    finding = (_concealed if conceals else _shown)(check, miss, program, plan)
    return Verdict(check, finding, cause=cause, partial=round(max(0, miss.seen.get("score", 0)), 6))


def _has_more_to_tell(miss: _Miss, program: Program) -> bool:
    may_be_visible = _visible_part(miss.test) and miss.line not in miss.test.hidden and not miss.was_stopped
    return bool(may_be_visible or _failed_behind(miss.test, program))


def _visible_part(test: NotebookTest) -> NotebookTest | None:
    lines = enumerate(test.cell.code.split("\n"), 1)
    code = "\n".join("" if number in test.hidden else line for number, line in lines)
    return replace(test, cell=Cell(code, code)) if code.strip() else None


def _failed_behind(test: NotebookTest, program: Program) -> list[PassedOver]:
    return program.failed_behind(*sorted(set(_NAME.findall(test.cell.code)) - {""}))


def _failed_statement(check: Check, miss: _Miss, program: Program, plan: Plan) -> Finding | None:
    """The latest failure among the statements that the test needs. An earlier one may be another question's."""
    for failed in _failed_behind(miss.test, program)[-1:]:
        happened = what_happened(failed.failure, plan.limits, slow=True)
        message = say(
            "The test needs code that did not run, because this statement %(happened)s", happened=happened
        )
        return finding_of(failed.failure, message, check.name, program, failed.line)
    return None


def _concealed(check: Check, miss: _Miss, program: Program, plan: Plan) -> Finding:
    """A finding that quotes neither the test nor anything that the student's code made of it."""
    if miss.probed and miss.probed.code not in ("wrong-result", "error"):
        return replace(miss.probed, example=None, printed="")
    if miss.was_stopped or "score" in miss.seen:
        return replace(_shown(check, miss, program, plan), details=(), printed="")
    if miss.failure and miss.failure.types[:1] == ("NotImplementedError",):
        return Finding("missing", say("The code for this test still raises NotImplementedError."), check.name)
    return Finding("wrong-result", say("A hidden test fails."), check.name)


def _shown(check: Check, miss: _Miss, program: Program, plan: Plan) -> Finding:
    if miss.probed:
        return miss.probed
    failure, seen = miss.failure, {key: printable(str(value)) for key, value in miss.seen.items()}
    details = [Message(miss.test.failure_message)] if miss.test.failure_message else []
    if failure:
        lacking = re.match(r"name '(\w+)' is not defined", failure.text)
        if lacking and len(failure.frames) < 2:
            unset = Finding("missing", say("%(name)s has no value yet.", name=lacking[1]), check.name)
            return _failed_statement(check, miss, program, plan) or unset
        message = say("The test %(happened)s", happened=what_happened(failure, plan.limits, slow=True))
        finding = finding_of(failure, message, check.name, program)
        if running := "".join(miss.test.cell.text.split("\n")[miss.line - 1 : miss.line]).strip():
            details.insert(0, say("It was running: %(line)s", line=running))
        is_comparison = "AssertionError" in failure.types and not finding.place
        finding = replace(finding, code="wrong-result") if is_comparison else finding
    elif "score" in seen:
        earned = f"{max(0, miss.seen['score']):g}"
        message = say(
            "The test gives %(score)s of %(points)s points.", score=earned, points=f"{check.points:g}"
        )
        finding = Finding("wrong-result", message, check.name)
    elif "call" in seen:
        example = Example(seen["call"], seen["expected"], seen["got"])
        finding = Finding("wrong-result", say("The test's output differs."), check.name, example=example)
    else:
        finding = Finding(
            "wrong-result", say("This does not hold: %(title)s", title=seen["claim"]), check.name
        )
        values = list(miss.seen["values"].items())[-_MOST_VALUES:]
        details += [Message(seen["text"])] if seen["text"] else []
        details += [
            say("%(expression)s is %(value)s", expression=text, value=value) for text, value in values
        ]
    return replace(finding, details=tuple(details), printed=miss.printed)
