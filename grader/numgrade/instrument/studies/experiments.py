"""The experiments that show a leak in the predictions for one part of a table.

The rule: a scored row's prediction does not depend on its own target, on the rows that are scored with it,
or on later rows. docs/inside-the-probes.md has the method.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from numgrade.instrument.studies.loads import SHIFTS, LoadedColumn
from numgrade.instrument.studies.meetings import RunLog, Spot
from numgrade.instrument.studies.rigging import BAD, PERFECT, TERRIBLE, rig
from numgrade.instrument.studies.running import Alteration
from numgrade.instrument.studies.runs import Rerunner, Undecided
from numgrade.instrument.studies.scores import MOST_CLASSES, ScoredPart, Scoring
from numgrade.instrument.studies.trials import Trial, Trials, What

LeakKind = Literal["preprocessing", "selection", "overlap", "future"]

_OWN_TRIALS = 3
_CUTS_AT_GAPS = 2


@dataclass(frozen=True)
class Leakage:
    kind: LeakKind
    score: Scoring  # For a selection, the one that chooses.
    trial: Trial | None = None  # None where the reported score is itself the best of several.


@dataclass(frozen=True)
class Timeline:
    """Each row's time, and the columns that hold it. Unless it `is_declared`, it can only clear a study."""

    times: np.ndarray
    clock: list[LoadedColumn]
    is_declared: bool


