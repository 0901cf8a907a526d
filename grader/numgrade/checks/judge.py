"""The judge: it runs a plan's checks on a program, and returns the grade. Grading and the self-check share it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from numgrade.checks.causes import cause_of, causes, clearest_first
from numgrade.checks.diagnosis import diagnosed
from numgrade.checks.failures import notes_on, uncomputed
from numgrade.checks.functions import Submission
from numgrade.checks.harness import Harness, root_of
from numgrade.checks.importing import beside
from numgrade.checks.notebook_tests import run_tests
from numgrade.checks.plan import Check, Plan
from numgrade.checks.program import Program
from numgrade.checks.running import Verdict, run_check
from numgrade.model.errors import CourseError
from numgrade.model.findings import Finding, Place
from numgrade.model.grades import CheckResult, Grade, Standing
from numgrade.model.messages import Message, say
from numgrade.runtime.arguments import copied

_MOST_UNREACHED = 10

Run = Callable[[Check], Verdict]


def judge(plan: Plan, program: Program) -> Grade:
    """Raises CourseError where a check is at fault, and GradingFault where we or the machine are."""
    verdicts, unreached = (run_tests(plan, program), ()) if plan.has_tests else _run_checks(plan, program)
    order = [check.name for check in plan.checks]
    verdicts.sort(key=lambda verdict: order.index(verdict.check.name))
    findings, positions = causes(verdicts, plan.hints)
    checks = tuple(
        CheckResult(
            verdict.check.name,
            Message(verdict.check.title),
            verdict.check.points,
            standing,
            (positions[verdict.check.name],) if verdict.finding else (),
            verdict.partial,
            verdict.unjudged,
        )
        for verdict, standing in zip(verdicts, standings(verdicts))
    )
    score = round(float(sum(check.score for check in checks)), 6)
    notes = notes_on(program, plan, findings)
    grade = Grade("graded", score, plan.max_score, checks, tuple(findings), notes, unreached=unreached)
    guessed = program.work.guessed if program.work else ()
    return _doubted(grade, verdicts, guessed)


def _run_checks(plan: Plan, program: Program) -> tuple[list[Verdict], tuple[Place, ...]]:
    """The verdicts, and the branches that no check took."""
    student, run = examine(plan, program)
    verdicts: list[Verdict] = []
    unreached: tuple[Place, ...] = ()
    with beside(plan.files):
        for checks in program.reach(plan.checks):
            here = _charged_once([run(check) for check in checks], plan, student, run)
            unreached += _unreached(here, student)
            if plan.explains:
                here = _as_shown(diagnosed(here, plan, student), run)
            verdicts += [_with_failed_statement(verdict, student) for verdict in here]
    return verdicts, unreached


def _doubted(grade: Grade, verdicts: list[Verdict], guessed: tuple[str, ...]) -> Grade:
    """The grade is left to a person where points were lost for a cause that may be ours."""
    reasons: dict[str, Message] = {}
    for verdict in [v for v in verdicts if not v.is_clear and v.partial < v.check.points]:
        if verdict.cause:
            problem = verdict.finding and verdict.finding.message
            reason = say(
                "Points were lost for a cause that may not be the student's: %(problem)s", problem=problem
            )
            reasons.setdefault(verdict.cause, verdict.unjudged or reason)
        elif (name := verdict.check.name) in guessed:
            reason = say(
                "The place of the test %(name)s is not certain, and it failed where it was run.", name=name
            )
            reasons.setdefault("test cell not found", reason)
    return grade.doubted(", ".join(sorted(reasons)), next(iter(reasons.values()))) if reasons else grade


def examine(plan: Plan, program: Program) -> tuple[Harness, Run]:
    """The harness of `program`, and a function that runs one check on it."""
    student, reference = (
        Harness(p, plan.interface, plan.limits, plan.explains) for p in (program, Program(plan.answers))
    )
    fixtures = Submission(student), Submission(reference)
    return student, lambda check: run_check(check, *fixtures)


def standings(verdicts: Sequence[Verdict]) -> list[Standing]:
    """A check that found no fault is withheld unless what it calls is shown to work.

    A constant neither leaks nor forms a Gram matrix, so the absence of a fault counts only for
    functions whose values have passed some check. The checks that a check `needs` must pass too.
    """
    working = {name for verdict in verdicts if verdict.is_clear for name in verdict.value_judged}
    decided: dict[str, Standing] = {}
    for verdict in verdicts:
        called, needs = verdict.called, verdict.check.needs
        works = verdict.check.tests or (called and called <= working)
        earned = works and all(decided[name] == "passed" for name in needs)
        if verdict.is_clear:
            decided[verdict.check.name] = "passed" if earned else "withheld"
        else:
            decided[verdict.check.name] = "failed" if verdict.finding else "unjudged"
    return list(decided.values())


def _charged_once(verdicts: list[Verdict], plan: Plan, student: Harness, run: Run) -> list[Verdict]:
    """One mistake costs points once: a failed check that reaches a faulty function above is run again, with the
    reference standing in for that function.
    """
    names = plan.interface.names
    faulty: set[str] = set()

    def uses(name: str) -> set[str]:
        return {read for _, statement in student.program.behind(name) for read in statement.reads}

    for position, name in enumerate(names if plan.source else ()):
        for i, verdict in enumerate(verdicts):
            if _blamed(verdict) == name and faulty and faulty & uses(name):
                student.stand_ins = {
                    later: {f: _stand_in(plan.reference[f]) for f in faulty & uses(later)}
                    for later in names[position:]
                }
                again = run(verdict.check)
                student.stand_ins = {}
                if again.is_clear or _blamed(again) in names[position + 1 :]:
                    verdicts[i] = again
        if name in plan.interface.functions and name in map(_blamed, verdicts):
            faulty.add(name)
    return verdicts


def _blamed(verdict: Verdict) -> str | None:
    return root_of(verdict.finding.function) if verdict.finding else None


def _stand_in(function: Callable) -> Callable:
    def answer(*args: Any, **kwargs: Any) -> Any:
        value = function(*copied(args), **copied(kwargs))
        return list(value) if isinstance(value, Iterator) else value

    return answer


def _as_shown(verdicts: list[Verdict], run: Run) -> list[Verdict]:
    """Each example comes from a check's second draw, so the cases that earn the marks are never seen."""
    groups: dict[tuple, list[tuple[Finding, Check]]] = {}
    for verdict in verdicts:
        if verdict.finding and verdict.finding.example:
            groups.setdefault(cause_of(verdict.finding), []).append((verdict.finding, verdict.check))
    shown: dict[str, Finding] = {}
    for group in groups.values():
        earliest = group[0][0]
        group.sort(key=lambda pair: clearest_first(pair[0], earliest))
        finding = next(filter(None, (_again(*pair, run) for pair in group)), None) or _concealed(group[0][0])
        shown |= {check.name: finding for _, check in group}
    return [replace(v, finding=shown[v.check.name]) if v.check.name in shown else v for v in verdicts]


