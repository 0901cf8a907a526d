"""Which of a study's scores count: those behind the reported variable or, where none is named, the final ones."""

from collections.abc import Collection, Sequence

import numpy as np

from numgrade.instrument.studies.experiments import Experiments, Leakage
from numgrade.instrument.studies.meetings import RunLog, Spot
from numgrade.instrument.studies.rigging import BAD, PERFECT, TERRIBLE, WORSE, rig
from numgrade.instrument.studies.running import Alteration
from numgrade.instrument.studies.runs import Rerunner, Undecided
from numgrade.instrument.studies.scores import ScoredPart, Scoring

_PERFECT_REPORTS = (0, 1, 100)
_MOST_SCORES = 30


def examine_report(experiments: Experiments, scores: Sequence[Scoring]) -> Leakage | list[Scoring]:
    """A leak in the scores that the report is worked out from, or else those scores. `scores` has the latest first."""
    reported = []
    for score in scores[:_MOST_SCORES]:
        if (perfect := _feeds_report(experiments.rerunner, score)) is not None:
            reported.append(score)
            if perfect.size == 1 and np.isclose(np.abs(perfect), _PERFECT_REPORTS).any():
                break  # It is the whole of the report.
    for score in reported:
        if _is_best_of_several(experiments.rerunner, score):
            return Leakage("selection", score)
        for part in ScoredPart.all_of(score):
            if (leak := experiments.leak_in(part, reported)) and _is_reported(experiments, leak):
                return leak
    return reported


def _feeds_report(rerunner: Rerunner, score: Scoring, numbers: Collection[int] = ()) -> np.ndarray | None:
    """If the report is worked out from these meetings, by default all, what it is with perfect predictions.

    A score that only chooses has no part in it: with all candidates alike, the choice is the same both times.
    One that a model learns from moves later predictions.
    """

    def run(share: float) -> RunLog:
        rigged = rig([score], lambda _, number: share if not numbers or number in numbers else None)
        return rerunner.run(Alteration(rig=rigged))

    perfect, worse = run(PERFECT), run(TERRIBLE if numbers else BAD)
    spots = [spot for spot in perfect.meetings if spot.kind != "weak" and _is_a_column(perfect, spot)]
    if any(perfect.has_changed(worse, spot) for spot in [score.spot, *spots]):
        return None
    if not rerunner.report:
        return np.zeros(0)
    return None if worse.report is None or perfect.has_report_of(worse) else perfect.report


def _is_best_of_several(rerunner: Rerunner, score: Scoring) -> bool:
    """Whether the report follows whichever candidate is made perfect, however bad the others are."""
    if score.spot.kind == "search":
        return True
    # The candidates are scored on the same rows, unless it is the split itself that is chosen.
    places = {number: place for number, (place, _) in score.rank.items()}
    places = places if any(places.values()) else {number: number for number in places}

    def run(winner: int, others: float) -> RunLog:
        rigged = rig([score], lambda _, number: PERFECT if places.get(number) == winner else others)
        return rerunner.run(Alteration(rig=rigged))

    def follows(winner: int) -> bool:
        first = run(winner, WORSE)
        is_sound = first.report is not None and np.isfinite(first.report).all()
        return bool(is_sound) and first.has_report_of(run(winner, TERRIBLE))

    winners = 0, max(places.values())
    return any(winners) and all(map(follows, winners))


def _is_a_column(run: RunLog, spot: Spot) -> bool:
    return any(len(meeting.operands[0]) > 1 for meeting in run.meetings[spot])


def _is_reported(experiments: Experiments, leak: Leakage) -> bool:
    """One line may score several models, or a training part as well, of which only one is reported."""
    if not leak.trial or not leak.trial.moved.any():
        return True
    part = leak.trial.part
    numbers = set(part.number_of_entry[leak.trial.moved].tolist())
    return (
        len(numbers) == len(part.score.rows)
        or _feeds_report(experiments.rerunner, part.score, numbers) is not None
    )


def examine_all(experiments: Experiments, scores: Sequence[Scoring]) -> Leakage | list[Scoring]:
    """A leak in any final score, or else the scores that were examined.

    A training error and a validation score do not count, nor does a trial that a like model repeats rightly.
    A search counts if the study reads its `best_score_`, and tests nothing afterwards.
    """
    searches = [score for score in scores if score.spot.kind == "search"]
    scores = [
        score
        for score in scores[:_MOST_SCORES]
        if score.spot.kind == "metric"
        or (score.spot.kind == "operator" and _feeds_report(experiments.rerunner, score) is not None)
    ]
    parts = [part for score in scores for part in ScoredPart.all_of(score)]
    large = set(filter(experiments.is_large, parts))
    parts = [part for part in parts if not (part in large and experiments.is_training_error(part))]
    if set(parts) - large:  # Beside a test part, arithmetic on most rows serves to fit or to tune.
        parts = [part for part in parts if part not in large or part.score.spot.kind == "metric"]
    read_at = experiments.rerunner.first_to_read("best_score_")
    shown = [search for search in searches if experiments.plain.statements[search.spot] <= read_at]
    is_nested = any(len(search.alike) > 1 for search in searches)
    if shown and not is_nested and _is_the_last_word(experiments, shown[0], parts):
        return Leakage("selection", shown[0])
    if not scores:
        return []
    cleared: dict[Scoring, set[str]] = {}  # With their models.
    undecided = Undecided("training")
    for part in parts:
        is_trial = any(
            part.meeting.model.kind in models for score, models in cleared.items() if score is not part.score
        )
        if (is_trial and part.meeting.model.kind) or _validates(experiments, part, parts):
            continue
        try:
            leak = experiments.leak_in(part, [part.score])
        except Undecided as error:
            undecided = error
            continue
        if not leak:
            # A model that the held-out rows reach in vain makes up for no other.
            cleared.setdefault(part.score, set()).add(
                "" if experiments.reached_a_fit else part.meeting.model.kind
            )
        elif not (part in large and leak.kind in ("overlap", "future")):
            return leak
    if not cleared:
        raise undecided
    return list(cleared)


def _is_the_last_word(experiments: Experiments, search: Scoring, parts: list[ScoredPart]) -> bool:
    """Whether no test part comes after the search, or lies outside its rows."""
    position = experiments.plain.statements
    tests = [part for part in parts if len(part.score.alike) == 1 and not experiments.is_large(part)]
    return all(
        position[test.score.spot] < position[search.spot] and np.isin(test.rows, search.all_rows).any()
        for test in tests
    )


def _validates(experiments: Experiments, part: ScoredPart, parts: list[ScoredPart]) -> bool:
    """Whether it keeps clear of some test part: of a later one or, if it is a cross-validation, of any."""
    tests = parts if len(part.score.alike) > 1 else parts[: parts.index(part)]
    training = experiments.training_rows(part)
    seen = np.r_[part.score.all_rows, [] if training is None else training]
    return any(len(test.score.alike) == 1 and not np.isin(test.rows, seen).any() for test in tests)
