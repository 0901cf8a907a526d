"""The trials of a leak probe: which rows to change together, and how, so that any statistic of them moves."""

from collections.abc import Iterator
from typing import Any

import numpy as np

# In standard deviations. A leak then moves a result plainly, while right code that subtracts
# held-out rows from totals still cancels to rounding noise.
_SHIFT = 10
# One way moves a column's largest value, and only the other way its least.
DIRECTIONS = (1, -1)
# Up to this many, each trial changes all the rows that it may, as it takes to move a median.
_FEW_TRIALS = 100

Trial = tuple[np.ndarray, np.ndarray]  # Rows to change together, and a mask of the outputs that must stay.


def trials(allowed: np.ndarray, outputs: np.ndarray) -> list[Trial]:
    """For each output and each row that it must not depend on, some trial changes the one and tests the other."""
    own = np.zeros_like(allowed)
    whole = list(_trials(allowed, own))
    if len(whole) <= _FEW_TRIALS or outputs.max() >= allowed.shape[1]:
        return whole
    own[np.arange(len(allowed)), outputs] = True
    return min(whole, list(_trials(allowed, own & allowed)), key=len)


def _trials(allowed: np.ndarray, own: np.ndarray) -> Iterator[Trial]:
    """Outputs that may depend on the same rows, apart from their `own`, are tested together."""
    groups: dict[bytes, list[int]] = {}
    for output, rows in enumerate(allowed & ~own):
        groups.setdefault(rows.tobytes(), []).append(output)
    for group in groups.values():
        # Any two differ in some binary digit, so each is tested while the other's own row changes.
        digits = range((len(group) - 1).bit_length()) if own[group].any() else ()
        halves = [[o for i, o in enumerate(group) if i >> d & 1 == bit] for d in digits for bit in (0, 1)]
        for tested in halves or [group]:
            if len(rows := np.flatnonzero(~allowed[tested].any(axis=0))):
                yield rows, np.bincount(tested, minlength=len(allowed)) > 0


class Perturbation:
    """Holds another value for every entry of `data`, and swaps in the rows that are asked for."""

    def __init__(self, data: Any, direction: int = 1) -> None:
        self._data = data
        is_table, rng = hasattr(data, "columns"), np.random.default_rng(0)
        columns = [column.to_numpy() for _, column in data.items()] if is_table else [np.asarray(data)]
        self._columns = [_other(column, direction, rng) for column in columns]

    def on(self, rows: np.ndarray) -> Any:
        if hasattr(self._data, "iloc"):
            changed = self._data.copy()
            for j, other in enumerate(self._columns):
                changed.iloc[(rows, j) if changed.ndim == 2 else rows] = other[rows]
            return changed
        changed = np.array(self._data)
        changed[rows] = self._columns[0][rows]
        return changed.tolist() if isinstance(self._data, list) else changed


def _other(values: np.ndarray, direction: int, rng: np.random.Generator) -> np.ndarray:
    if values.dtype.kind != "f":
        # Labels and counts must stay valid, so each becomes the next one that occurs.
        distinct = list(dict.fromkeys(values.ravel().tolist()))[::direction]
        following = dict(zip(distinct, distinct[1:] + distinct[:1]))
        return np.array([following.get(v, v) for v in values.ravel().tolist()], values.dtype).reshape(
            values.shape
        )
    # Gaps are filled and none is made, since a new one could leave some training part without a value.
    missing = np.isnan(values)
    known = np.ma.masked_array(values, missing) if missing.any() else values
    centre, spread = np.ma.filled(known.mean(axis=0), 0), np.ma.filled(known.std(axis=0), 1)
    # One way within a column, which moves its mean and median; unevenly, which moves its ranking.
    steps = direction * rng.choice([-1, 1], values.shape[1:]) * rng.uniform(0.3, 1.7, values.shape)
    other = np.where(missing, centre, values) + _SHIFT * np.where(spread > 0, spread, 1) * steps
    return other.astype(values.dtype)