def _again(finding: Finding, check: Check, run: Run) -> Finding | None:
    if not check.shown:
        return finding
    if finding.code == "limit":  # Waiting for it once more would cost as much again.
        return _concealed(finding)
    try:
        again = run(replace(check, cases=check.shown)).finding
    except CourseError:  # The reference has not been tried on these, and the marks do not rest on them.
        return None
    if not again or (again.code, again.function) != (finding.code, finding.function):
        return None
    said = {detail.text for detail in again.details}
    details = (*again.details, *(detail for detail in finding.details if detail.text not in said))
    located = again if again.place else finding
    return replace(
        again, near_miss=finding.near_miss, place=located.place, also=located.also, details=details
    )


def _concealed(finding: Finding) -> Finding:
    quotes_values = finding.code in ("wrong-result", "error")
    message = say("%(name)s fails on a case that is kept for marking.", name=finding.function)
    return replace(
        finding, message=message if quotes_values else finding.message, example=None, picture=None, printed=""
    )


def _with_failed_statement(verdict: Verdict, student: Harness) -> Verdict:
    """A variable is wrong or absent first of all because a statement behind it failed."""
    name = _blamed(verdict)
    if name in student.interface.variables and (finding := uncomputed(name, student.program, student.limits)):
        return replace(verdict, finding=finding)
    return verdict


def _unreached(verdicts: list[Verdict], student: Harness) -> tuple[Place, ...]:
    """In what passed its checks: one that fails stops early, and leaves much untaken."""
    program, sound = student.program, set(student.interface.names) - set(map(_blamed, verdicts))
    marks = {mark for name in sound for mark in program.marks_of(name) or ()}
    marks.difference_update(*(entry.reached for entry in student.log))
    places = map(program.place, sorted({program.branches[mark] for mark in marks})[:_MOST_UNREACHED])
    return tuple(filter(None, places))
