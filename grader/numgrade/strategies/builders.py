"""Arrays from a random generator.

Draw a generator, and build the arrays from that: drawing every entry gives mostly rank-deficient
matrices. Well-conditioned data are rounded, so that a failing case is short to read.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

Folds = list[tuple[np.ndarray, np.ndarray]]


def generators() -> st.SearchStrategy[np.random.Generator]:
    """numpy random generators, for use inside `st.composite` or `.map`."""
    # Hypothesis begins with all its choices at 0, a case that would be the same under every seed.
    return st.integers(0, 2**32 - 1).filter(lambda seed: seed != 0).map(np.random.default_rng)


def drawn(**builders: Callable[[np.random.Generator], Any] | st.SearchStrategy) -> Callable:
    """Decorates a check: each of these arguments is what its builder makes of one random generator.

    The builder lists the kinds of case and the seed supplies only the numbers, so every seed tries every kind.
    A strategy in place of a builder is drawn from once.
    """
    draws = {name: generators().map(build) if callable(build) else build for name, build in builders.items()}
    return lambda check: settings(max_examples=1)(given(**draws)(check))


def with_singular_values(
    rng: np.random.Generator, m: int, n: int, values: Any
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A random m×n matrix with these singular values, and its left and right singular vectors as columns."""
    U, V = (np.linalg.qr(rng.standard_normal((size, len(values))))[0] for size in (m, n))
    return (U * values) @ V.T, U, V


def clear_of_zero(rng: np.random.Generator, size: int | tuple[int, ...]) -> np.ndarray:
    """Numbers of either sign, between 0.5 and 4 in size."""
    return rng.choice([-1, 1], size) * rng.uniform(0.5, 4, size).round(2)


def easy_system(rng: np.random.Generator, m: int, n: int) -> dict[str, Any]:
    """{"A", "b"}: an m×n matrix of full rank with a condition number near 4, and a b that it does not fit."""
    values = np.linspace(6, 1.5, min(m, n)) * rng.uniform(0.7, 1.4)
    return {"A": with_singular_values(rng, m, n, values)[0].round(2), "b": clear_of_zero(rng, m)}


def regression_data(rng: np.random.Generator, n: int, p: int) -> dict[str, np.ndarray]:
    """{"X", "y"}: columns with different means and scales, and a noisy linear target with a mean of its own."""
    signal = rng.standard_normal((n, p))
    X = signal * rng.uniform(0.5, 3, p) + rng.uniform(-3, 3, p)
    y = signal @ (rng.uniform(0.5, 2, p) * (-1) ** np.arange(p)) + rng.standard_normal(n) + 4
    return {"X": X.round(2), "y": y.round(2)}


def make_folds(
    rng: np.random.Generator, sizes: Sequence[int], shuffled: bool = True, unused: int = 0
) -> Folds:
    """Folds whose test parts have these sizes and cover each row once. Each training part omits `unused` rows."""
    owners = np.repeat(np.arange(len(sizes)), sizes)
    rows = np.argsort(rng.random(len(owners))) if shuffled else np.arange(len(owners))
    return [
        (
            np.delete(rows[owners != fold], rng.choice(len(rows) - size, unused, replace=False)),
            rows[owners == fold],
        )
        for fold, size in enumerate(sizes)
    ]
