"""How a value differs between two runs, and whether that difference has spread beyond the changed rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_ROUNDING = 1e-10


@dataclass(frozen=True)
class Change:
    """The entries of a value that differ from the plain run's."""

    after: np.ndarray
    shape: tuple[int, ...] | None  # None if the shape itself differs.
    rows: np.ndarray  # If no more rows differ than were changed, a mask of them; else empty.

    def has_spread(self, operands: Sequence["Change"]) -> bool:
        """Whether the operation that made it, from these operands, took the changed rows out of their place."""
        size = sum(operand.after.size for operand in operands)
        if self.shape is not None and self.after.size <= size and self._is_copied_from(operands):
            return False
        if in_rows := [operand.rows for operand in operands if len(operand.rows)]:
            alike = [rows for rows in in_rows if len(rows) == len(self.rows)]
            return not alike or bool((self.rows & ~np.any(alike, axis=0)).any())
        if operands:  # They are the changed rows alone, as in a loop over the rows.
            return self.after.size > size
        return not len(self.rows)

    def _is_copied_from(self, operands: Sequence["Change"]) -> bool:
        # By their bits, since NaN equals nothing.
        given = np.concatenate([operand.after for operand in operands])
        return bool(np.isin(self.after.view(np.int64), given.view(np.int64)).all())


def change_between(plain: np.ndarray, now: np.ndarray, changed_rows: int) -> Change | None:
    """None if they are the same. `changed_rows` is the number of rows that were changed in the input."""
    no_rows = np.zeros(0, bool)
    if plain.shape != now.shape:
        return Change(now.ravel(), None, no_rows)
    if plain.tobytes() == now.tobytes():
        return None
    differs = np.asarray(~np.isclose(plain, now, rtol=_ROUNDING, atol=0, equal_nan=True))
    if not differs.any():
        return None
    axes = set(range(differs.ndim))
    masks = (np.asarray(differs.any(axis=tuple(axes - {axis}))) for axis in sorted(axes))
    confined = (
        mask
        for mask in masks
        if mask.sum() <= changed_rows and (not mask.all() or len(mask) == changed_rows > 1)
    )
    return Change(now[differs], now.shape, next(confined, no_rows))
