"""Does a mutant behave like the reference? Both run in the worker, on far more calls than grading makes."""

import signal
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from types import FrameType
from typing import Any

from numgrade.checks.comparing import Tolerance, agrees
from numgrade.checks.formatting import show_value
from numgrade.checks.importing import beside
from numgrade.checks.loader import Loader
from numgrade.checks.plan import Plan
from numgrade.course.model import Exercise
from numgrade.course.solutions import known_solutions
from numgrade.model.findings import Example
from numgrade.model.limits import MIB
from numgrade.model.work import Work
from numgrade.runtime.arguments import mapped
from numgrade.runtime.codec import Handle
from numgrade.runtime.outcome import LimitReached
from numgrade.runtime.session import Session
from numgrade.runtime.state import reseed
from numgrade.verify.scenarios import Scenario, nudged, scenarios_of, show

ALIKE = Tolerance(1e-5)
_QUICK = 0.1  # Of the time limit. A call on which the reference takes longer is left out.
_NUDGES = (1e-12, -3e-12, 7e-12)


@dataclass(frozen=True)
class Comparison:
    examples: list[Example | None]  # For each mutant, a call on which it is unlike the reference.
    reached: set[int]  # The reference's lines that ran.


def compare(exercise: Exercise, seed: int, sources: list[str]) -> Comparison:
    """Run the reference and the mutants with these `sources` on the scenarios of one seed."""
    plan, pool = scenarios_of(exercise, seed)
    reference = _LoadedSolution(plan, plan.source)
    right = [_LoadedSolution(plan, s.source) for s in known_solutions(exercise) if not s.finding]
    with beside(plan.files):
        with _lines_run() as reached:  # It is loaded for its first call, so its top level counts too.
            known = [(scenario, reference.run(scenario, _QUICK)) for scenario in pool]
        known = [(scenario, behaviour) for scenario, behaviour in known if behaviour.is_intended]
        found = (_differences(_LoadedSolution(plan, source), reference, right, known) for source in sources)
        return Comparison([next(examples, None) for examples in found], reached)


@dataclass(frozen=True)
class _Behaviour:
    values: tuple  # Of each step that returned.
    raised: str
    alters_input: bool
    is_intended: bool  # It returned with no warning, or raised from a `raise` of its own.

    def like(self, other: "_Behaviour") -> bool:
        same_effects = (self.raised, self.alters_input) == (other.raised, other.alters_input)
        return same_effects and agrees(self.values, other.values, ALIKE)

    def __str__(self) -> str:
        return self.raised or show_value(self.values[-1]) + ", and an altered argument" * self.alters_input


@dataclass
class _LoadedSolution:
    plan: Plan
    source: str

    @cached_property
    def _session(self) -> Session:
        limits, work = self.plan.limits, Work.from_source(f"{self.plan.name}.py", self.source)
        session = Session({"__name__": self.plan.name}, limits.output_mib * MIB)
        reseed(0)
        with _cpu_limit(limits.answer_seconds), warnings.catch_warnings(action="ignore"):
            Loader(self.plan, work, session).advance()
        return session

    def run(self, scenario: Scenario, time_share: float = 1) -> _Behaviour:
        session, alters = self._session, False
        values: list[Any] = []
        handles: dict[Handle | None, Handle] = {}
        session.reset(forget=True)
        with (
            _cpu_limit(time_share * self.plan.limits.cpu_seconds),
            warnings.catch_warnings(record=True, action="always") as warned,
        ):
            for step in scenario:
                if step.request.owner and step.request.owner not in handles:
                    break  # What should have been an object is data, which shows in the values.
                request = step.request._replace(owner=handles.get(step.request.owner))
                outcome = session.call(request) if step.is_call else session.get(request)
                if failure := outcome.failure:
                    lines = [
                        self.source.split("\n")[n - 1] for file, n in failure.frames[-1:] if _is_work(file)
                    ]
                    refuses = failure.kind == "raised" and "".join(lines).lstrip().startswith("raise ")
                    return _Behaviour(tuple(values), (*failure.types, failure.kind)[0], alters, refuses)
                if step.made and isinstance(outcome.value, Handle):
                    handles[step.made] = outcome.value
                values.append(_public(outcome.value, request.name))
                alters |= bool(outcome.changed)
        return _Behaviour(tuple(values), "", alters, not warned)


def _differences(
    mutant: _LoadedSolution,
    reference: _LoadedSolution,
    right: list[_LoadedSolution],
    known: list[tuple[Scenario, _Behaviour]],
) -> Iterator[Example]:
    for scenario, expected in known:
        if expected.like(mutant.run(scenario)):
            continue
        beginnings = (scenario[:n] for n in range(1, len(scenario) + 1))
        scenario = next((s for s in beginnings if not reference.run(s).like(mutant.run(s))), scenario)
        expected, got = reference.run(scenario), mutant.run(scenario)
        # Where rounding decides the answer, as for a singular system, two right solutions differ too.
        nearby = (nudged(scenario, size) for size in _NUDGES)
        steady = all(expected.like(reference.run(s)) and not expected.like(mutant.run(s)) for s in nearby)
        # What a known right solution does too is something that the statement leaves open.
        if steady and not any(got.like(solution.run(scenario)) for solution in right):
            yield Example(show(scenario), str(expected), str(got))


def _public(value: Any, name: str) -> Any:
    if name == "__dict__":
        value = {key: item for key, item in value.items() if not key.startswith("_")}
    return mapped(value, lambda part: "an object" if isinstance(part, Handle) else part)


def _is_work(filename: str) -> bool:
    return filename.startswith("<work ")


@contextmanager
def _lines_run() -> Iterator[set[int]]:
    lines: set[int] = set()

    def trace(frame: FrameType, event: str, _: object) -> Any:
        if _is_work(frame.f_code.co_filename):
            lines.add(frame.f_lineno)
            return trace
        return None

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        yield lines
    finally:
        sys.settrace(before)


@contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    def stop(_: int, frame: FrameType | None) -> None:
        # Only where the session will catch it: collecting garbage may use the time up anywhere.
        if frame and any(_is_work(outer.f_code.co_filename) for outer, _ in traceback.walk_stack(frame)):
            raise LimitReached("cpu_seconds")

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
