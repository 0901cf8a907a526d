"""Does every student meet the same cases? Chance that the seed does not govern shows in a second replay."""

from collections.abc import Iterator

from numgrade.checks.importing import beside
from numgrade.checks.judge import examine
from numgrade.checks.plan import Check, Plan
from numgrade.checks.program import Program
from numgrade.course.model import Exercise
from numgrade.course.rehearsal import checks_of
from numgrade.grading.plan import cases_seed
from numgrade.model.limits import MIB
from numgrade.runtime.session import Session
from numgrade.runtime.state import reseed


def unrepeatable_checks(exercise: Exercise, plan: Plan, seed: int) -> Iterator[str]:
    again = checks_of(exercise, "hidden_checks.py", cases_seed(exercise, seed))
    for check, twin in zip(plan.checks, again):
        if _calls(check, plan, 1) != _calls(twin, plan, 2):
            cure = "Take all randomness from @given, as with strategies.generators()."
            yield str(check.mistake(f"gives each student other inputs. {cure}"))


def _calls(check: Check, plan: Plan, chance: int) -> list[str]:
    _, run = examine(plan, Program(Session(dict(plan.reference), MIB * plan.limits.output_mib)))
    reseed(chance)
    with beside(plan.files):
        return [entry.text() for entry in run(check).entries]
