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
_TASKS_PER_WORKER = 2
_MOST_IN_A_TASK = 4  # Units. Each task carries its plan, which is far larger than a work.

Unit = tuple[Work, Callable[[Grade], None]]  # With what to do with its grade.


class Workers(Protocol):
    slots: int
    can_plan: bool

    def start(self, terms: worker.Terms) -> Callable[[], dict[str, bool]]: ...

    def share(self, plan: Plan) -> Any: ...

    def submit(self, function: Callable[..., Any], *args: Any) -> Future: ...

    def require_alive(self) -> None: ...


class Dispatch:
    def __init__(self, workers: Workers, terms: worker.Terms, seed: int) -> None:
        self._workers, self._terms, self._seed = workers, terms, seed
        self._plans: dict[str, Plan | worker.Parcel] = {}
        self._planning: dict[str, Future[worker.Parcel]] = {}
        self._shared: dict[str, Any] = {}
        self._pending: dict[Future, tuple[float, list[Unit]]] = {}
        self._started: Callable[[], dict[str, bool]] | None = None

    @property
    def protections(self) -> dict[str, bool] | None:
        """None if no student code had to run."""
        return self._started() if self._started else None

    @property
    def has_room(self) -> bool:
        """Whether `grade` would return at once."""
        waiting = sum(not future.done() for future in self._pending)
        return self._workers.slots > 1 and waiting < _TASKS_PER_WORKER * self._workers.slots

    def task_size(self, units_left: int) -> int:
        """Smaller towards the end, so that the workers finish together."""
        slots = self._workers.slots
        return max(1, min(_MOST_IN_A_TASK, units_left // (8 * slots))) if slots > 1 else 1

    def plan_ahead(self, exercise: Exercise) -> None:
        """Returns at once, so that a worker makes the plan while we read on."""
        if self._workers.can_plan and exercise.name not in self._planning:
            future = self._workers.submit(worker.parcel_for, self._terms, exercise, self._seed)
            self._planning[exercise.name] = future

    def plan(self, exercise: Exercise) -> Plan | worker.Parcel:
        """What a worker could not make is made here, so that a mistake in the course is raised here."""
        if exercise.name not in self._plans:
            ahead = self._planning.get(exercise.name)
            made = ahead.result() if ahead and not ahead.exception() else None
            self._plans[exercise.name] = made or make_plan(exercise, self._seed)
        return self._plans[exercise.name]

    def warm_up(self) -> None:
        """Returns at once, so that the workers start while we read and plan."""
        self._started = self._started or self._workers.start(self._terms)

    def grade(self, exercise: Exercise, units: list[Unit]) -> None:
        self.warm_up()
        plan = self.plan(exercise)
        if exercise.name not in self._shared:
            self._shared[exercise.name] = self._workers.share(plan) if isinstance(plan, Plan) else plan
        self._wait_until(_TASKS_PER_WORKER * self._workers.slots - 1)
        task = [(self._shared[exercise.name], work) for work, _ in units]
        self._pending[self._workers.submit(worker.grade_units, self._terms, task)] = plan.max_score, units

    def finish(self) -> None:
        self._wait_until(0)

    def _wait_until(self, pending: int) -> None:
        while len(self._pending) > pending:
            done = wait(self._pending, timeout=5, return_when=FIRST_COMPLETED).done
            if not done or any(future.cancelled() for future in done):
                self._workers.require_alive()
            for future in done:
                max_score, units = self._pending.pop(future)
                for i, (_, then) in enumerate(units):
                    then(_grade_from(future, i, max_score))


def _grade_from(future: Future[list[Grade]], i: int, max_score: float) -> Grade:
    try:
        grade = future.result()[i]
        _require_room(grade)
        return grade
    except UsageError:
        raise
    except Exception as error:
        return needs_attention(max_score, our_failure(error))


def _require_room(grade: Grade) -> None:
    """The disk may fill up after the sandbox has started, and then it is the student's own write that fails."""
    notes = grade.notes if grade.findings else ()
    for said in [str(f.message) for f in grade.findings] + [str(note.message) for note in notes]:
        for code in (errno.ENOSPC, errno.EDQUOT):
            if os.strerror(code) in said:
                raise OSError(code, os.strerror(code))
