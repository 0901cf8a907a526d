"""What a worker does, whether it is a local process or one of a Dask cluster."""

import atexit
import pickle
import threading
from dataclasses import dataclass, field
from pathlib import Path

from numgrade import __version__
from numgrade.grading.fingerprints import of_numgrade
from numgrade.grading.plan import Plan
from numgrade.grading.unit import grade_work
from numgrade.model.errors import UsageError
from numgrade.model.grades import Grade
from numgrade.model.work import Work
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import require_protections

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


@dataclass
class _Bench:
    """What a worker keeps from one unit to the next."""

    terms: Terms
    sandbox: Sandbox
    protections: dict[str, bool]
    plans: dict[str, Plan] = field(default_factory=dict)


_bench: _Bench | None = None
# A Dask worker may have threads, but parsing and importing are not safe in several at once.
_turn = threading.Lock()


def prepared_sandbox(terms: Terms) -> Sandbox:
    return _prepared(terms).sandbox


def protections(terms: Terms) -> dict[str, bool]:
    with _turn:
        return _prepared(terms).protections


def grade_unit(terms: Terms, key: str, pickled_plan: bytes, work: Work) -> Grade:
    with _turn:
        bench = _prepared(terms)
        if key not in bench.plans:
            if len(bench.plans) > _MOST_PLANS:
                bench.plans.clear()
            bench.plans[key] = pickle.loads(pickled_plan)
        return grade_work(bench.plans[key], work, bench.sandbox)


def _prepared(terms: Terms) -> _Bench:
    """Raises UsageError if this worker cannot meet the terms."""
    global _bench
    if _bench and _bench.terms == terms:
        return _bench
    if terms.version != (ours := (__version__, of_numgrade())):
        have, want = (f"{number} (code {code[:8]})" for number, code in (ours, terms.version))
        cure = "All must run the same numgrade, unchanged during the run."
        raise UsageError(f"A worker has numgrade {have}, not {want}. {cure}")
    if _bench:
        _bench.sandbox.close()
    sandbox = Sandbox(terms.confined, terms.hidden)
    atexit.register(sandbox.close)
    _bench = _Bench(terms, sandbox, require_protections(sandbox))
    return _bench
