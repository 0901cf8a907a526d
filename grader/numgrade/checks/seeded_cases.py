"""Drawing a check's cases once, from the seed alone, so that every student meets the same ones.

Hypothesis's own randomness mixes in the test's name and constants from whatever modules are imported,
and it changes between releases. A backend of our own makes its choices instead.
"""

import math
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, PrimitiveProvider

_random = random.Random()
_REACH = 1000  # How far an unbounded number strays.


class SeededProvider(PrimitiveProvider):
    """Uniform choices: the edges that matter belong in explicit examples."""

    def draw_boolean(self, p: float = 0.5, **_: Any) -> bool:
        return _random.random() < p

    def draw_integer(self, min_value: int | None = None, max_value: int | None = None, **_: Any) -> int:
        low = min_value if min_value is not None else min(max_value or 0, 0) - _REACH
        return _random.randint(low, max_value if max_value is not None else max(low, 0) + _REACH)

    def draw_float(self, *, min_value: float = -math.inf, max_value: float = math.inf, **_: Any) -> float:
        low = min_value if min_value > -sys.float_info.max else min(max_value, 0) - _REACH
        high = max_value if max_value < sys.float_info.max else max(low, 0) + _REACH
        return min(max(_random.uniform(low, high), low), high)

    def draw_string(self, intervals: Any, *, min_size: int = 0, max_size: int = 10, **_: Any) -> str:
        size = _random.randint(min_size, min(max_size, min_size + 10)) if len(intervals) else 0
        return "".join(chr(intervals[_random.randrange(len(intervals))]) for _ in range(size))

    def draw_bytes(self, min_size: int = 0, max_size: int = 10, **_: Any) -> bytes:
        return _random.randbytes(_random.randint(min_size, min(max_size, min_size + 10)))


@contextmanager
def seeded_profile() -> Iterator[None]:
    """Hypothesis's settings for our backend. Checks take their settings when imported, so import them inside."""
    previous = settings.get_current_profile_name()
    AVAILABLE_PROVIDERS["numgrade"] = f"{__name__}.{SeededProvider.__name__}"
    settings.register_profile(
        "numgrade",
        backend="numgrade",
        max_examples=8,
        phases=[Phase.explicit, Phase.generate],
        database=None,
        derandomize=False,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    settings.load_profile("numgrade")
    try:
        yield
    finally:
        settings.load_profile(previous)


def draw_cases(
    test: Callable, fixtures: Mapping[str, Any], seed: str
) -> tuple[Callable, list[dict[str, Any]]]:
    """The check's bare function, and each set of arguments that Hypothesis would call it with."""
    handle = getattr(test, "hypothesis", None)
    if handle is None:
        return test, [dict(fixtures)]
    bare, drawn = handle.inner_test, []
    handle.inner_test = lambda **arguments: drawn.append(arguments)
    _random.seed(seed)
    try:
        test(**fixtures)
    finally:
        handle.inner_test = bare
    return bare, drawn
