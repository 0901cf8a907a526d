"""Which of a study's scores count: those behind the reported variable or, where none is named, the final ones."""

from collections.abc import Sequence

import numpy as np

from numgrade.instrument.studies.experiments import Experiments, Leak, Undecided
from numgrade.instrument.studies.scores import Part, Score

_PERFECT_REPORTS = (0, 1, 100)
_MOST_SCORES = 30
_MOST_ROWS = 0.48  # A part with this share of the rows is no test part.


def examine_report(experiments: Experiments, scores: Sequence[Score]) -> Leak | list[Score]:
    """A leak in the scores that the report is worked out from, or else those scores. `scores` has the latest first."""
    reported = []
    for score in scores[:_MOST_SCORES]:
        if (perfect := experiments.feeds_report(score)) is not None:
            reported.append(score)
            if perfect.size == 1 and np.isclose(np.abs(perfect), _PERFECT_REPORTS).any():
                break  # It is the whole of the report.
    for score in reported:
        if experiments.is_best_of_several(score):
            return Leak("selection", score)
        for part in Part.all_of(score):
            if (leak := experiments.leak_in(part, reported)) and _is_reported(experiments, leak):
                return leak
    return reported


def _is_reported(experiments: Experiments, leak: Leak) -> bool:
    """One line may score several models, or a training part as well, of which only one is reported."""
    if not leak.trial or not leak.trial.moved.any():
        return True
    part = leak.trial.part
    numbers = set(part.number_of_entry[leak.trial.moved].tolist())
    return len(numbers) == len(part.score.rows) or experiments.feeds_report(part.score, numbers) is not None


def examine_all(experiments: Experiments, scores: Sequence[Score]) -> Leak | list[Score]:
    """The same with no report. A training error and a validation score do not count, nor does a trial
    if the same kind of model is scored rightly later.
    """
    scores = [
        score
        for score in scores[:_MOST_SCORES]
        if score.spot.kind == "metric"
        or (score.spot.kind == "operator" and experiments.feeds_report(score) is not None)
    ]
    if not scores:
        return []
    parts = [part for score in scores for part in Part.all_of(score)]
    most = _MOST_ROWS * experiments.rows_in_use
    large = {part for part in parts if len(np.unique(part.rows)) >= most}
    parts = [part for part in parts if not (part in large and experiments.is_training_error(part))]
    if set(parts) - large:  # Beside a test part, arithmetic on most rows serves to fit or to tune.
        parts = [part for part in parts if part not in large or part.score.spot.kind == "metric"]
    cleared: dict[Score, set[str]] = {}  # With their models.
    undecided = Undecided("training")
    for part in parts:
        is_trial = any(
            part.meeting.model in models for score, models in cleared.items() if score is not part.score
        )
        if (is_trial and part.meeting.model) or _validates(experiments, part, parts):
            continue
        try:
            leak = experiments.leak_in(part, [part.score])
        except Undecided as error:
            undecided = error
            continue
        if not leak:
            cleared.setdefault(part.score, set()).add(part.meeting.model)
        elif not (part in large and leak.kind in ("overlap", "future")):
            return leak
    if not cleared:
        raise undecided
    return list(cleared)


def _validates(experiments: Experiments, part: Part, parts: list[Part]) -> bool:
    """Whether it keeps clear of some test part: of a later one or, if it is a cross-validation, of any."""
    tests = parts if len(part.score.alike) > 1 else parts[: parts.index(part)]
    training = experiments.training_rows(part)
    seen = np.r_[part.score.all_rows, [] if training is None else training]
    return any(len(test.score.alike) == 1 and not np.isin(test.rows, seen).any() for test in tests)
