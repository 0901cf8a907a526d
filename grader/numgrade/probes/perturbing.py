"""Changing some rows of an array, a list, a Series or a DataFrame, enough to move any statistic of them."""

from typing import Any

import numpy as np

# In standard deviations. A leak then moves a result plainly, while right code that subtracts
# held-out rows from totals still cancels to rounding noise.
_SHIFT = 10


class Perturbation:
    """Holds another value for every entry of `data`, and swaps in the rows that are asked for."""

    def __init__(self, data: Any) -> None:
        self._data = data
        rng = np.random.default_rng(0)
        if hasattr(data, "columns"):
            self._columns = [_other(data.iloc[:, j].to_numpy(), rng) for j in range(data.shape[1])]
        else:
            self._columns = [_other(np.asarray(data), rng)]

    def on(self, rows: np.ndarray) -> Any:
        if hasattr(self._data, "iloc"):
            changed = self._data.copy()
            for j, other in enumerate(self._columns):
                changed.iloc[(rows, j) if changed.ndim == 2 else rows] = other[rows]
            return changed
        changed = np.array(self._data)
        changed[rows] = self._columns[0][rows]
        return changed.tolist() if isinstance(self._data, list) else changed


def _other(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if values.dtype.kind != "f":
        # Labels and counts must stay valid, so each becomes the next one that occurs.
        distinct = list(dict.fromkeys(values.ravel().tolist()))
        following = dict(zip(distinct, distinct[1:] + distinct[:1]))
        return np.array([following.get(v, v) for v in values.ravel().tolist()], values.dtype).reshape(
            values.shape
        )
    missing = np.isnan(values)
    known = np.ma.masked_array(values, missing) if missing.any() else values
    centre, spread = np.ma.filled(known.mean(axis=0), 0), np.ma.filled(known.std(axis=0), 1)
    # Mostly one way within a column, which moves its mean and median; unevenly, which moves its ranking.
    steps = rng.choice([-1, 1], values.shape[1:]) * rng.uniform(0.3, 1.7, values.shape)
    other = np.where(missing, centre, values) + _SHIFT * np.where(spread > 0, spread, 1) * steps
    if missing.any():
        other[~missing & missing.any(axis=0) & (rng.random(values.shape) < 0.1)] = np.nan
    return other.astype(values.dtype)
