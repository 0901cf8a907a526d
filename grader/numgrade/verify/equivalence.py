"""Does a mutant behave like the reference? Both run here, in the worker, on far more calls than grading makes."""

import io
import random
import signal
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from typing import Any

from numgrade.checks.comparing import Tolerance, difference
from numgrade.checks.functions import Submission
from numgrade.checks.importing import import_file
from numgrade.checks.plan import Plan
from numgrade.checks.program import Program
from numgrade.checks.running import run_check
from numgrade.checks.showing import show_call, show_value
from numgrade.course.model import Exercise
from numgrade.grading.plan import make_plan
from numgrade.model.findings import Example
from numgrade.model.messages import Message
from numgrade.runtime.arguments import alike, copied
from numgrade.runtime.codec import plain as to_plain
from numgrade.runtime.outcome import LimitReached, Outcome, Watch
from numgrade.runtime.session import Session
from numgrade.verify.variations import nudged, variations

# For each function and seed. A leak probe alone makes hundreds of calls, all much alike.
_MOST_CASES, _MOST_VARIATIONS = 60, 120
_ALIKE = Tolerance(1e-5)
_NUDGES = (1e-12, -3e-12, 7e-12)

Call = tuple[str, tuple]


@dataclass(frozen=True)
class _Behaviour:
    value: Any = None
    raised: str = ""
    alters_input: bool = False
    by_design: bool = True  # It returned with no warning, or raised from a `raise` of its own.

    def like(self, other: "_Behaviour") -> bool:
        same_effects = (self.raised, self.alters_input) == (other.raised, other.alters_input)
        return same_effects and not difference(self.value, other.value, Message(""), _ALIKE)

    def __str__(self) -> str:
        return self.raised or show_value(self.value) + ", and an altered argument" * self.alters_input


def differences(exercise: Exercise, seed: int, sources: list[str]) -> list[Example | None]:
    """For each of the `sources`, a call near this seed's cases on which it is unlike the reference."""
    plan = make_plan(exercise, seed)
    with redirect_stdout(io.StringIO()):
        reference = vars(import_file(exercise.reference))
        known = [(call, _behaviour(reference, call, plan)) for call in _pool(plan, seed)]
        known = [(call, behaviour) for call, behaviour in known if behaviour.by_design]
        mutants = [vars(import_file(exercise.reference, source)) for source in sources]
        return [next(_differences(reference, mutant, known, plan), None) for mutant in mutants]


def _differences(
    reference: Mapping, mutant: Mapping, known: list[tuple[Call, _Behaviour]], plan: Plan
) -> Iterator[Example]:
    for (name, args), expected in known:
        got = _behaviour(mutant, (name, args), plan)
        # Where rounding decides the answer, as for a singular system, two right solutions differ too.
        nearby = ((name, nudged(args, size)) for size in _NUDGES)
        if not expected.like(got) and all(
            expected.like(_behaviour(reference, call, plan))
            and not expected.like(_behaviour(mutant, call, plan))
            for call in nearby
        ):
            yield Example(show_call(name, args), str(expected), str(got))


def _pool(plan: Plan, seed: int) -> list[Call]:
    """The checks' own calls come first, since they are sure to keep the statement's promises."""
    listener = _Listener(Session(dict(plan.functions)))
    for check in plan.checks:
        run_check(check, Submission(plan.signatures, Program(listener), plan.limits), plan.reference)
    chance, cases, varied = random.Random(seed), [], []
    for name, calls in listener.calls.items():
        chosen = chance.sample(calls, min(len(calls), _MOST_CASES))
        others = [other for args in chosen for other in variations(args)]
        cases += [(name, args) for args in chosen]
        varied += [(name, args) for args in chance.sample(others, min(len(others), _MOST_VARIATIONS))]
    return sorted(cases, key=_length) + sorted(varied, key=_length)


def _length(call: Call) -> int:
    return sum(getattr(value, "size", 1) for value in call[1])


@dataclass
class _Listener:
    session: Session
    calls: dict[str, list[tuple]] = field(default_factory=dict)

    def call(self, name: str, args: tuple, watch: Watch | None = None) -> Outcome:
        self.calls.setdefault(name, []).append(copied(args))
        return self.session.call(name, args, watch)


def _behaviour(namespace: Mapping, call: Call, plan: Plan) -> _Behaviour:
    name, args = call
    handed = copied(args)
    try:
        with (
            _cpu_limit(plan.limits.cpu_seconds),
            warnings.catch_warnings(record=True, action="always") as warned,
        ):
            value = to_plain(namespace[name](*handed))
    except (Exception, LimitReached) as error:
        return _Behaviour(raised=type(error).__name__, by_design=_is_refusal(error, namespace))
    return _Behaviour(value, "", not alike(args, handed), not warned)


def _is_refusal(error: BaseException, namespace: Mapping) -> bool:
    *_, last = traceback.extract_tb(error.__traceback__)
    return last.filename == namespace["__file__"] and (last.line or "").startswith("raise ")


@contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise LimitReached("cpu_seconds")

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
