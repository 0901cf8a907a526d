"""Recognising a Gram matrix by its values, however it was spelled.

Each fingerprint survives other disguises:

- cross ratios G[i,k]·G[j,l] / (G[i,l]·G[j,k]): any diagonal, and any scaling of rows and columns
- the entries off the diagonal: any diagonal, any order, and taking a block
- the cosines G[i,j] / √(G[i,i]·G[j,j]): scaled columns, any order, and taking a block
- the spread of the eigenvalues: adding `lam`, and turning to another orthonormal basis
"""

import bisect
import itertools
import math
import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from numgrade.runtime.codec import offers

Ratios = tuple[tuple[int, int, int, int, float], ...]

_CORNER = 7  # Only the top left corner is read, so a Gram matrix with a column appended matches too.
_ENOUGH_RATIOS = 4  # Fewer could match by chance.
_ENOUGH_ENTRIES = 3
_LOOSE = 1e-4  # For ratios: enough for a matrix that was formed in float32.
_TIGHT = 1e-10  # For numbers that may stand anywhere in the matrix.
_SCALARS = {int, float, np.float64, type(None)}


@dataclass(frozen=True)
class Gram:
    name: str
    size: int
    ratios: tuple[Ratios, ...]  # For each way to write it.
    entries: tuple[float, ...]  # Magnitudes, sorted.
    cosines: tuple[float, ...]
    spread: float

    @property
    def turned_name(self) -> str:
        return f"Qᵀ({self.name})Q"


def grams_of(name: str, matrix: np.ndarray) -> tuple[Gram, Gram]:
    """The fingerprints of MᵀM, also with the columns centred, and of MMᵀ."""
    varied = matrix[:, np.ptp(matrix, axis=0) > 0]
    centred = varied - varied.mean(axis=0)
    columns, rows = matrix.T @ matrix, matrix[:50] @ matrix[:50].T
    return (
        _gram(f"{name}ᵀ{name}", [columns, columns[::-1, ::-1], centred.T @ centred], matrix),
        _gram(f"{name}{name}ᵀ", [rows], matrix),
    )


def _gram(name: str, forms: list[np.ndarray], data: np.ndarray) -> Gram:
    pairs = [pair for G in forms for pair in _pairs(G[:_CORNER, :_CORNER].tolist())]
    # Whole numbers can recur in their own Gram matrix, and must not give the data away as one.
    entries = {entry for entry, _ in pairs} - set(np.abs(data[:50, :50]).ravel().tolist())
    cosines = {cosine for _, cosine in pairs}
    ratios = tuple(filter(None, map(_ratios, forms)))
    return Gram(name, len(forms[0]), ratios, (*sorted(entries),), (*sorted(cosines),), _spread(forms[0]))


class Recogniser:
    def __init__(self, grams: tuple[Gram, ...]) -> None:
        self._grams = grams
        self._others: set[bytes] = set()  # The same matrices come by on every line.

    def name_of(self, value: Any) -> str:
        """Which Gram matrix `value` is, or ""."""
        if type(value) in _SCALARS or (type(value) is np.ndarray and value.ndim < 2):
            return ""
        try:
            if (matrix := _as_matrix(value)) is None:
                return ""
            corner = np.asarray(matrix[:_CORNER, :_CORNER], float)
            if (key := corner.tobytes()) in self._others:
                return ""
            name = self._match(matrix, corner.tolist())
        except Exception:
            return ""  # It only looked like a matrix of numbers.
        if not name:
            self._others.add(key)
        return name

    def _match(self, matrix: np.ndarray, corner: list[list[float]]) -> str:
        side = min(len(corner), len(corner[0]))
        triangles = corner, list(zip(*corner))
        for gram in self._grams:
            if any(_has_ratios(M, side, ratios) for ratios in gram.ratios for M in triangles):
                return gram.name
        if not _is_symmetric(corner, side):
            return self._match_triangle(triangles, side)
        if not (pairs := _pairs([row[:side] for row in corner[:side]])):
            return ""  # A diagonal one holds squared singular values, and costs no digits.
        entries, cosines = zip(*pairs)
        for gram in self._grams:
            # One entry is the whole of a 2×2, but too small a block of anything larger.
            enough = 1 if side == gram.size == 2 else _ENOUGH_ENTRIES
            if max(_shared(entries, gram.entries), _shared(cosines, gram.cosines)) >= enough:
                return gram.name
        for gram in self._grams:
            if matrix.shape == (gram.size, gram.size) and math.isclose(
                _spread(matrix), gram.spread, rel_tol=_TIGHT
            ):
                return gram.turned_name
        return ""

    def _match_triangle(self, triangles: Iterable[Any], side: int) -> str:
        """BLAS fills only one triangle, and a 3×3 or 4×4 has too few ratios."""
        for M in triangles if side in (3, 4) else ():
            entries = [abs(M[i][j]) for i, j in itertools.combinations(range(side), 2)]
            for gram in self._grams:
                if gram.size == side and _shared(entries, gram.entries) == len(entries):
                    return gram.name
        return ""


