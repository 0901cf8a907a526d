"""Handing units to workers a few at a time, and passing on each grade as it comes."""

import errno
import os
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Protocol

from numgrade.checks.plan import Plan
from numgrade.course.model import Exercise
from numgrade.grading import worker
from numgrade.grading.plan import make_plan
from numgrade.grading.unit import needs_attention, our_failure
from numgrade.model.errors import UsageError
from numgrade.model.grades import Grade
from numgrade.model.work import Work

# Enough that no worker waits, and few enough that memory does not grow with the class.
_QUEUED_PER_WORKER = 4


class Workers(Protocol):
    slots: int

    def start(self, terms: worker.Terms) -> Callable[[], dict[str, bool]]: ...

    def share(self, plan: Plan) -> Any: ...

    def submit(self, function: Callable[..., Any], *args: Any) -> Future: ...

    def require_alive(self) -> None: ...


class Dispatch:
    def __init__(self, workers: Workers, terms: worker.Terms, seed: int) -> None:
        self._workers, self._terms, self._seed = workers, terms, seed
        self._plans: dict[str, Plan] = {}
        self._shared: dict[str, Any] = {}
        self._pending: dict[Future, tuple[Plan, Callable[[Grade], None]]] = {}
        self._started: Callable[[], dict[str, bool]] | None = None

    @property
    def protections(self) -> dict[str, bool] | None:
        """None if no student code had to run."""
        return self._started() if self._started else None

    @property
    def has_room(self) -> bool:
        """Whether `grade` would return at once."""
        waiting = sum(not future.done() for future in self._pending)
        return self._workers.slots > 1 and waiting < _QUEUED_PER_WORKER * self._workers.slots

    def plan(self, exercise: Exercise) -> Plan:
        if exercise.name not in self._plans:
            self._plans[exercise.name] = make_plan(exercise, self._seed)
        return self._plans[exercise.name]

    def warm_up(self) -> None:
        """Returns at once, so that the workers start while we read and plan."""
        self._started = self._started or self._workers.start(self._terms)

    def grade(self, exercise: Exercise, work: Work, then: Callable[[Grade], None]) -> None:
        self.warm_up()
        plan = self.plan(exercise)
        if exercise.name not in self._shared:
            self._shared[exercise.name] = self._workers.share(plan)
        self._wait_until(_QUEUED_PER_WORKER * self._workers.slots - 1)
        future = self._workers.submit(worker.grade_unit, self._terms, self._shared[exercise.name], work)
        self._pending[future] = plan, then

    def finish(self) -> None:
        self._wait_until(0)

    def _wait_until(self, pending: int) -> None:
        while len(self._pending) > pending:
            done = wait(self._pending, timeout=5, return_when=FIRST_COMPLETED).done
            if not done or any(future.cancelled() for future in done):
                self._workers.require_alive()
            for future in done:
                plan, then = self._pending.pop(future)
                then(_grade_from(future, plan))


def _grade_from(future: Future[Grade], plan: Plan) -> Grade:
    try:
        grade = future.result()
        _require_room(grade)
        return grade
    except UsageError:
        raise
    except Exception as error:
        return needs_attention(plan.max_score, our_failure(error))


def _require_room(grade: Grade) -> None:
    """The disk may fill up after the sandbox has started, and then it is the student's own write that fails."""
    notes = grade.notes if grade.findings else ()
    for said in [str(f.message) for f in grade.findings] + [str(note.message) for note in notes]:
        for code in (errno.ENOSPC, errno.EDQUOT):
            if os.strerror(code) in said:
                raise OSError(code, os.strerror(code))
