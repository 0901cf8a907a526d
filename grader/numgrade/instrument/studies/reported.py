"""Which of a study's scores count: those behind the reported variable or, where none is named, the final ones."""

from collections.abc import Sequence

import numpy as np

from numgrade.instrument.studies.experiments import Experiments, Leakage
from numgrade.instrument.studies.runs import Undecided
from numgrade.instrument.studies.scores import ScoredPart, Scoring

_PERFECT_REPORTS = (0, 1, 100)
_MOST_SCORES = 30


def examine_report(experiments: Experiments, scores: Sequence[Scoring]) -> Leakage | list[Scoring]:
    """A leak in the scores that the report is worked out from, or else those scores. `scores` has the latest first."""
    reported = []
    for score in scores[:_MOST_SCORES]:
        if (perfect := experiments.feeds_report(score)) is not None:
            reported.append(score)
            if perfect.size == 1 and np.isclose(np.abs(perfect), _PERFECT_REPORTS).any():
                break  # It is the whole of the report.
    for score in reported:
        if experiments.is_best_of_several(score):
            return Leakage("selection", score)
        for part in ScoredPart.all_of(score):
            if (leak := experiments.leak_in(part, reported)) and _is_reported(experiments, leak):
                return leak
    return reported


def _is_reported(experiments: Experiments, leak: Leakage) -> bool:
    """One line may score several models, or a training part as well, of which only one is reported."""
    if not leak.trial or not leak.trial.moved.any():
        return True
    part = leak.trial.part
    numbers = set(part.number_of_entry[leak.trial.moved].tolist())
    return len(numbers) == len(part.score.rows) or experiments.feeds_report(part.score, numbers) is not None


def examine_all(
    experiments: Experiments, scores: Sequence[Scoring], shows_best: bool
) -> Leakage | list[Scoring]:
    """The same with no report. A training error and a validation score do not count, nor does a trial
    if the same kind of model is scored rightly later. The best score of a search counts if the study `shows_best`,
    and has neither a test part nor a search inside a cross-validation.
    """
    searches = [score for score in scores if score.spot.kind == "search"]
    scores = [
        score
        for score in scores[:_MOST_SCORES]
        if score.spot.kind == "metric"
        or (score.spot.kind == "operator" and experiments.feeds_report(score) is not None)
    ]
    parts = [part for score in scores for part in ScoredPart.all_of(score)]
    large = set(filter(experiments.is_large, parts))
    parts = [part for part in parts if not (part in large and experiments.is_training_error(part))]
    if set(parts) - large:  # Beside a test part, arithmetic on most rows serves to fit or to tune.
        parts = [part for part in parts if part not in large or part.score.spot.kind == "metric"]
    is_all_cv = all(part in large or len(part.score.alike) > 1 for part in parts)
    if shows_best and searches and is_all_cv and all(len(search.alike) == 1 for search in searches):
        return Leakage("selection", searches[0])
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


def _validates(experiments: Experiments, part: ScoredPart, parts: list[ScoredPart]) -> bool:
    """Whether it keeps clear of some test part: of a later one or, if it is a cross-validation, of any."""
    tests = parts if len(part.score.alike) > 1 else parts[: parts.index(part)]
    training = experiments.training_rows(part)
    seen = np.r_[part.score.all_rows, [] if training is None else training]
    return any(len(test.score.alike) == 1 and not np.isin(test.rows, seen).any() for test in tests)
