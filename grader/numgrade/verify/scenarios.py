"""The calls on which mutants meet the reference: the checks' own, and variations with rare coincidences."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from numgrade.checks.formatting import show_call
from numgrade.checks.harness import LoggedCall
from numgrade.checks.plan import Plan
from numgrade.course.dry_run import bare_plan, checks_of, dry_run
from numgrade.course.model import Exercise
from numgrade.grading.planning import cases_seed
from numgrade.runtime.codec import Handle
from numgrade.runtime.interpreter import Request
from numgrade.runtime.session import Proxy

# For each name of the stub, on each seed. A leak probe alone makes hundreds of calls, all much alike.
_MOST_CASES, _MOST_VARIATIONS = 120, 240
_MOST_STEPS = 20


@dataclass(frozen=True)
class Step:
    name: str  # Such as "Ridge.fit".
    request: Request
    is_call: bool  # Or else it gets a variable or an attribute.
    made: Handle | None  # What later steps call the object that it gives.


# One call or variable; or the making of an object, and all that is then asked of it.
Scenario = tuple[Step, ...]


def scenarios_of(exercise: Exercise, seed: int) -> tuple[Plan, list[Scenario]]:
    """The plan, and the scenarios for one seed. The checks' own come first, as they keep the statement's promises."""
    checks = checks_of(exercise, "hidden_checks.py", cases_seed(exercise, seed), twice=True)
    plan = replace(bare_plan(exercise), checks=tuple(replace(c, cases=c.cases + c.shown) for c in checks))
    scenarios = [scenario for run in dry_run(exercise, plan) for scenario in _scenarios(run.entries)]
    rng, cases = random.Random(seed), []
    varied: list[Scenario] = []
    for name in exercise.names:
        own = [scenario for scenario in scenarios if scenario[0].name == name]
        chosen = rng.sample(own, min(len(own), _MOST_CASES))
        others = [
            (*scenario[:i], _with(step, args), *scenario[i + 1 :])
            for scenario in chosen
            for i, step in enumerate(scenario)
            for args in variations(step.request.args)
        ]
        cases += chosen
        varied += rng.sample(others, min(len(others), _MOST_VARIATIONS))
    return plan, sorted(cases, key=_size) + sorted(varied, key=_size)


def show(scenario: Scenario) -> str:
    shown = [step for step in scenario if step.is_call or step is scenario[-1]]
    return "; ".join(
        show_call(s.name, s.request.args, s.request.kwargs) if s.is_call else s.name for s in shown
    )


def nudged(scenario: Scenario, size: float) -> Scenario:
    """The same problem with other rounding errors: zeros, repeated values and ratios stay as they are."""
    return tuple(
        _with(s, tuple(v * (1 + size) if _is_data(v) else v for v in s.request.args)) for s in scenario
    )


def _scenarios(entries: Sequence[LoggedCall]) -> list[Scenario]:
    scenarios: list[list[Step]] = []
    scenario_of: dict[Handle, list[Step]] = {}
    for entry in entries:
        request, value = entry.request, entry.outcome.value
        if not request.owner:
            scenarios.append([])
        scenario = scenario_of.get(request.owner) if request.owner else scenarios[-1]
        if scenario is None or any(
            isinstance(arg, Proxy) for arg in (*request.args, *request.kwargs.values())
        ):
            continue
        made = value._handle if isinstance(value, Proxy) else None
        scenario.append(Step(entry.name, request._replace(watch=None), bool(entry.callee), made))
        if made:
            scenario_of[made] = scenario
    return [tuple(scenario[:_MOST_STEPS]) for scenario in scenarios if scenario]


def _with(step: Step, args: tuple) -> Step:
    return replace(step, request=step.request._replace(args=args))


def _size(scenario: Scenario) -> int:
    return sum(getattr(value, "size", 1) for step in scenario for value in step.request.args)


def variations(args: tuple) -> Iterator[tuple]:
    """`args` with one thing changed in each. No number changes its sign, since a statement often promises one."""
    for i, value in enumerate(args):
        for other in _others(value, args):
            yield (*args[:i], other, *args[i + 1 :])
    for rows in (1, 2) if any(map(_is_data, args)) else ():
        yield tuple(value[:rows] if _is_data(value) else value for value in args)


def _others(value: Any, args: tuple) -> list[Any]:
    alike = [other for other in args if type(other) is type(value) and other is not value]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        near = [other for other in alike if abs(other) <= 10 * abs(value)]  # A seed is no number of rows.
        return [other for other in (value - 1, value + 1, 2 * value, 1, 2, *near) if other * value > 0]
    if isinstance(value, float):
        return [0.0, value / 1000, value * 1000, *alike]
    if isinstance(value, list) and value and all(isinstance(item, float) for item in value):
        return [other.tolist() for other in _other_data(np.array(value))]
    return _other_data(value) if _is_data(value) else []


def _other_data(data: np.ndarray) -> list[np.ndarray]:
    others = [data * 1e-6, data * 1e6, data.round(), np.abs(data), data[::-1]]
    # A repeated row; and a constant, a zero and a repeated column.
    for where, filling in ((-1, data[0]), ((..., 0), 1), ((..., -1), 0), ((..., -1), data[..., 0])):
        others.append(data.copy())
        others[-1][where] = filling
    return others + ([data[:, :1]] if data.ndim == 2 else [])


def _is_data(value: Any) -> bool:
    """Arrays of whole numbers are left alone, since they usually name rows."""
    return isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.ndim > 0 and value.size > 0
