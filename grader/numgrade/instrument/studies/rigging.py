"""Rigging a score: replacing its predictions by right or by wrong ones, to see what follows from it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from numgrade.instrument.numbers import numbers_in
from numgrade.instrument.studies.meetings import Spot
from numgrade.instrument.studies.running import Rig
from numgrade.instrument.studies.scores import MOST_CLASSES, Scoring
from numgrade.runtime.codec import is_pandas

# The share of the rigged predictions that is wrong.
PERFECT, WORSE, BAD, TERRIBLE = 0.0, 0.25, 0.75, 1.0


def rig(
    scores: Sequence[Scoring], wrong: Callable[[Scoring, int], float | None], rows: np.ndarray | None = None
) -> Rig:
    """Replaces the predictions at these scores, or just those for `rows`.

    `wrong` says for each meeting what share of them is to be wrong, or None to leave it.
    """
    by_spot = {score.spot: score for score in scores}

    def replace(spot: Spot, number: int, operands: tuple[Any, Any], is_probability: bool) -> tuple[Any, Any]:
        score = by_spot.get(spot)
        if not score or (share := wrong(score, number)) is None:
            return operands
        its_rows = score.rows[min(number, len(score.rows) - 1)]
        chosen = np.ones(len(its_rows), bool) if rows is None else np.isin(its_rows, rows)
        if not chosen.any():
            return operands
        if spot.kind == "search":
            (_rig_scores if rows is None else _rig_choice)(*operands, share)
            return operands
        truth, predicted = operands[score.side], operands[1 - score.side]
        if np.size(truth) != len(its_rows):
            return operands
        is_wrong = its_rows * 0.618 % 1 < share
        rigged = _predictions(score, truth, predicted, chosen, is_wrong, is_probability)
        return (truth, rigged) if score.side == 0 else (rigged, truth)

    return replace


def _predictions(
    score: Scoring, truth: Any, predicted: Any, chosen: np.ndarray, wrong: np.ndarray, is_probability: bool
) -> Any:
    """In the form of `predicted`: where `chosen`, the truth, or else something `wrong`."""
    true, old = np.asarray(truth).ravel(), np.asarray(predicted)
    classes, level = np.unique(true, return_inverse=True)
    if is_probability:
        level = (level + wrong) % len(classes)
        new = np.eye(max(old.shape[1], len(classes)))[level] if old.size > len(true) else level.astype(float)
    elif true.dtype.kind in "OUS":
        new = np.where(wrong, classes[level - 1] if len(classes) > 1 else "", true)
    elif len(score.truths) <= MOST_CLASSES:
        level = np.searchsorted(score.truths, np.asarray(numbers_in(true)))
        new = np.where(wrong, score.truths[level - 1], true).astype(true.dtype)
    else:
        new = true + wrong * 2 * np.std(score.truths)
    if old.size < len(true):
        return new.reshape(np.shape(truth))
    new = np.where(chosen.reshape(-1, *[1] * (new.ndim - 1)), new, old.reshape(new.shape)).reshape(old.shape)
    if is_pandas(predicted):
        return type(predicted)(new, *predicted.axes)
    return new[()]


def _rig_scores(search: Any, _: tuple, wrong: float) -> None:
    """A search has done its scoring already, so its best score is changed instead, if it had a choice."""
    results = vars(search).get("cv_results_")
    if hasattr(search, "best_score_") and not (isinstance(results, dict) and len(results["params"]) == 1):
        search.best_score_ = search.best_score_ * (wrong + 0.5)


def _rig_choice(search: Any, data: tuple, _: float) -> None:
    """Let the worst of its candidates win."""
    from sklearn.base import clone

    if hasattr(search, "best_estimator_") and "mean_test_score" in search.cv_results_:
        search.best_index_ = int(np.nanargmin(search.cv_results_["mean_test_score"]))
        search.best_params_ = search.cv_results_["params"][search.best_index_]
        search.best_estimator_ = clone(search.estimator).set_params(**search.best_params_).fit(*data)
