"""What a worker does, whether it is this process, another local one or one of a Dask cluster."""

import atexit
import gc
import multiprocessing
import os
import pickle
import signal
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from multiprocessing.queues import SimpleQueue
from multiprocessing.util import Finalize
from pathlib import Path
from tempfile import TemporaryDirectory

import cloudpickle

from numgrade import __version__
from numgrade.checks.plan import Check, Plan
from numgrade.course.model import Exercise
from numgrade.grading.fingerprints import of_numgrade
from numgrade.grading.planning import make_plan
from numgrade.grading.unit import grade_work
from numgrade.model.errors import GradingFault, UsageError
from numgrade.model.garbage import collect_rarely
from numgrade.model.grades import Grade
from numgrade.model.work import Work
from numgrade.model.writing import write_whole
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import require_protections

_MOST_PLANS, _MOST_FOLDERS = 50, 10


def _version() -> str:
    return f"{__version__} (code {of_numgrade()[:16]})"


@dataclass(frozen=True)
class WorkerSettings:
    """What a run demands of each of its workers."""

    confined: bool
    hidden: tuple[Path, ...]
    version: str = field(default_factory=_version)


@dataclass(frozen=True)
class PickledPlan:
    """A plan on its way to a worker, which unpickles it once."""

    key: str
    plan: bytes
    max_score: float
    checks: tuple[Check, ...]  # With their names and points alone.
    files: dict[str, bytes]  # What the course supplies, for a worker that does not share our disk.

    @classmethod
    def of(cls, plan: Plan, files: dict[str, bytes] | None = None) -> "PickledPlan":
        checks = tuple(Check(check.name, check.title, points=check.points) for check in plan.checks)
        return cls(uuid.uuid4().hex, cloudpickle.dumps(plan), plan.max_score, checks, files or {})


class Worker:
    """The sandbox and the plans that a process keeps from one unit to the next."""

    def __init__(self, settings: WorkerSettings) -> None:
        if settings.version != _version():
            cure = "All must run the same numgrade, unchanged during the run."
            raise UsageError(f"A worker has numgrade {_version()}, not {settings.version}. {cure}")
        self.settings = settings
        self.sandbox = Sandbox(settings.confined, settings.hidden)
        self.plans: dict[str, Plan] = {}
        self._folders: list[TemporaryDirectory] = []

    def warm_up(self) -> None:
        """Returns at once, while the sandbox starts."""
        with suppress(GradingFault):  # The start-up test will meet it again, and report it.
            self.sandbox.server()

    @cached_property
    def protections(self) -> dict[str, bool]:
        return require_protections(self.sandbox)

    def unpickle(self, pickled: Plan | PickledPlan) -> Plan:
        if isinstance(pickled, Plan):
            return pickled
        if pickled.key not in self.plans:
            # A cluster's worker outlives many runs, and must not keep the files of them all.
            if len(self.plans) >= _MOST_PLANS or (pickled.files and len(self._folders) >= _MOST_FOLDERS):
                self.clear()
            plan = pickle.loads(pickled.plan)
            self.plans[pickled.key] = (
                replace(plan, files=self._write(pickled.files)) if pickled.files else plan
            )
        return self.plans[pickled.key]

    def _write(self, files: dict[str, bytes]) -> Path:
        self._folders.append(folder := TemporaryDirectory(prefix="numgrade-"))
        for name, content in files.items():
            write_whole(Path(folder.name, name), content)
        return Path(folder.name)

    def clear(self) -> None:
        self.sandbox.close()
        self.plans.clear()
        while self._folders:
            self._folders.pop().cleanup()


_current: Worker | None = None
# A Dask worker may have threads, but parsing and importing are not safe in several at once.
_lock = threading.RLock()


def current(settings: WorkerSettings) -> Worker:
    """This process's worker. Other settings replace it."""
    global _current
    if not _current or _current.settings != settings:
        retire()
        _current = Worker(settings)
    return _current


@atexit.register
def retire() -> None:
    global _current
    if _current:
        _current.clear()
    _current = None


def protections(settings: WorkerSettings) -> dict[str, bool]:
    """Raises UsageError if this worker cannot meet the settings."""
    with _lock:
        return current(settings).protections


def grade(settings: WorkerSettings, task: list[tuple[Plan | PickledPlan, Work]]) -> list[Grade]:
    with _lock:
        protections(settings)
        worker = current(settings)
        return [grade_work(worker.unpickle(plan), work, worker.sandbox) for plan, work in task]


def plan(settings: WorkerSettings, exercise: Exercise, seed: int) -> PickledPlan:
    """The worker keeps the plan itself, in which the reference has already answered."""
    made = make_plan(exercise, seed, sandbox=current(settings).sandbox)
    pickled = PickledPlan.of(made)
    current(settings).plans[pickled.key] = made
    return pickled


def set_up_process(cores: SimpleQueue) -> None:
    """Begins a local worker. It takes a core, leaves Ctrl-C to its parent, and ends when that ends or is killed."""
    if (core := cores.get()) is not None:
        with suppress(OSError):  # Some containers refuse.
            os.sched_setaffinity(0, [core])
    gc.freeze()  # What a fork inherits is the parent's to free.
    collect_rarely()
    Finalize(None, retire, exitpriority=0)  # A forked process ends without running `atexit`.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
