"""Shares grading out among workers: this process, others on this machine, or those of a Dask cluster."""

import errno
import multiprocessing
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import psutil

from numgrade.checks.plan import Plan
from numgrade.course.model import Exercise
from numgrade.grading import worker
from numgrade.grading.cluster import Cluster
from numgrade.grading.planning import make_plan
from numgrade.grading.unit import needs_attention, our_failure
from numgrade.grading.worker import PickledPlan, WorkerSettings
from numgrade.model.errors import UsageError
from numgrade.model.grades import Grade
from numgrade.model.work import Work
from numgrade.sandbox.pool import Sandbox

# Enough that no worker waits, and few enough that memory does not grow with the class.
_TASKS_PER_WORKER = 4
_UNITS_PER_TASK = 4  # Each task carries its plan, which is far larger than a work.


class Unit(NamedTuple):
    """One work to grade. It is loaded only when its turn comes, and `then` is given its grade."""

    plan: Plan | PickledPlan
    load: Callable[[], Work]
    then: Callable[[Grade], None]


def available_cores() -> int:
    return len(_our_cores()) or os.cpu_count() or 1


class Scheduler:
    """No worker starts until there is something to do. With one job, all is done in this process.

    Student code cannot read the `hidden` paths. `address` is that of a Dask scheduler, whose workers then grade.
    """

    def __init__(
        self, jobs: int, confined: bool, hidden: Iterable[Path] = (), address: str | None = None
    ) -> None:
        self.jobs = jobs
        self.settings = WorkerSettings(confined, tuple(dict.fromkeys(path.resolve() for path in hidden)))
        self._cluster = Cluster(address) if address else None
        self._pool: ProcessPoolExecutor | None = None
        self._protections: Callable[[], dict[str, bool]] | None = None
        self._planning: dict[tuple[str, int], Future[PickledPlan]] = {}
        self._plans: dict[tuple[str, int], Plan | PickledPlan] = {}
        self._waiting: deque[Unit] = deque()
        self._running: dict[Future[list[Grade]], Sequence[Unit]] = {}

    def warm_up(self) -> None:
        """Returns at once, so that the workers start while the caller reads and plans."""
        if self._protections:
            return
        if self._cluster:
            self._protections = self._cluster.examine_workers(self.settings).copy
        elif self.jobs == 1:
            worker.current(self.settings).warm_up()
            self._protections = partial(worker.protections, self.settings)
        else:
            tests = [self.submit(worker.protections, self.settings) for _ in range(self.jobs)]
            self._protections = tests[0].result

    @property
    def protections(self) -> dict[str, bool] | None:
        """Which of the sandbox's protections hold. None if no student code had to run."""
        return self._protections() if self._protections else None

    @property
    def sandbox(self) -> Sandbox | None:
        """The one in which this process grades, if it does."""
        return worker.current(self.settings).sandbox if self.jobs == 1 else None

    def plan_ahead(self, exercise: Exercise, seed: int) -> None:
        """Returns at once, and has a local worker begin on the plan."""
        if self.jobs > 1 and not self._cluster and (exercise.name, seed) not in self._planning:
            self._planning[exercise.name, seed] = self.submit(worker.plan, self.settings, exercise, seed)

    def plan(self, exercise: Exercise, seed: int) -> Plan | PickledPlan:
        """The exercise's plan, ready for a `Unit`. Raises CourseError for a mistake in the course."""
        if (key := (exercise.name, seed)) not in self._plans:
            ahead = self._planning.get(key)
            made = ahead.result() if ahead and not ahead.exception() else None
            self._plans[key] = made or self.share(make_plan(exercise, seed, sandbox=self.sandbox))
        return self._plans[key]

    def share(self, plan: Plan) -> Plan | PickledPlan:
        """`plan`, ready for a `Unit`."""
        if self._cluster:
            return self._cluster.share(plan)
        return plan if self.jobs == 1 else PickledPlan.of(plan)

    def add(self, units: Iterable[Unit]) -> None:
        """Returns at once. Workers with room begin on the units, and `finish` sees to the rest."""
        self._waiting.extend(units)
        while self._waiting and self._slots > 1 and self._has_room():
            self._send_next()

    def add_together(self, units: Sequence[Unit]) -> None:
        """Like `add`, but one worker gets them all, at once."""
        self._send([(unit, unit.load()) for unit in units])

    def finish(self, progress: Callable[[int, int], None] = lambda done, total: None) -> None:
        """Waits until every unit's `then` has been called."""
        done, total = 0, len(self._waiting) + sum(map(len, self._running.values()))
        while done < total:
            if self._waiting and self._has_room():
                self._send_next()
            timeout = 0 if self._waiting and self._has_room() else 5
            ended = wait(self._running, timeout, FIRST_COMPLETED).done
            if self._cluster and timeout and (not ended or any(task.cancelled() for task in ended)):
                self._cluster.require_workers()
            for task in ended:
                for i, unit in enumerate(self._running.pop(task)):
                    unit.then(_grade_from(task, i, unit.plan.max_score))
                    done += 1
            progress(done, total)

    def submit(self, function: Callable[..., Any], *args: Any) -> Future:
        """Calls `function` on a worker of this machine."""
        if self.jobs == 1:
            return _call_here(function, *args)
        self._pool = self._pool or _new_pool(self.jobs)
        try:
            return self._pool.submit(function, *args)
        except BrokenExecutor:  # A worker was killed, which costs only the units that were under way.
            self._pool = None
            return self.submit(function, *args)

    def results(self, tasks: Iterable[Callable]) -> Iterator:
        """Calls each task on a worker of this machine, and yields the results in order."""
        futures = (self.submit(task) for task in tasks)
        return (future.result() for future in (list(futures) if self.jobs > 1 else futures))

    @property
    def _slots(self) -> int:
        return self._cluster.slots if self._cluster else self.jobs

    def _has_room(self) -> bool:
        return sum(not task.done() for task in self._running) < _TASKS_PER_WORKER * self._slots

    def _send_next(self) -> None:
        """Tasks get smaller towards the end, so that the workers finish together."""
        size = min(_UNITS_PER_TASK, len(self._waiting) // (4 * self._slots)) if self._slots > 1 else 1
        task = []
        for _ in range(max(1, size)):
            unit = self._waiting.popleft()
            task.append((unit, work := unit.load()))
            if work.data:  # It may be large, and all that is under way stays in memory.
                break
        self._send(task)

    def _send(self, task: list[tuple[Unit, Work]]) -> None:
        self.warm_up()
        submit = self._cluster.grade if self._cluster else partial(self.submit, worker.grade)
        future = submit(self.settings, [(unit.plan, work) for unit, work in task])
        self._running[future] = [unit for unit, _ in task]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._cluster:
            self._cluster.close()
        if self.jobs == 1:
            worker.retire()
        if self._pool:
            for process in multiprocessing.active_children() if error else []:
                process.kill()  # Their servers notice, and clean up.
            self._pool.shutdown(cancel_futures=True)


def _our_cores() -> set[int]:
    """Empty where the system does not tell."""
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()


def _new_pool(jobs: int) -> ProcessPoolExecutor:
    # A fork need not import anything again. It is safe only on Linux, and while there is a single thread.
    can_fork = sys.platform == "linux" and psutil.Process().num_threads() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    # A worker and its child take turns, which is quickest on one core. Fewer jobs may go wherever there is room.
    cores = context.SimpleQueue()
    for core in _our_cores() if jobs == len(_our_cores()) else [None] * jobs:
        cores.put(core)
    return ProcessPoolExecutor(jobs, context, worker.set_up_process, (cores,))


def _call_here(function: Callable[..., Any], *args: Any) -> Future:
    future: Future = Future()
    try:
        future.set_result(function(*args))
    except Exception as error:
        future.set_exception(error)
    return future


def _grade_from(task: Future[list[Grade]], i: int, max_score: float) -> Grade:
    try:
        grade = task.result()[i]
        _require_disk_space(grade)
        return grade
    except UsageError:
        raise
    except Exception as error:
        return needs_attention(max_score, our_failure(error))


def _require_disk_space(grade: Grade) -> None:
    """The disk may fill up after the sandbox has started, and then it is the student's own write that fails."""
    notes = grade.notes if grade.findings else ()
    for said in [str(f.message) for f in grade.findings] + [str(note.message) for note in notes]:
        for code in (errno.ENOSPC, errno.EDQUOT):
            if os.strerror(code) in said:
                raise OSError(code, os.strerror(code))
