"""Finding the scores of a study: the meetings at which one operand is the target, and the rows that it is of."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from numgrade.instrument.numbers import differ
from numgrade.instrument.studies.loads import LoadedColumn, Tables
from numgrade.instrument.studies.meetings import Meeting, RunLog, Spot, joined
from numgrade.instrument.studies.running import Alteration
from numgrade.instrument.studies.runs import Rerunner

_MOST_GUESSES = 30  # Of the target column.
MOST_CLASSES = 20
_FEWEST_ROWS = 5  # Fewer could be decoded by chance.
_SMALL_PART = 4  # Meetings with fewer rows are taken together.


@dataclass(frozen=True, eq=False)
class Scoring:
    """A spot where the target is met. For a fit, these are the rows that it learns from."""

    spot: Spot
    side: int  # Which operand is the truth.
    rows: list[np.ndarray]  # For each meeting, the table's row of each entry, or -1.
    meetings: list[Meeting]  # Those of the plain run.

    @cached_property
    def all_rows(self) -> np.ndarray:
        return np.setdiff1d(np.concatenate(self.rows), [-1])

    @cached_property
    def alike(self) -> list[list[int]]:
        """The meetings in groups that score the same rows, as candidates for one choice do."""
        groups: dict[bytes, list[int]] = {}
        for number, rows in enumerate(self.rows):
            groups.setdefault(rows.tobytes(), []).append(number)
        return list(groups.values())

    @cached_property
    def rank(self) -> dict[int, tuple[int, int]]:
        """For each meeting, its place among those that are alike, and how many they are."""
        return {number: (i, len(group)) for group in self.alike for i, number in enumerate(group)}

    @cached_property
    def truths(self) -> np.ndarray:
        return np.unique(np.concatenate([meeting.operands[self.side] for meeting in self.meetings]))


@dataclass(frozen=True, eq=False)
class ScoredPart:
    """Rows that are scored together: some `entries` of some meetings, which are joined end to end."""

    score: Scoring
    numbers: Sequence[int]
    entries: np.ndarray

    @classmethod
    def all_of(cls, score: Scoring) -> list["ScoredPart"]:
        """Of many folds, the last and the first."""
        small = max(map(len, score.rows)) < _SMALL_PART
        groups = [list(range(len(score.rows)))] if small else score.alike
        return [
            cls(score, numbers, np.flatnonzero(np.concatenate([score.rows[i] for i in numbers]) >= 0))
            for numbers in groups[-1:] + groups[:-1][:1]
        ]

    @cached_property
    def rows(self) -> np.ndarray:
        return np.concatenate([self.score.rows[i] for i in self.numbers])[self.entries]

    @cached_property
    def number_of_entry(self) -> np.ndarray:
        return np.repeat(self.numbers, [len(self.score.rows[i]) for i in self.numbers])[self.entries]

    @property
    def meeting(self) -> Meeting:
        return self.score.meetings[self.numbers[-1]]

    def read(self, run: RunLog) -> tuple[np.ndarray, np.ndarray] | None:
        """Its truths, and a row of numbers for each prediction. None if the run did not score as many."""
        meetings, side = run.meetings.get(self.score.spot, []), self.score.side
        if any(
            i >= len(meetings) or len(meetings[i].operands[0]) != len(self.score.rows[i])
            for i in self.numbers
        ):
            return None
        chosen = [meetings[i] for i in self.numbers]
        truths = np.concatenate([meeting.operands[side][:, 0] for meeting in chosen])
        predictions = np.concatenate([_prediction(meeting, side) for meeting in chosen])
        return truths[self.entries], predictions[self.entries]


def _prediction(meeting: Meeting, side: int) -> np.ndarray:
    """Two columns: the prediction, and a model's confidence in it, which moves long before a class does."""
    predicted = meeting.operands[1 - side]
    confidence = (
        predicted if meeting.confidence is None else np.reshape(meeting.confidence, (len(predicted), -1))
    )
    return np.c_[predicted[:, -1], confidence @ np.sqrt(1 + np.arange(confidence.shape[1]))]


def guess_target(rerunner: Rerunner, plain: RunLog) -> list[LoadedColumn]:
    """In each table, the column that the last model learns or is scored on."""
    spots = [spot for spot in plain.meetings if _varies(plain, spot)]
    spots = [spot for spot in spots if not spot.expression] or spots  # A library's word counts for more.
    target: list[LoadedColumn] = []
    for guess in _likely_targets(rerunner.tables, plain, spots)[:_MOST_GUESSES]:
        if spots and all(column.first_row != guess.first_row for column in target):
            columns = rerunner.tables.like(guess.name, guess.codes)
            run = _coded_run(rerunner, columns, np.arange(rerunner.tables.total_rows) % 7 < 3)
            if met := [spot for spot in spots if _follows_code(plain, run, spot)]:
                target += columns
                spots = [spot for spot in spots if spot not in met and not plain.has_changed(run, spot)]
    return target


