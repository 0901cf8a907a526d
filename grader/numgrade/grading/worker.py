"""What a worker does, whether it is a local process or one of a Dask cluster."""

import atexit
import pickle
import threading
from dataclasses import dataclass
from pathlib import Path

from numgrade import __version__
from numgrade.errors import UsageError
from numgrade.grading.fingerprints import of_numgrade
from numgrade.grading.plan import Plan
from numgrade.grading.unit import grade_work
from numgrade.results.model import Grade
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import require_protections
from numgrade.work import Work

_MOST_PLANS = 50


@dataclass(frozen=True)
class Terms:
    """What a run demands of each of its workers."""

    confined: bool
    hidden: tuple[Path, ...]
    version: tuple[str, str]

    @classmethod
    def of_this_numgrade(cls, confined: bool, hidden: tuple[Path, ...]) -> "Terms":
        return cls(confined, hidden, (__version__, of_numgrade()))


class _Bench(threading.local):
    """What a worker keeps from one unit to the next. Each thread of a Dask worker has its own."""

    terms: Terms | None = None
    sandbox: Sandbox
    protections: dict[str, bool]
    plans: dict[str, Plan]


_bench = _Bench()
# Unpickling imports packages, and two threads that enter one by different modules see it half made.
_importing = threading.Lock()


def prepared_sandbox(terms: Terms) -> Sandbox:
    """Raises UsageError if this worker cannot meet the terms."""
    if _bench.terms != terms:
        if terms.version != (ours := (__version__, of_numgrade())):
            theirs = terms.version
            raise UsageError(
                f"A worker has numgrade {ours[0]} (code {ours[1][:8]}), not {theirs[0]} (code {theirs[1][:8]}). "
                "All must run the same numgrade, unchanged during the run."
            )
        release()
        _bench.sandbox, _bench.plans = Sandbox(terms.confined, terms.hidden), {}
        atexit.register(_bench.sandbox.close)
        _bench.protections = require_protections(_bench.sandbox)
        _bench.terms = terms
    return _bench.sandbox


def protections(terms: Terms) -> dict[str, bool]:
    prepared_sandbox(terms)
    return _bench.protections


def grade_unit(terms: Terms, key: str, pickled_plan: bytes, work: Work) -> Grade:
    sandbox = prepared_sandbox(terms)
    if key not in _bench.plans:
        if len(_bench.plans) > _MOST_PLANS:
            _bench.plans.clear()
        with _importing:
            _bench.plans[key] = pickle.loads(pickled_plan)
    return grade_work(_bench.plans[key], work, sandbox)


def release() -> None:
    _bench.terms = None
    if hasattr(_bench, "sandbox"):
        _bench.sandbox.close()
