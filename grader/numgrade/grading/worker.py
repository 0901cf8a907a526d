"""What a worker does, whether it is this process, another local one or one of a Dask cluster."""

import atexit
import pickle
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import cloudpickle

from numgrade import __version__
from numgrade.checks.plan import Plan
from numgrade.course.model import Exercise
from numgrade.grading.fingerprints import of_numgrade
from numgrade.grading.plan import make_plan
from numgrade.grading.unit import grade_work
from numgrade.model.errors import GradingFault, UsageError
from numgrade.model.files import write_whole
from numgrade.model.grades import Grade
from numgrade.model.work import Work
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import require_protections

_MOST_PLANS, _MOST_FOLDERS = 50, 10


@dataclass(frozen=True)
class Terms:
    """What a run demands of each of its workers."""

    confined: bool
    hidden: tuple[Path, ...]
    version: tuple[str, str]

    @classmethod
    def of_this_numgrade(cls, confined: bool, hidden: tuple[Path, ...]) -> "Terms":
        return cls(confined, hidden, (__version__, of_numgrade()))


@dataclass(frozen=True)
class Parcel:
    """A plan on its way to a worker."""

    key: str
    plan: bytes
    max_score: float
    files: dict[str, bytes]  # What the course supplies, for a worker that does not share our disk.

    @classmethod
    def of(cls, plan: Plan, files: dict[str, bytes]) -> "Parcel":
        return cls(uuid.uuid4().hex, cloudpickle.dumps(plan), plan.max_score, files)


class _Bench:
    """What a worker keeps from one unit to the next."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.sandbox = Sandbox(terms.confined, terms.hidden)
        self._plans: dict[str, Plan] = {}
        self._folders: list[TemporaryDirectory] = []

    @cached_property
    def protections(self) -> dict[str, bool]:
        return require_protections(self.sandbox)

    def pack(self, plan: Plan) -> Parcel:
        """It keeps the plan itself, in which the reference has already answered."""
        parcel = Parcel.of(plan, {})
        self._plans[parcel.key] = plan
        return parcel

    def unpack(self, parcel: Parcel) -> Plan:
        if parcel.key not in self._plans:
            # A cluster's worker outlives many runs, and must not keep the files of them all.
            if len(self._plans) >= _MOST_PLANS or (parcel.files and len(self._folders) >= _MOST_FOLDERS):
                self.clear()
            plan = pickle.loads(parcel.plan)
            self._plans[parcel.key] = replace(plan, files=self._write(parcel.files)) if parcel.files else plan
        return self._plans[parcel.key]

    def _write(self, files: dict[str, bytes]) -> Path:
        self._folders.append(folder := TemporaryDirectory(prefix="numgrade-"))
        for name, content in files.items():
            write_whole(Path(folder.name, name), content)
        return Path(folder.name)

    def clear(self) -> None:
        self.sandbox.close()
        self._plans.clear()
        while self._folders:
            self._folders.pop().cleanup()


_bench: _Bench | None = None
# A Dask worker may have threads, but parsing and importing are not safe in several at once.
_turn = threading.RLock()


def warm_up(terms: Terms) -> None:
    """Returns at once, while the sandbox starts."""
    with suppress(GradingFault):  # The start-up test will meet it again, and report it.
        _bench_for(terms).sandbox.server()


def protections(terms: Terms) -> dict[str, bool]:
    """Raises UsageError if this worker cannot meet the terms."""
    with _turn:
        return _bench_for(terms).protections


def prepared_sandbox(terms: Terms) -> Sandbox:
    protections(terms)
    return _bench_for(terms).sandbox


def grade_unit(terms: Terms, parcel: Plan | Parcel, work: Work) -> Grade:
    with _turn:
        sandbox = prepared_sandbox(terms)
        plan = parcel if isinstance(parcel, Plan) else _bench_for(terms).unpack(parcel)
        return grade_work(plan, work, sandbox)


def grade_units(terms: Terms, units: list[tuple[Plan | Parcel, Work]]) -> list[Grade]:
    return [grade_unit(terms, parcel, work) for parcel, work in units]


def parcel_for(terms: Terms, exercise: Exercise, seed: int) -> Parcel:
    return _bench_for(terms).pack(make_plan(exercise, seed))


@atexit.register
def retire() -> None:
    global _bench
    if _bench:
        _bench.clear()
    _bench = None


def _bench_for(terms: Terms) -> _Bench:
    global _bench
    if _bench and _bench.terms == terms:
        return _bench
    if terms.version != (ours := (__version__, of_numgrade())):
        have, want = (f"{number} (code {code[:8]})" for number, code in (ours, terms.version))
        cure = "All must run the same numgrade, unchanged during the run."
        raise UsageError(f"A worker has numgrade {have}, not {want}. {cure}")
    retire()
    _bench = _Bench(terms)
    return _bench
