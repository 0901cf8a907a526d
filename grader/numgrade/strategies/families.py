"""Families of hard cases, one for each kind of mistake that random data let through.

Each lists its members in a fixed order, the most telling first, and none depends on a lucky draw.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from numgrade.strategies.builders import clear_of_zero, with_singular_values

MatrixShape = Literal["tall", "square", "wide"]

_USUAL = [(5, 3), (3, 3), (2, 4), (1, 1), (4, 1), (1, 3)]
_SMALL = [(2, 2), (5, 2), (6, 5), (4, 5), (8, 8), (12, 3), (3, 12)]
# No larger, or a right solution in pure Python would run out of time.
_LARGE = [(40, 2), (2, 40), (24, 12), (12, 24), (21, 21), (130, 4)]


def shapes(*kinds: MatrixShape) -> list[tuple[int, int]]:
    """Rows and columns, for branches that no usual case takes: single ones, pairs, very tall and very wide."""

    def kind_of(m: int, n: int) -> MatrixShape:
        return "tall" if m > n else "wide" if m < n else "square"

    return [shape for shape in _USUAL + _SMALL + _LARGE if not kinds or kind_of(*shape) in kinds]


def coincidences(matrix: np.ndarray, full_rank: bool = False) -> list[np.ndarray]:
    """Copies of a tall matrix with what random data never have: zeros, constant columns and repeats.

    The last two lack full rank, and `full_rank` leaves them out. Give it 3 columns and 6 rows, or more.
    """
    ones, zeros, no_column, twice = (matrix.copy() for _ in range(4))
    ones[:, 0], ones[-1] = 1, [1, *matrix[-2, 1:]]  # An intercept's column, and a row twice.
    zeros[0], zeros[1, :2] = 0, 0  # No pivot where elimination looks first.
    whole = np.round(20 * matrix / np.abs(matrix).max())
    whole[-1], whole[:, -1] = -whole[:-1].sum(axis=0), -2  # Columns that sum to 0, and a constant one.
    no_column[:, 1] = 0
    twice[:, 1] = twice[:, 0]
    return [ones, zeros, whole] + ([] if full_rank else [no_column, twice])


def special_matrices(rng: np.random.Generator) -> list[np.ndarray]:
    """Well-conditioned square matrices that invite a shortcut.

    Symmetric but indefinite, diagonal and unsorted, triangular, with zeros on the diagonal, and orthogonal.
    """
    values = np.array([2, -6, 1, 3.5]) * rng.uniform(0.9, 1.1, 4).round(2)
    Q = with_singular_values(rng, 4, 4, values)[1]
    symmetric = np.triu((Q * values) @ Q.T).round(2)
    triangular = np.diag(values) + np.triu(clear_of_zero(rng, (4, 4)) / 2, 1)
    return [
        symmetric + np.triu(symmetric, 1).T,
        np.diag(values),
        triangular,
        triangular.T.copy(),
        np.roll(np.diag(values), 1, axis=0),
        Q,
    ]


def rescaled(case: Mapping[str, Any], **powers: int) -> list[dict[str, Any]]:
    """The case in units of 10⁻¹⁵ and of 10¹⁵, where any absolute threshold shows.

    Each named argument is multiplied by that power of the unit, as in `rescaled(case, A=1, b=1, lam=2)`.
    """
    return [
        {**case, **{name: case[name] * unit**power for name, power in powers.items()}}
        for unit in (1e-15, 1e15)
    ]


def near_twins(case: Mapping[str, Any], *names: str) -> list[dict[str, Any]]:
    """Calls to make in a row, for state that is kept between them: the case, its twins, and the case again.

    Each twin alters one more of the named arguments. A number grows by 1%. An array has two entries swapped,
    so that it keeps its shape, sum and norm, and from 4 entries on its first and last.
    """
    calls = [dict(case)]
    for name in names:
        calls.append({**calls[-1], name: _twin(case[name])})
    return [*calls, dict(case)]


def _twin(value: Any) -> Any:
    if not np.ndim(value):
        return value * 1.01
    twin = np.array(value, order="C")
    inner = twin.ravel()[1:-1] if twin.size > 3 else twin.ravel()
    low, high = np.nanargmin(inner), np.nanargmax(inner)
    inner[low], inner[high] = inner[high], inner[low]
    return twin


def awkward_lists(values: Sequence[float] | np.ndarray) -> list[np.ndarray]:
    """Lists made of three distinct values: unsorted, one entry, repeats; then sorted, a pair, and a long one."""
    low, middle, high = np.sort(values)
    unsorted = [middle, high, low]  # Sorting this twice over does not restore it.
    usual = [unsorted, [middle], [high, low, high, middle, middle]]
    rare = [[low, middle, high], [high, middle, low], [low, low], [high, low], unsorted * 8]
    return [np.array(entries) for entries in usual + rare]


def hard_to_stop(rng: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """Tall matrices, each with coefficients to plant, on which a careless rule ends an iteration too soon.

    From zero, 100 sweeps of coordinate descent come within 10⁻⁵ on each. The seed turns the rows, which
    leaves the course of such an iteration as it is.
    """
    # The columns' inner products, and the coefficients.
    designs: list[tuple[list[list[float]], list[float]]] = [
        # None ever rises, and the last never moves; none ever falls, and the first never moves.
        ([[1, -0.7, 0], [-0.7, 1, 0], [0, 0, 1]], [-2, -1.5, 0]),
        ([[1, 0, 0], [0, 1, -0.7], [0, -0.7, 1]], [0, 2, 1.5]),
        # Their changes cancel.
        ([[2, 1], [1, 1]], [1, 2]),
        # The first looks useless until the second has moved; it looks best, and is useless; it is faint.
        ([[1, 0.7], [0.7, 1]], [-1.35, 2]),
        ([[1, 0.62, 0.62], [0.62, 1, 0], [0.62, 0, 1]], [0, 1.5, 1.5]),
        ([[1, 0.7], [0.7, 1]], [0.03, 2]),
        # Slow, and under a penalty the last joins late.
        ([[1, 0.925, -0.04], [0.925, 1, 0.04], [-0.04, 0.04, 1]], [1, 2, -0.005]),
        # Moving all at once overshoots.
        ([[1, 0.65, 0.65], [0.65, 1, 0.65], [0.65, 0.65, 1]], [1, 2, 1.5]),
        # So large that a relative tolerance is too loose.
        ([[1, 0.7], [0.7, 1]], [60, -50]),
    ]
    problems = []
    for products, coefficients in designs:
        rows = np.linalg.qr(rng.standard_normal((6, len(products))))[0]
        size = round(rng.uniform(0.98, 1.02), 3)
        problems.append((3 * rows @ np.linalg.cholesky(products).T, size * np.array(coefficients)))
    return problems


def polynomial_bases(t: np.ndarray, degree: int) -> list[np.ndarray]:
    """For `assert_no_gram(..., of=)`: the matrices whose Gram matrix a polynomial fit at `t` might form.

    They hold falling powers, of `t` and of `t` shifted, and Chebyshev's and Legendre's polynomials.
    """
    middle, reach = (t.max() + t.min()) / 2, np.ptp(t) / 2
    powers = [np.vander(t - shift, degree + 1) for shift in (0, t.mean(), middle, t.min())]
    kinds = np.polynomial.chebyshev.chebvander, np.polynomial.legendre.legvander
    return powers + [kind(u, degree) for kind in kinds for u in (t, (t - middle) / reach)]