class Experiments:
    def __init__(
        self,
        rerunner: Rerunner,
        plain: RunLog,
        scores: dict[Spot, Scoring],
        target: list[LoadedColumn],
        timeline: Timeline,
    ) -> None:
        self.rerunner, self.plain, self._scores = rerunner, plain, scores
        self._times, self._is_series = timeline.times, timeline.is_declared
        self._trials = Trials(rerunner, plain, target, timeline.clock)
        self.reached_a_fit = False  # Whether held-out rows did, and moved no prediction.

    def is_large(self, part: ScoredPart) -> bool:
        """Whether it has about half of the rows that are fitted or scored, or more. That is no test part."""
        in_use = self.rerunner.tables.rows_beside(part.rows)
        if any(spot.kind in ("fit", "search") for spot in self._scores):
            in_use = np.intersect1d(
                in_use, np.concatenate([score.all_rows for score in self._scores.values()])
            )
        return len(np.unique(part.rows)) >= 0.48 * len(in_use)

    def leak_in(
        self, part: ScoredPart, reported: Sequence[Scoring], is_one_fold: bool = False
    ) -> Leakage | None:
        """Raises Undecided where the part cannot be experimented on."""
        if self._is_series:
            return self._choice(part, reported) or self._later_rows(part)
        screen = self._trials.of_rows(part, "targets", part.rows)
        if screen and not screen.moved.any():
            return self._choice(part, reported) or self._at_a_cut(part, "features")
        if screen and self.is_training_error(part):
            return Leakage("overlap", part.score, screen)
        # Its rows may rightly train each other's models, as the folds of a cross-validation do.
        table = self.rerunner.tables.rows_beside(part.rows)
        others = (
            None if is_one_fold else self._trials.of_rows(part, "targets", np.setdiff1d(table, part.rows))
        )
        has_training_part = is_one_fold or bool(others and others.moved.any())
        is_small = 2 * len(np.unique(part.rows)) <= len(table) or part.meeting.is_its_output
        if has_training_part and (leak := self._choice(part, reported)):
            return leak
        if has_training_part and is_small:
            leak = self._own_target(part, screen) or self._at_a_cut(part, "targets")
            return leak or self._at_a_cut(part, "features")
        if part.score.spot.kind == "weak":
            raise Undecided("score")
        if not self._later_half(part, "targets"):  # Each row is predicted from earlier ones, if from any.
            return self._own_target(part, screen) or self._at_a_cut(part, "features")
        fold = self._one_fold(part)
        leak = (fold and self.leak_in(fold, reported, is_one_fold=True)) or self._own_target(part, screen)
        if not (leak or fold):
            raise Undecided("folds")
        return leak

    def training_rows(self, part: ScoredPart) -> np.ndarray | None:
        """Those of the model that predicted last, if it is one of scikit-learn's."""
        spot, number = part.meeting.model.fit or (None, 0)
        fit = self._scores.get(spot) if spot else None
        return fit.rows[number] if fit and number < len(fit.rows) else None

    def is_training_error(self, part: ScoredPart) -> bool:
        """Whether it scores just what a model predicted for rows that it was fitted to."""
        return part.meeting.is_its_output and self._is_trained_on(part)

    def _is_trained_on(self, part: ScoredPart) -> bool:
        training = self.training_rows(part)
        its = [number for number in part.numbers if part.score.meetings[number].model == part.meeting.model]
        return training is not None and bool(
            np.isin(part.rows[np.isin(part.number_of_entry, its)], training).any()
        )

    def _one_fold(self, part: ScoredPart) -> ScoredPart | None:
        """The last fold among pooled predictions, if it can be told."""
        is_last = np.isin(np.arange(len(part.rows)), _last_of_each(part.rows))
        if (training := self.training_rows(part)) is not None:
            is_in = is_last & ~np.isin(part.rows, training)
        elif len(part.score.truths) > MOST_CLASSES:  # One row's target moves all but its own fold.
            trial = self._trials.of_rows(part, "targets", part.rows[-1:])
            is_in = is_last & ~trial.moved if trial else np.zeros_like(is_last)
        else:
            is_in = np.isin(part.entries, self.plain.filled)
        fold = replace(part, entries=part.entries[is_in])
        if not is_in.any() or (training is None and self._moves(fold, "targets", fold.rows)):
            return None
        return fold

    def _choice(self, part: ScoredPart, reported: Sequence[Scoring]) -> Leakage | None:
        """Let other candidates win on the part's later rows, and watch its earlier ones."""
        watched = self._times[part.rows] <= self._cuts(part)[0]
        rows = part.rows[~watched]
        choosers = [
            score
            for score in self._scores.values()
            if score not in reported and score.spot.kind in ("metric", "operator", "search")
            if max(map(len, score.rows)) > 1 and np.isin(rows, score.all_rows).any()
        ]

        def trial(turn: int, losers: float) -> Trial | None:
            def wrong(score: Scoring, number: int) -> float:
                place, count = score.rank.get(number, (0, 1))
                wins = place == turn * (count - 1) if count > 1 else choosers.index(score) % 2 == turn
                return PERFECT if wins else losers

            alteration = Alteration(rig=rig(choosers, wrong, rows))
            return self._trials.judged(
                part, alteration, self.rerunner.run(alteration), "scores", rows, watched
            )

        for first, turn in ((trial(turn, TERRIBLE), turn) for turn in (0, 1) if choosers):
            if not first:
                continue
            is_still = not any(self.plain.has_changed(first.run, score.spot) for score in reported)
            if first.moved.any() or (is_still and not self.plain.has_report_of(first.run)):
                # A choice does not care how badly the losers lose. A model that learns from these rows does.
                second = trial(turn, BAD)
                if (
                    second
                    and first.run.has_report_of(second.run)
                    and not first.run.has_changed(second.run, part.score.spot)
                ):
                    return Leakage("selection", max(choosers, key=_candidates), first)
        return None

    def _own_target(self, part: ScoredPart, screen: Trial | None) -> Leakage | None:
        likely = part.rows[screen.moved] if screen else part.rows
        for row in likely[:: math.ceil(len(likely) / _OWN_TRIALS)]:
            if trial := self._moves(part, "targets", np.array([row]), part.rows == row):
                return self._leak_of(trial)
        return None

    def _at_a_cut(self, part: ScoredPart, what: What) -> Leakage | None:
        if what == "features" and len(np.unique(part.rows)) == 1:  # No other row is there to watch.
            alone = self._trials.of_rows(part, what, part.rows)
            if alone and part.meeting.model.fit in alone.run.refitted:
                raise Undecided("alone")
        trial = self._later_half(part, what)
        return self._leak_of(trial) if trial else None

    def _later_half(self, part: ScoredPart, what: What) -> Trial | None:
        """Change the later half of the part and watch the earlier, which is fair to a series that nobody declared."""
        times, cut = self._times[part.rows], self._cuts(part)[0]
        changed = part.rows[times >= cut if what == "targets" else times > cut]
        return self._moves(part, what, changed, times <= cut, must_run=True) if len(changed) else None

    def _later_rows(self, part: ScoredPart) -> Leakage | None:
        for number, cut in enumerate(self._cuts(part)):
            watched = self._times[part.rows] <= cut
            changes: dict[What, np.ndarray] = {"targets": self._times >= cut, "features": self._times > cut}
            for what, changed in changes.items():
                if trial := self._moves(part, what, np.flatnonzero(changed), watched, must_run=not number):
                    return Leakage("future", part.score, trial)
        return None

    def _cuts(self, part: ScoredPart) -> list[float]:
        """Times of scored rows: the middle one, the first, and some at a gap, which later rows may have filled."""
        times = np.unique(self._times[part.rows])
        gaps = np.zeros(len(self._times), bool)
        for column in self.rerunner.tables.columns:
            gaps[column.rows] |= np.isnan(column.codes)
        at_gaps = [
            self._times[part.rows[each[part.rows]]][:_CUTS_AT_GAPS] for each in (gaps, np.roll(gaps, 1))
        ]
        return list(dict.fromkeys([times[(len(times) - 1) // 2], times[0], *np.concatenate(at_gaps)]))

    def _leak_of(self, trial: Trial) -> Leakage:
        """Name the kind."""
        part = trial.part
        if self._is_trained_on(part):
            return Leakage("overlap", part.score, trial)
        if trial.what == "features":
            return Leakage("preprocessing", part.score, trial)
        for search in self._scores.values():
            if (
                search.spot.kind == "search"
                and len(search.rows) == 1
                and np.isin(part.rows, search.all_rows).any()
            ):
                return Leakage("selection", search, trial)
        # A model that is written by hand trains on rows if their features count as well as their targets.
        others = ~np.isin(part.rows, trial.changed)
        if self.training_rows(part) is None and (
            both := self._moves(part, "features", trial.changed, others)
        ):
            return Leakage("overlap", part.score, both)
        return Leakage("preprocessing", part.score, trial)

    def _moves(
        self,
        part: ScoredPart,
        what: What,
        changed: np.ndarray,
        watched: np.ndarray | None = None,
        must_run: bool = False,
    ) -> Trial | None:
        """A trial that moved something."""
        shifts = SHIFTS[: 1 if what == "targets" else -1]
        if what == "features" and part.meeting.confidence is None and len(part.score.truths) <= MOST_CLASSES:
            shifts = SHIFTS  # Bare classes are hard to move.
        trials = []
        for shift in shifts:
            trials.append(trial := self._trials.of_rows(part, what, changed, watched, shift))
            if trial and trial.moved.any():
                return trial
            self.reached_a_fit |= bool(
                trial and part.meeting.model.fit in trial.run.refitted and not self._is_series
            )
        if must_run and not any(trials):
            raise Undecided("rows")
        return None


def _candidates(score: Scoring) -> float:
    return math.inf if score.spot.kind == "search" else max(map(len, score.alike))


def _last_of_each(rows: np.ndarray) -> np.ndarray:
    return np.asarray(len(rows) - 1 - np.unique(rows[::-1], return_index=True)[1])
