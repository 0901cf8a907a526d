"""Linear systems: easy ones for their values, and hard ones for the method and stability probes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st

from numgrade.probes.stability import Problem
from numgrade.strategies.builders import generators, with_singular_values
from numgrade.strategies.families import MatrixShape


@st.composite
def systems(draw: st.DrawFn, shapes: Sequence[MatrixShape] = ("tall", "square", "wide")) -> dict[str, Any]:
    """{"A", "b"}: small, of full rank and well conditioned, at a scale of 0.01, 1 or 100."""
    short, extra, rng = draw(st.integers(2, 5)), draw(st.integers(1, 4)), draw(generators())
    sizes = {"tall": (short + extra, short), "square": (short, short), "wide": (short, short + extra)}
    m, n = sizes[draw(st.sampled_from(shapes))]
    A = with_singular_values(rng, m, n, np.linspace(6, 1.5, short))[0].round(1)
    scale = draw(st.sampled_from([1, 1, 0.01, 100]))
    return {"A": (A * scale).round(3), "b": rng.choice([-1, 1], m) * rng.uniform(0.5, 4, m).round(1)}


@st.composite
def any_rank_systems(draw: st.DrawFn) -> dict[str, Any]:
    """{"A", "b"} of any shape, where A may repeat a column and a row, and so lack full rank."""
    A, b = draw(systems()).values()
    if draw(st.booleans()):
        A, b = np.c_[A, A[:, 0]][[*range(len(b)), 0]], np.r_[b, 1.0]
    return {"A": A, "b": b}


@st.composite
def method_systems(draw: st.DrawFn) -> list[dict[str, Any]]:
    """{"A", "b", "lam"} for the method probes: each shape, easy and hard, since code branches on both.

    The first four are enough for code without branches.
    """
    rng = draw(generators())
    # Rows, columns, largest singular value, condition number, lam.
    usual = [(8, 6, 100, 5, 150.0), (6, 8, 10, 5, 2.0), (6, 6, 10, 5, 0.0), (8, 6, 1, 1e5, 0.0)]
    hard = [(8, 6, 1, 1e10, 1e-9), (6, 6, 10, 1e5, 2.0), (6, 8, 1, 1e5, 1e-9), (8, 6, 1, 1e10, 0.0)]
    easy = [(8, 6, 1, 5, 0.0), (8, 6, 1, 5, 1e4), (6, 8, 1, 5, 1e4), (8, 6, 10, np.inf, 0.5)]
    narrow = [
        (9, 3, 10, 5, 0.3),
        (9, 3, 10, 5, 0.0),
        (7, 2, 10, 5, 0.3),
        (2, 7, 10, 5, 0.3),
        (2, 2, 10, 5, 0.0),
    ]
    long = [(130, 6, 10, 5, 2.0), (130, 4, 10, 5, 0.0), (6, 20, 1, 5, 0.01), (3, 40, 10, 5, 2.0)]
    large = [(24, 12, 10, 5, 2.0), (21, 21, 10, 5, 0.0)]
    cases = []
    for m, n, scale, kappa, lam in usual + hard + easy + narrow + long + large:
        # Only the last value is small: near rank 1, a Gram matrix looks like any outer product.
        values = np.r_[np.geomspace(1, 0.3, min(m, n) - 1), 1 / kappa]
        A = with_singular_values(rng, m, n, scale * values)[0]
        cases.append({"A": A, "b": A @ rng.standard_normal(n), "lam": lam})
    return cases


@st.composite
def ridge_sweeps(draw: st.DrawFn) -> list[Problem]:
    """Ridge problems {"A", "b", "lam"} of each shape, from κ = 200 to 1e13. The answer is chosen first.

    The first eleven are enough for code without branches.
    """
    rng = draw(generators())
    # Almost triangular already: a reflection with the wrong sign cancels here, and nowhere else.
    A = np.eye(8, 5) * np.geomspace(1, 1 / 300, 5) + 1e-7 * rng.standard_normal((8, 5))
    x = rng.uniform(0.5, 1.5, 5)
    problems = [Problem({"A": A, "b": A @ x, "lam": 0.0}, x, 300)]
    # Diagonal, so that it is easy for any method which does not cut off a weak direction.
    s, lam = np.geomspace(1, 1e-13, 5), 1e-28
    problems.append(
        Problem({"A": np.eye(8, 5) * s, "b": np.r_[(s + lam / s) * x, 0, 0, 0], "lam": lam}, x, 1e13)
    )
    # Rows, columns, the spread of the singular values, and whether there is a penalty.
    usual = [(12, 5, 3e2, True), (5, 8, 3e2, True), (6, 6, 1e4, True), (12, 5, 1e6, True), (5, 8, 1e6, True)]
    usual += [(6, 6, 1e8, False), (12, 5, 1e10, False), (12, 5, 1e10, True), (5, 8, 1e10, True)]
    sizes = [(6, 6), (9, 2), (2, 2), (2, 9), (3, 40), (130, 4), (24, 12)]
    rare = [(m, n, 1e8, True) for m, n in sizes] + [(m, n, 1e8, False) for m, n in sizes if m > n]
    rare += [(12, 5, 1e4, False), (5, 8, 1e4, True)]
    for m, n, spread, penalised in usual + rare:
        s, lam = np.geomspace(1, 1 / spread, min(m, n)), penalised / spread**2
        A, U, V = with_singular_values(rng, m, n, s)
        weights = rng.choice([-1, 1], len(s)) * rng.uniform(0.5, 1.5, len(s))
        b = A @ V @ weights + U @ (lam * weights / s)
        kappa = np.linalg.cond(np.r_[A, np.sqrt(lam) * np.eye(n)])
        problems.append(Problem({"A": A, "b": b, "lam": lam}, V @ weights, float(kappa)))
    return problems
