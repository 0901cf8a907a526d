"""All that grading one exercise needs, made once per run: the checks with their cases, and the reference."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.util import decode_source

import cloudpickle

from numgrade.checks.functions import Submission
from numgrade.checks.importing import import_file
from numgrade.checks.model import Check, mistake_in
from numgrade.checks.near_misses import NearMisses
from numgrade.checks.program import Program, live_program
from numgrade.checks.running import Verdict, run_check
from numgrade.checks.scoring import outcomes
from numgrade.course.model import Exercise
from numgrade.course.solutions import known_solutions
from numgrade.grading.reference import Answers
from numgrade.model.errors import CourseError
from numgrade.model.limits import Limits


@dataclass(frozen=True)
class Plan:
    """Holds no path that it needs again, so it can be pickled and used on another machine."""

    name: str
    signatures: dict[str, tuple[str, ...]]
    hints: dict[str, str]
    limits: Limits
    checks: tuple[Check, ...]
    functions: dict[str, Callable]  # The reference's.
    source: str  # The reference's.
    near_misses: NearMisses

    @property
    def max_score(self) -> float:
        return round(float(sum(check.points for check in self.checks)), 6)

    @cached_property
    def reference(self) -> Submission:
        return Submission(self.signatures, Program(Answers(self.functions)), self.limits)


def make_plan(exercise: Exercise, seed: int) -> Plan:
    """Raises CourseError for any mistake of the author's that shows without a student."""
    from numgrade.checks.collecting import collect_checks  # Workers unpickle plans, and need no pytest.

    checks = collect_checks(exercise.folder / "hidden_checks.py", cases_seed(exercise, seed))
    _require_marks(checks)
    namespace = vars(import_file(exercise.reference))
    for name in exercise.functions:
        if not callable(namespace.get(name)):
            raise CourseError.at(
                exercise.reference, 1, f"the stub has {name}, but the reference does not. Add it."
            )
    functions = {name: namespace[name] for name in exercise.functions}
    _require_portable([*functions.values()], checks)
    answers = Answers(functions)
    _require_earnable(replay_on_reference(exercise, checks, live_program(functions), answers))
    mistakes = {s.near_miss: s.source for s in known_solutions(exercise) if s.near_miss}
    near_misses = NearMisses(mistakes, {name: answers.questions(name) for name in functions})
    source = decode_source(exercise.reference.read_bytes())
    return Plan(
        exercise.name,
        exercise.functions,
        exercise.hints,
        exercise.limits,
        checks,
        functions,
        source,
        near_misses,
    )


def cases_seed(exercise: Exercise, seed: int) -> str:
    return f"{seed} {exercise.name}"


def _require_marks(checks: tuple[Check, ...]) -> None:
    earlier: set[str] = set()
    for check in checks:
        if not check.points:
            raise check.mistake("has no points. Put @points(...) above it.")
        if not check.title:
            raise check.mistake("has no title. Give it a docstring.")
        if unknown := set(check.needs) - earlier:
            raise check.mistake(
                f"needs {min(unknown)}, which is not a check above it in this file. Move it there."
            )
        earlier.add(check.name)


def _require_portable(functions: list[Callable], checks: tuple[Check, ...]) -> None:
    for function, cases in [(f, ()) for f in functions] + [(c.function, c.cases) for c in checks]:
        try:
            cloudpickle.dumps((function, cases))
        except Exception as error:
            cure = "Let its fixtures and globals be data or functions."
            raise mistake_in(function, f"cannot be sent to a worker ({error}). {cure}") from None


def replay_on_reference(
    exercise: Exercise, checks: tuple[Check, ...], program: Program, answers: Answers
) -> list[Verdict]:
    """Run `checks` with the reference's `program` as the submission. Raises CourseError if one fails."""
    reference = Submission(exercise.functions, Program(answers), exercise.limits)
    submission = Submission(exercise.functions, program, exercise.limits)
    verdicts = [run_check(check, submission, reference) for check in checks]
    for verdict in verdicts:
        if finding := verdict.finding:
            place = f"{exercise.reference}:{finding.place.line if finding.place else 1}"
            cure = f"{finding.picture.caption} " if finding.picture else ""
            cure += "Correct one of the two."
            if finding.code == "error":
                cure += " Where the call should raise, use probes.assert_rejects."
            raise verdict.check.mistake(f"fails the reference ({place}): {finding.message} {cure}")
    return verdicts


def _require_earnable(verdicts: list[Verdict]) -> None:
    for verdict, outcome in zip(verdicts, outcomes(verdicts)):
        if not verdict.called:
            raise verdict.check.mistake("calls no function of the submission. Call one, or remove the check.")
        if outcome != "passed":
            cure = "Add a check of the values that it returns."
            raise verdict.check.mistake(
                f"can never earn points: no check shows that the function works. {cure}"
            )
