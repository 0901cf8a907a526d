"""The judge: it runs a plan's checks on a program, and returns the grade. Grading and the self-check share it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from numgrade.checks.causes import causes
from numgrade.checks.diagnosis import diagnosed
from numgrade.checks.examples import with_safe_examples
from numgrade.checks.failures import notes_on, uncomputed
from numgrade.checks.harness import Harness, root_of
from numgrade.checks.importing import beside
from numgrade.checks.notebook_tests import run_tests
from numgrade.checks.plan import Plan
from numgrade.checks.program import Program
from numgrade.checks.runner import CheckRun, CheckRunner
from numgrade.model.findings import Place
from numgrade.model.grades import CheckResult, Grade, Standing
from numgrade.model.messages import Message, say
from numgrade.runtime.arguments import copied

_MOST_UNREACHED = 10


def judge(plan: Plan, program: Program) -> Grade:
    """The grade. Raises CourseError where a check is at fault, and GradingFault where we or the machine are."""
    runs, unreached = (run_tests(plan, program), ()) if plan.has_tests else _run_checks(plan, program)
    order = [check.name for check in plan.checks]
    runs.sort(key=lambda run: order.index(run.check.name))
    findings, positions = causes(runs, plan.hints)
    checks = tuple(
        CheckResult(
            run.check.name,
            Message(run.check.title),
            run.check.points,
            standing,
            (positions[run.check.name],) if run.finding else (),
            run.partial,
            run.unjudged,
        )
        for run, standing in zip(runs, standings(runs))
    )
    score = round(float(sum(check.score for check in checks)), 6)
    notes = notes_on(program, plan, findings)
    grade = Grade("graded", score, plan.max_score, checks, tuple(findings), notes, unreached=unreached)
    guessed = program.work.guessed if program.work else ()
    return _doubted(grade, runs, guessed)


def _run_checks(plan: Plan, program: Program) -> tuple[list[CheckRun], tuple[Place, ...]]:
    """Run each check where it stands. Also gives the branches that no check took."""
    runner = CheckRunner(plan, program)
    student = runner.student
    runs: list[CheckRun] = []
    unreached: tuple[Place, ...] = ()
    with beside(plan.files):
        for checks in program.reach(plan.checks):
            here = _charged_once([runner.run(check) for check in checks], plan, runner)
            unreached += _unreached(here, student)
            if plan.explains:
                here = with_safe_examples(diagnosed(here, plan, student), runner)
            runs += [_with_failed_statement(run, student) for run in here]
    return runs, unreached


def _doubted(grade: Grade, runs: list[CheckRun], guessed: tuple[str, ...]) -> Grade:
    """`grade`, left to a person if points were lost for a cause that may be ours, or at a `guessed` position."""
    reasons: dict[str, Message] = {}
    for run in [run for run in runs if not run.is_clear and run.partial < run.check.points]:
        if run.cause:
            problem = run.finding and run.finding.message
            reason = say(
                "Points were lost for a cause that may not be the student's: %(problem)s", problem=problem
            )
            reasons.setdefault(run.cause, run.unjudged or reason)
        elif (name := run.check.name) in guessed:
            reason = say(
                "The place of the test %(name)s is not certain, and it failed where it was run.", name=name
            )
            reasons.setdefault("test cell not found", reason)
    return grade.doubted(", ".join(sorted(reasons)), next(iter(reasons.values()))) if reasons else grade


def standings(runs: Sequence[CheckRun]) -> list[Standing]:
    """Each check's outcome. One that found no fault is withheld unless what it calls is shown to work.

    A constant neither leaks nor forms a Gram matrix, so the absence of a fault counts only for
    functions whose values have passed some check. The checks that a check `needs` must pass too.
    """
    working = {name for run in runs if run.is_clear for name in run.value_judged}
    decided: dict[str, Standing] = {}
    for run in runs:
        called, needs = run.called, run.check.needs
        works = run.check.tests or (called and called <= working)
        earned = works and all(decided[name] == "passed" for name in needs)
        if run.is_clear:
            decided[run.check.name] = "passed" if earned else "withheld"
        else:
            decided[run.check.name] = "failed" if run.finding else "unjudged"
    return list(decided.values())


def _charged_once(runs: list[CheckRun], plan: Plan, runner: CheckRunner) -> list[CheckRun]:
    """One mistake costs points once: a failed check that reaches a faulty function above is run again, with the
    reference standing in for that function.
    """
    names, student = plan.interface.names, runner.student
    faulty: set[str] = set()

    def uses(name: str) -> set[str]:
        return {read for _, statement in student.program.behind(name) for read in statement.reads}

    for position, name in enumerate(names if plan.source else ()):
        for i, run in enumerate(runs):
            if _blamed(run) == name and faulty and faulty & uses(name):
                student.stand_ins = {
                    later: {f: _stand_in(plan.reference[f]) for f in faulty & uses(later)}
                    for later in names[position:]
                }
                again = runner.run(run.check)
                student.stand_ins = {}
                if again.is_clear or _blamed(again) in names[position + 1 :]:
                    runs[i] = again
        if name in plan.interface.functions and name in map(_blamed, runs):
            faulty.add(name)
    return runs


def _blamed(run: CheckRun) -> str | None:
    """The name in the stub that the finding is about."""
    return root_of(run.finding.function) if run.finding else None


def _stand_in(function: Callable) -> Callable:
    def answer(*args: Any, **kwargs: Any) -> Any:
        value = function(*copied(args), **copied(kwargs))
        return list(value) if isinstance(value, Iterator) else value

    return answer


def _with_failed_statement(run: CheckRun, student: Harness) -> CheckRun:
    """Where a variable is wrong or absent and a statement that it needs failed, that failure is the finding."""
    name = _blamed(run)
    if name in student.interface.variables and (finding := uncomputed(name, student.program, student.limits)):
        return replace(run, finding=finding)
    return run


def _unreached(runs: list[CheckRun], student: Harness) -> tuple[Place, ...]:
    """The branches that no case took, in the functions that passed. A failing check stops early, and takes few."""
    program, sound = student.program, set(student.interface.names) - set(map(_blamed, runs))
    untaken = {branch for name in sound for branch in program.branches_of(name) or ()}
    untaken.difference_update(*(entry.reached for entry in student.log))
    places = map(program.place, sorted({program.branches[branch] for branch in untaken})[:_MOST_UNREACHED])
    return tuple(filter(None, places))
