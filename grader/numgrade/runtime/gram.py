"""Recognising a Gram matrix by its values, however it was spelled.

Adding `lam` changes only the diagonal, and scaling rows and columns leaves every cross ratio
G[i,k]·G[j,l] / (G[i,l]·G[j,k]) as it is. So those ratios, in either triangle, are its fingerprint.
"""

import itertools
import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np

SMALLEST = 3
_ENOUGH_RATIOS = 4  # Fewer could match by chance. A matrix below 5×5 is known only unscaled, by its entries.
_CORNER = 7  # Only the top left corner is read, so a Gram matrix with a column appended matches too.
_SCALARS = {int, float, np.float64, type(None)}
_TOLERANCE = 1e-4  # Loose enough for one formed in float32.


@dataclass(frozen=True)
class Gram:
    name: str
    size: int
    ratios: tuple[tuple[int, int, int, int, float], ...]
    entries: tuple[float, ...]  # The first three above the diagonal.
    off_diagonal: float  # The sum of magnitudes, which survives the reordering of a pivoted QR.


def grams_of(name: str, matrix: np.ndarray) -> list[Gram]:
    """The fingerprints of MᵀM and MMᵀ, and of MᵀM with the columns reversed."""
    columns, rows = matrix.T @ matrix, matrix[:50] @ matrix[:50].T
    named = [(f"{name}ᵀ{name}", columns), (f"{name}ᵀ{name}", columns[::-1, ::-1]), (f"{name}{name}ᵀ", rows)]
    grams = [
        Gram(label, len(G), _ratios(G), _entries(G), _off_diagonal(G))
        for label, G in named
        if len(G) >= SMALLEST
    ]
    return [gram for gram in grams if gram.ratios or (gram.size < 5 and gram.entries)]


def recognise(value: Any, grams: tuple[Gram, ...]) -> Gram | None:
    if type(value) in _SCALARS:  # Most variables, on every line that is traced.
        return None
    try:
        if (corner := _corner(value)) is None:
            return None
        symmetric = corner[0][1] == corner[1][0] != 0
        for gram in grams:
            if min(len(corner), len(corner[0])) < min(gram.size, _CORNER):
                continue
            if _matches(corner, gram, lower=False) or _matches(corner, gram, lower=True):
                return gram
            if symmetric and np.shape(value) == (gram.size, gram.size) and _same_entries(value, gram):
                return gram
    except Exception:
        pass  # It only looked like a matrix of numbers.
    return None


def _ratios(G: np.ndarray) -> tuple[tuple[int, int, int, int, float], ...]:
    lengths = np.sqrt(np.diag(G))
    solid = (np.abs(G) > 0.01 * np.outer(lengths, lengths))[:_CORNER, :_CORNER].tolist()
    g = G[:_CORNER, :_CORNER].tolist()
    ratios = [
        (i, j, k, m, g[i][k] * g[j][m] / (g[i][m] * g[j][k]))
        for i, j, k, m in itertools.combinations(range(len(g)), 4)
        if solid[i][k] and solid[j][m] and solid[i][m] and solid[j][k]
    ]
    # Every outer product, a Householder reflector among them, has ratios of 1.
    telling = tuple(ratio for ratio in ratios if abs(ratio[-1] - 1) > 0.01)
    return telling if len(telling) >= _ENOUGH_RATIOS else ()


def _entries(G: np.ndarray) -> tuple[float, ...]:
    entries = float(G[0, 1]), float(G[0, 2]), float(G[1, 2])
    return entries if min(map(abs, entries)) > 1e-6 * G[:3, :3].max() else ()


def _corner(value: Any) -> list | None:
    if isinstance(value, list | tuple):
        is_matrix = len(value) >= SMALLEST and isinstance(value[0], list | tuple | np.ndarray)
        if is_matrix and len(value[0]) >= SMALLEST and isinstance(value[0][1], numbers.Real):
            return list(value[:_CORNER])
        return None
    if hasattr(type(value), "columns"):  # A DataFrame.
        value = value.to_numpy()
    elif hasattr(type(value), "toarray"):  # A sparse matrix.
        value = value.toarray()
    if isinstance(value, np.ndarray) and value.ndim in (2, 3) and min(value.shape[-2:]) >= SMALLEST:
        return (value if value.ndim == 2 else value[0])[:_CORNER, :_CORNER].tolist()
    return None


def _matches(M: list, gram: Gram, lower: bool) -> bool:
    if not gram.ratios:
        found = (M[1][0], M[2][0], M[2][1]) if lower else (M[0][1], M[0][2], M[1][2])
        return all(abs(value - entry) < 1e-9 * abs(entry) for value, entry in zip(found, gram.entries))
    for i, j, k, m, ratio in gram.ratios:
        first, second, third, fourth = (
            (M[k][i], M[m][j], M[m][i], M[k][j]) if lower else (M[i][k], M[j][m], M[i][m], M[j][k])
        )
        miss = abs(1 - ratio * third * fourth / (first * second)) if first and second else 1
        # Under a huge penalty a QR's own R is nearly diagonal, and then nearly a multiple of the Gram
        # matrix elsewhere: as nearly as it is diagonal. A real one matches far better than that.
        if not (miss < _TOLERANCE and miss**2 * abs(M[i][i] * M[k][k]) < 1e-6 * first**2):
            return False
    return True


def _same_entries(value: Any, gram: Gram) -> bool:
    return abs(_off_diagonal(np.asarray(value, float)) - gram.off_diagonal) < 1e-11 * gram.off_diagonal


def _off_diagonal(G: np.ndarray) -> float:
    return float(np.abs(np.triu(G, 1)).sum())
