"""Does every student meet the same cases? Chance that the seed does not govern shows in a second replay."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field

from numgrade.checks.collecting import collect_checks
from numgrade.checks.functions import Submission
from numgrade.checks.model import Check
from numgrade.checks.program import Program
from numgrade.checks.running import run_check
from numgrade.course.model import Exercise
from numgrade.grading.plan import Plan, cases_seed
from numgrade.runtime.outcome import Outcome, Watch
from numgrade.runtime.session import Session
from numgrade.sandbox.wire import with_handles


def unrepeatable_checks(exercise: Exercise, plan: Plan, seed: int) -> Iterator[str]:
    again = collect_checks(exercise.folder / "hidden_checks.py", cases_seed(exercise, seed))
    for check, twin in zip(plan.checks, again):
        if _calls(check, plan) != _calls(twin, plan):
            cure = "Take all randomness from @given, as with strategies.generators()."
            yield str(check.mistake(f"gives each student other inputs. {cure}"))


@dataclass
class _Listener:
    session: Session
    calls: list[bytes] = field(default_factory=list)

    def call(self, name: str, args: tuple, watch: Watch | None = None) -> Outcome:
        self.calls.append(pickle.dumps((name, with_handles(args, []))))
        return self.session.call(name, args, watch)


def _calls(check: Check, plan: Plan) -> list[bytes]:
    listener = _Listener(Session(dict(plan.functions)))
    run_check(check, Submission(plan.signatures, Program(listener), plan.limits), plan.reference)
    return listener.calls