def _as_matrix(value: Any) -> np.ndarray | None:
    if type(value) is np.ndarray and value.ndim == 2:
        return value if min(value.shape) >= 2 else None
    if isinstance(value, list | tuple):
        rows = value[:_CORNER]
        if len(rows) < 2 or not isinstance(rows[0], list | tuple | np.ndarray) or len(rows[0]) < 2:
            return None
        return np.array([row[:_CORNER] for row in rows]) if isinstance(rows[0][1], numbers.Real) else None
    if offers(value, "columns"):  # A DataFrame.
        value = value.to_numpy()
    elif offers(value, "toarray"):  # A sparse matrix.
        value = value.toarray()
    if isinstance(value, np.ndarray) and value.ndim in (2, 3) and min(value.shape[-2:]) >= 2:
        return np.asarray(value if value.ndim == 2 else value[0])
    return None


def _ratios(G: np.ndarray) -> Ratios:
    lengths = np.sqrt(np.diag(G))
    solid = (np.abs(G) > 0.01 * np.outer(lengths, lengths))[:_CORNER, :_CORNER].tolist()
    g = G[:_CORNER, :_CORNER].tolist()
    ratios = [
        (i, j, k, m, g[i][k] * g[j][m] / (g[i][m] * g[j][k]))
        for i, j, k, m in itertools.combinations(range(len(g)), 4)
        # Where columns i and j are orthogonal, a QR's own R has the same ratio.
        if solid[i][j] and solid[i][k] and solid[j][m] and solid[i][m] and solid[j][k]
    ]
    # Every outer product, a Householder reflector among them, has ratios of 1.
    telling = [ratio for ratio in ratios if abs(ratio[-1] - 1) > 0.01]
    return tuple(telling[:: len(telling) // _ENOUGH_RATIOS]) if len(telling) >= _ENOUGH_RATIOS else ()


def _has_ratios(M: Any, side: int, ratios: Ratios) -> bool:
    for i, j, k, m, ratio in ratios:
        if m >= side or not (product := M[i][k] * M[j][m]):
            return False
        miss = abs(1 - ratio * M[i][m] * M[j][k] / product)
        # Under a huge penalty a QR's own R is nearly diagonal, and then nearly a multiple of the Gram
        # matrix elsewhere: as nearly as it is diagonal. A real one matches far better than that.
        if not (miss < _LOOSE and miss**2 * abs(M[i][i] * M[k][k]) < 1e-6 * M[i][k] ** 2):
            return False
    return True


def _is_symmetric(M: list[list[float]], side: int) -> bool:
    return all(
        abs(M[i][j] - M[j][i]) <= 1e-12 * math.sqrt(abs(M[i][i] * M[j][j]))
        for i, j in itertools.combinations(range(side), 2)
    )


def _pairs(G: list[list[float]]) -> list[tuple[float, float]]:
    """The entry and the cosine of each two columns that are neither orthogonal nor parallel, as magnitudes."""
    pairs = [
        (abs(G[i][j]), abs(G[i][j]) / math.sqrt(G[i][i] * G[j][j]))
        for i, j in itertools.combinations(range(len(G)), 2)
        if G[i][i] > 0 and G[j][j] > 0
    ]
    return [(entry, cosine) for entry, cosine in pairs if 1e-4 < cosine < 1 - 1e-4]


def _shared(values: Iterable[float], known: tuple[float, ...]) -> int:
    """How many of the sorted numbers `known` occur among `values`."""
    places = ((bisect.bisect(known, value * (1 - _TIGHT)), value) for value in values)
    return len({at for at, value in places if at < len(known) and known[at] <= value * (1 + _TIGHT)})


def _spread(G: np.ndarray) -> float:
    return float(np.linalg.norm(G - np.trace(G) / len(G) * np.eye(len(G))))
