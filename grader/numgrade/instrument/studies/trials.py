"""One trial: change some rows of the table, run again, and see which predictions of a scored part have moved."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from numgrade.instrument.numbers import entries_moved
from numgrade.instrument.studies.loads import SHIFTS, LoadedColumn, Shift
from numgrade.instrument.studies.meetings import RunLog
from numgrade.instrument.studies.running import Alteration
from numgrade.instrument.studies.runs import Rerunner
from numgrade.instrument.studies.scores import ScoredPart

What = Literal["targets", "features", "scores"]  # What a trial changes of its rows.

# Ever gentler: whether numbers go far beyond their range, and whether categories change too.
_DOSES = {"targets": [(True, True), (False, True)], "features": [(True, True), (True, False), (False, False)]}


@dataclass(frozen=True, eq=False)
class Trial:
    part: ScoredPart
    alteration: Alteration
    run: RunLog
    what: What
    changed: np.ndarray  # Rows of the table.
    watched: np.ndarray  # A mask of the part's entries, like `moved`.
    moved: np.ndarray


class Trials:
    def __init__(
        self, rerunner: Rerunner, plain: RunLog, target: list[LoadedColumn], clock: list[LoadedColumn]
    ) -> None:
        """The `clock` columns hold the time, and are never changed."""
        self._rerunner, self._plain, self._target, self._clock = rerunner, plain, target, clock
        self._runs: dict[
            tuple, tuple[Alteration, RunLog]
        ] = {}  # Several models are often scored on the same rows.

    def of_rows(
        self,
        part: ScoredPart,
        what: What,
        changed: np.ndarray,
        watched: np.ndarray | None = None,
        shift: Shift = SHIFTS[0],
    ) -> Trial | None:
        """With the strongest change after which the same rows are scored, if there is one."""
        runs = self._changed_runs(what, changed, shift)
        return next(filter(None, (self.judged(part, *each, what, changed, watched) for each in runs)), None)

    def judged(
        self,
        part: ScoredPart,
        alteration: Alteration,
        run: RunLog,
        what: What,
        changed: np.ndarray,
        watched: np.ndarray | None,
    ) -> Trial | None:
        """None if the run broke, or scored other rows. By default all of the part is watched."""
        watched = np.ones(len(part.rows), bool) if watched is None else watched
        before, after = part.read(self._plain), part.read(run)
        if not before or not after or np.isnan(after[1][watched]).sum() > np.isnan(before[1][watched]).sum():
            return None
        if not _are_the_same_rows(before[0], after[0], np.isin(part.rows, changed) & (what == "targets")):
            return None
        moved = np.any([entries_moved(old, new) for old, new in zip(before[1].T, after[1].T)], axis=0)
        return Trial(part, alteration, run, what, changed, watched, moved & watched)

    def _changed_runs(
        self, what: What, changed: np.ndarray, shift: Shift
    ) -> Iterator[tuple[Alteration, RunLog]]:
        rows = np.isin(np.arange(self._rerunner.tables.total_rows), changed)
        for dose in _DOSES[what]:
            if (key := (what, rows.tobytes(), shift, dose)) not in self._runs:
                alteration = Alteration(partial(self._edit, what, rows, shift, *dose))
                self._runs[key] = alteration, self._rerunner.run(alteration)
            yield self._runs[key]

    def _edit(
        self, what: What, rows: np.ndarray, shift: Shift, far: bool, categories: bool, column: LoadedColumn
    ) -> np.ndarray | None:
        if (column in self._target) != (what == "targets") or column in self._clock:
            return None
        if what == "targets" and not (far and column.is_continuous):
            return column.with_rows(rows, column.opposite())
        is_fixed = (
            column.is_id or column.values.dtype.kind in "Mm" or not (categories or column.is_continuous)
        )
        return None if what == "features" and is_fixed else column.with_rows(rows, column.shifted(shift, far))


def _are_the_same_rows(before: np.ndarray, after: np.ndarray, changed: np.ndarray) -> bool:
    """From the truths: just the `changed` ones differ, although all may have been scaled anew."""
    differs = entries_moved(before, after)
    if not differs[~changed].any():
        return bool(differs.any() or not changed.any())
    order = np.argsort(before[~changed], kind="stable")
    return len(np.unique(before)) > 2 and np.array_equal(order, np.argsort(after[~changed], kind="stable"))
