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
            alike = [rows for rows in in_rows if len(rows) == len(self.rows) == max(map(len, in_rows))]
            return not alike or bool((self.rows & ~np.any(alike, axis=0)).any())
        if operands:  # They are the changed rows alone, as in a loop over the rows.
            return self.after.size > size
        return not len(self.rows)

    def _is_copied_from(self, operands: Sequence["Change"]) -> bool:
        # By their bits, since NaN equals nothing.
        given = set().union(*(operand.after.view(np.int64).tolist() for operand in operands))
        return given.issuperset(self.after.view(np.int64).tolist())


def change_between(plain: np.ndarray, now: np.ndarray, changed_rows: int) -> Change | None:
    """None if they are the same. `changed_rows` is the number of rows that were changed in the input."""
    no_rows = np.zeros(0, bool)
    if plain.shape != now.shape:
        return Change(now.ravel(), None, no_rows)
    if plain.tobytes() == now.tobytes():
        return None
    with np.errstate(all="ignore"):  # numpy's isclose would take most of the search's time.
        same = (abs((plain - now) / now) <= _ROUNDING) | (plain == now) | (np.isnan(plain) & np.isnan(now))
    if not len(after := now[differs := np.asarray(~same)]):
        return None
    for length, along in zip(differs.shape, differs.nonzero() if differs.ndim else ()):
        mask = np.bincount(along, minlength=length).astype(bool)
        if (count := np.count_nonzero(mask)) <= changed_rows and (
            count < length or length == changed_rows > 1
        ):
            return Change(after, now.shape, mask)
    return Change(after, now.shape, no_rows)