def _likely_targets(tables: Tables, plain: RunLog, spots: list[Spot]) -> list[LoadedColumn]:
    """The likeliest first: by its name, then by its values, and then the last column."""
    named = {name: i for i, spot in enumerate(spots, 1) for name in plain.meetings[spot][-1].names}
    levels = [np.unique(each) for spot in spots[-5:] for each in joined(plain.meetings[spot][-1000:])]

    def likelihood(column: LoadedColumn) -> tuple:
        has_values = any(len(each) > MOST_CLASSES and np.isin(each, column.codes).all() for each in levels)
        return named.get(column.name, 0), has_values, len(column.levels[0]) in map(len, levels)

    columns = [column for column in tables.columns if len(column.levels[0]) > 1 and not column.is_index]
    return sorted(columns, key=likelihood)[::-1]


def _follows_code(plain: RunLog, coded: RunLog, spot: Spot) -> bool:
    """Whether an operand there has come to be either low or high.

    A feature can do that to a prediction that is worked out by hand, but only the target changes both operands.
    """
    count = min(len(run.meetings.get(spot, [])) for run in (plain, coded))
    sides = list(zip(*(joined(run.meetings.get(spot, [])[:count]) for run in (plain, coded))))
    if spot.expression and not all(differ(*side) for side in sides):
        return False
    for before, after in sides:
        if before.shape == after.shape and differ(before, after):
            low, high = np.quantile(after, [0.15, 0.85])
            if np.mean(np.minimum(abs(after - low), abs(after - high)) < 0.1 * (high - low)) > 0.7:
                return True
    return False


def find_scores(rerunner: Rerunner, plain: RunLog, target: list[LoadedColumn]) -> dict[Spot, Scoring]:
    """Each row gets a code, and each run spells one bit of it with a low or a high target."""
    total = rerunner.tables.total_rows
    bits = math.ceil(math.log2(1.5 * total + 2))  # With codes to spare, noise does not decode.
    codes = 1 + np.random.default_rng(0).permutation(2**bits - 2)[:total]
    row_of = np.full(2**bits, -1)
    row_of[codes] = np.arange(total)
    runs = []
    for bit in range(bits):
        runs.append(_coded_run(rerunner, target, codes >> bit & 1 == 1))
        if not bit:
            responding = {spot.expression for spot in plain.meetings if plain.has_changed(runs[0], spot)}
            rerunner.ignored |= {spot.expression for spot in plain.meetings if spot.expression} - responding
    scores = (_decoded(spot, plain.meetings[spot], runs, row_of) for spot in plain.meetings)
    return {score.spot: score for score in scores if score}


def _varies(run: RunLog, spot: Spot) -> bool:
    left = joined(run.meetings[spot])[0]
    return len(left) >= _FEWEST_ROWS and not np.all(left == left[0])


def _coded_run(rerunner: Rerunner, target: list[LoadedColumn], high: np.ndarray) -> RunLog:
    def edit(column: LoadedColumn) -> np.ndarray | None:
        if column not in target:
            return None
        return column.with_rows(np.ones_like(high), column.low_or_high(high[column.rows]))

    return rerunner.run(Alteration(edit, frozen=True))


def _decoded(spot: Spot, meetings: list[Meeting], runs: list[RunLog], row_of: np.ndarray) -> Scoring | None:
    sizes = [len(meeting.operands[0]) for meeting in meetings]
    for run in runs:  # A loop may stop sooner on other targets.
        theirs = [len(meeting.operands[0]) for meeting in run.meetings.get(spot, [])]
        sizes = sizes[: next((i for i, size in enumerate(sizes) if theirs[i : i + 1] != [size]), None)]
    if not sizes:
        return None
    sides = np.array([joined(run.meetings[spot][: len(sizes)]) for run in runs]).swapaxes(0, 1)
    found = {side: its for side in (0, 1) if (its := _rows_of(sides[side], row_of)) is not None}
    if not found:
        return None
    # The other one may be a neighbour's target, or yesterday's.
    side = max(
        found, key=lambda side: (len(np.unique(found[side])) / len(found[side]) > 0.9, found[side].mean())
    )
    rows = np.split(found[side], np.cumsum(sizes)[:-1])
    if len(sizes) < len(meetings) and all(np.array_equal(each, rows[0]) for each in rows):
        rows += [rows[0] for each in meetings[len(sizes) :] if len(each.operands[0]) == sizes[0]]
    return Scoring(spot, side, rows, meetings[: len(rows)])


def _rows_of(values: np.ndarray, row_of: np.ndarray) -> np.ndarray | None:
    """From each entry's value in each run. It may have been scaled, but it is either low or high."""
    with np.errstate(all="ignore"):
        low, high = values.min(axis=0), values.max(axis=0)
        level = (values - low) / (high - low)
        varies = high - low > 0.3 * np.median(high - low)
    if varies.mean() < 0.5:
        return None
    for is_high in (level > 0.5, level < 0.5):
        rows = np.where(varies, row_of[2 ** np.arange(len(values)) @ is_high], -1)
        is_sharp = np.abs(level[:, varies] - 0.5).mean() > 0.4
        if is_sharp and (rows[varies] >= 0).mean() > 0.95 and len(np.unique(rows)) >= _FEWEST_ROWS:
            return rows
    return None
