"""The experiments that show a leak in the predictions for one part of a table.

The rule: a scored row's prediction does not depend on its own target, on the rows that are scored with it,
or on later rows. docs/probes.md has the method.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from numgrade.instrument.studies.rigging import BAD, PERFECT, TERRIBLE, WORSE, rig
from numgrade.instrument.studies.runs import Change, Rerunner, Run, Spot, has_changed, same_report
from numgrade.instrument.studies.scores import MOST_CLASSES, Part, Score
from numgrade.instrument.studies.tables import Column
from numgrade.instrument.studies.trials import Trial, Trials, What

Kind = Literal["preprocessing", "selection", "overlap", "future"]

_OWN_TRIALS = 3
_CUTS_AT_GAPS = 2


class Undecided(Exception):
    """No experiment can tell. The argument is a word for the reason."""


@dataclass(frozen=True)
class Leak:
    kind: Kind
    score: Score  # For a selection, the one that chooses.
    trial: Trial | None = None  # None where the reported score is itself the best of several.


@dataclass(frozen=True)
class Timeline:
    """Each row's time, and the columns that hold it. Unless it `is_declared`, it can only clear a study."""

    times: np.ndarray
    clock: list[Column]
    is_declared: bool


class Experiments:
    def __init__(
        self,
        rerunner: Rerunner,
        plain: Run,
        scores: dict[Spot, Score],
        target: list[Column],
        timeline: Timeline,
    ) -> None:
        self._rerunner, self.plain, self._scores = rerunner, plain, scores
        self._times, self._is_series = timeline.times, timeline.is_declared
        self._trials = Trials(rerunner, plain, target, timeline.clock)
        self.reached_a_fit = False  # Whether held-out rows did, and moved no prediction.

    @property
    def rows_in_use(self) -> int:
        """Those that are fitted or scored. Where no fit can be seen, the whole table."""
        if all(spot.kind not in ("fit", "search") for spot in self._scores):
            return len(self._times)
        return len(np.unique(np.concatenate([score.all_rows for score in self._scores.values()])))

    def feeds_report(self, score: Score, numbers: Collection[int] = ()) -> np.ndarray | None:
        """If the report is worked out from these meetings, by default all, what it is with perfect predictions.

        A score that only chooses has no part in it: with all candidates alike, the choice is the same both times.
        One that a model learns from moves later predictions.
        """

        def run(share: float) -> Run:
            rigged = rig([score], lambda _, number: share if not numbers or number in numbers else None)
            return self._rerunner.run(Change(rig=rigged))

        perfect, worse = run(PERFECT), run(WORSE)
        spots = [spot for spot in perfect.meetings if spot.kind != "weak" and _is_a_column(perfect, spot)]
        if any(has_changed(perfect, worse, spot) for spot in [score.spot, *spots]):
            return None
        if not self._rerunner.report:
            return np.zeros(0)
        return None if worse.report is None or same_report(perfect, worse) else perfect.report

    def is_best_of_several(self, score: Score) -> bool:
        """Whether the report follows whichever candidate is made perfect, however bad the others are."""
        if score.spot.kind == "search":
            return True
        # The candidates are scored on the same rows, unless it is the split itself that is chosen.
        places = {number: place for number, (place, _) in score.rank.items()}
        places = places if any(places.values()) else {number: number for number in places}

        def run(winner: int, others: float) -> Run:
            rigged = rig([score], lambda _, number: PERFECT if places.get(number) == winner else others)
            return self._rerunner.run(Change(rig=rigged))

        winners = 0, max(places.values())
        return any(winners) and all(same_report(run(each, WORSE), run(each, TERRIBLE)) for each in winners)

    def leak_in(self, part: Part, reported: Sequence[Score], is_one_fold: bool = False) -> Leak | None:
        """Raises Undecided where the part cannot be experimented on."""
        if self._is_series:
            return self._choice(part, reported) or self._later_rows(part)
        screen = self._trials.of_rows(part, "targets", part.rows)
        if screen and not screen.moved.any():
            return self._choice(part, reported) or self._at_a_cut(part, "features")
        if screen and self.is_training_error(part):
            return Leak("overlap", part.score, screen)
        if is_one_fold or not self._may_be_pooled(part):
            leak = self._choice(part, reported) or self._own_target(part, screen)
            return leak or self._at_a_cut(part, "targets") or self._at_a_cut(part, "features")
        if part.score.spot.kind == "weak":
            raise Undecided("score")
        if not self._later_half(part, "targets"):  # Each row is predicted from earlier ones, if from any.
            return self._own_target(part, screen) or self._at_a_cut(part, "features")
        fold = self._one_fold(part)
        leak = (fold and self.leak_in(fold, reported, is_one_fold=True)) or self._own_target(part, screen)
        if not (leak or fold):
            raise Undecided("folds")
        return leak

    def training_rows(self, part: Part) -> np.ndarray | None:
        """Those of the model that predicted last, if it is one of scikit-learn's."""
        spot, number = part.meeting.fit or (None, 0)
        fit = self._scores.get(spot) if spot else None
        return fit.rows[number] if fit and number < len(fit.rows) else None

    def is_training_error(self, part: Part) -> bool:
        """Whether it scores just what a model predicted for rows that it was fitted to."""
        return part.meeting.is_its_output and self._is_trained_on(part)

    def _is_trained_on(self, part: Part) -> bool:
        training = self.training_rows(part)
        last = part.rows[part.number_of_entry == part.numbers[-1]]
        return training is not None and bool(np.isin(last, training).any())

    def _may_be_pooled(self, part: Part) -> bool:
        """Whether its rows may rightly train each other's models, as the folds of a cross-validation do."""
        others = np.setdiff1d(np.arange(len(self._times)), part.rows)
        if len(others) < len(self._times) / 2:
            return True
        trial = self._trials.of_rows(part, "targets", others)
        return not trial or not trial.moved.any()

    def _one_fold(self, part: Part) -> Part | None:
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

    def _choice(self, part: Part, reported: Sequence[Score]) -> Leak | None:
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
            def wrong(score: Score, number: int) -> float:
                place, count = score.rank.get(number, (0, 1))
                wins = place == turn * (count - 1) if count > 1 else choosers.index(score) % 2 == turn
                return PERFECT if wins else losers

            change = Change(rig=rig(choosers, wrong, rows))
            return self._trials.judged(part, change, self._rerunner.run(change), "scores", rows, watched)

        for first, turn in ((trial(turn, TERRIBLE), turn) for turn in (0, 1) if choosers):
            if not first:
                continue
            is_still = not any(has_changed(self.plain, first.run, score.spot) for score in reported)
            if first.moved.any() or (is_still and not same_report(self.plain, first.run)):
                # A choice does not care how badly the losers lose. A model that learns from these rows does.
                second = trial(turn, BAD)
                if (
                    second
                    and same_report(first.run, second.run)
                    and not has_changed(first.run, second.run, part.score.spot)
                ):
                    return Leak("selection", max(choosers, key=_candidates), first)
        return None

    def _own_target(self, part: Part, screen: Trial | None) -> Leak | None:
        likely = part.rows[screen.moved] if screen else part.rows
        for row in likely[:: math.ceil(len(likely) / _OWN_TRIALS)]:
            if trial := self._moves(part, "targets", np.array([row]), part.rows == row):
                return self._leak_of(trial)
        return None

    def _at_a_cut(self, part: Part, what: What) -> Leak | None:
        if what == "features" and len(np.unique(part.rows)) == 1:  # No other row is there to watch.
            alone = self._trials.of_rows(part, what, part.rows)
            if alone and part.meeting.fit in alone.run.refitted:
                raise Undecided("alone")
        trial = self._later_half(part, what)
        return self._leak_of(trial) if trial else None

    def _later_half(self, part: Part, what: What) -> Trial | None:
        """Change the later half of the part and watch the earlier, which is fair to a series that nobody declared."""
        times, cut = self._times[part.rows], self._cuts(part)[0]
        changed = part.rows[times >= cut if what == "targets" else times > cut]
        return self._moves(part, what, changed, times <= cut, must_run=True) if len(changed) else None

    def _later_rows(self, part: Part) -> Leak | None:
        for number, cut in enumerate(self._cuts(part)):
            watched = self._times[part.rows] <= cut
            changes: dict[What, np.ndarray] = {"targets": self._times >= cut, "features": self._times > cut}
            for what, changed in changes.items():
                if trial := self._moves(part, what, np.flatnonzero(changed), watched, must_run=not number):
                    return Leak("future", part.score, trial)
        return None

    def _cuts(self, part: Part) -> list[float]:
        """Times of scored rows: the middle one, the first, and some at a gap, which later rows may have filled."""
        times = np.unique(self._times[part.rows])
        gaps = np.zeros(len(self._times), bool)
        for column in self._rerunner.tables.columns:
            gaps[column.rows] |= np.isnan(column.codes)
        at_gaps = [
            self._times[part.rows[each[part.rows]]][:_CUTS_AT_GAPS] for each in (gaps, np.roll(gaps, 1))
        ]
        return list(dict.fromkeys([times[(len(times) - 1) // 2], times[0], *np.concatenate(at_gaps)]))

    def _leak_of(self, trial: Trial) -> Leak:
        """Name the kind."""
        part = trial.part
        if self._is_trained_on(part):
            return Leak("overlap", part.score, trial)
        if trial.what == "features":
            return Leak("preprocessing", part.score, trial)
        for search in self._scores.values():
            if (
                search.spot.kind == "search"
                and len(search.rows) == 1
                and np.isin(part.rows, search.all_rows).any()
            ):
                return Leak("selection", search, trial)
        # A model that is written by hand trains on rows if their features count as well as their targets.
        watched = self._times[part.rows] <= self._cuts(part)[0]
        if self.training_rows(part) is None and (
            both := self._moves(part, "features", part.rows[~watched], watched)
        ):
            return Leak("overlap", part.score, both)
        return Leak("preprocessing", part.score, trial)

    def _moves(
        self,
        part: Part,
        what: What,
        changed: np.ndarray,
        watched: np.ndarray | None = None,
        must_run: bool = False,
    ) -> Trial | None:
        """A trial that moved something. Features are changed up, down, and in half of the columns."""
        trials = []
        for direction in (1, -1, 0) if what == "features" else (1,):
            trials.append(trial := self._trials.of_rows(part, what, changed, watched, direction))
            if trial and trial.moved.any():
                return trial
            self.reached_a_fit |= bool(
                trial and part.meeting.fit in trial.run.refitted and not self._is_series
            )
        if must_run and not any(trials):
            raise Undecided("rows")
        return None


def _candidates(score: Score) -> float:
    return math.inf if score.spot.kind == "search" else max(map(len, score.alike))


def _is_a_column(run: Run, spot: Spot) -> bool:
    return any(len(meeting.operands[0]) > 1 for meeting in run.meetings[spot])


def _last_of_each(rows: np.ndarray) -> np.ndarray:
    return np.asarray(len(rows) - 1 - np.unique(rows[::-1], return_index=True)[1])
