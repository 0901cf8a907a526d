"""The line of a study's leak, by the search that functions get."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from numgrade.instrument.numbers import differ
from numgrade.instrument.replay import Experiment, Recorder, Replayer, Restore, Suspicion
from numgrade.instrument.search import Replayed, first_culprit
from numgrade.instrument.studies.experiments import Experiments, Leakage
from numgrade.instrument.studies.meetings import RunLog
from numgrade.instrument.studies.rigging import PERFECT, TERRIBLE, rig
from numgrade.instrument.studies.running import Alteration
from numgrade.instrument.studies.runs import Rerunner
from numgrade.instrument.studies.trials import Trial
from numgrade.runtime.watch import Sighting

_SCORING = re.compile(r"predict.*|(.*_)?score|.*_error|cross_val.*")


def culprit_of(leak: Leakage, experiments: Experiments, rerunner: Rerunner) -> Sighting | None:
    trial = leak.trial
    if leak.score.spot.kind == "search":
        return None
    if not rerunner.report and trial and trial.what != "scores":  # Other scores need not be worked out.
        rerunner.chosen = rerunner.needed([experiments.plain.statements[trial.part.score.spot]])
    if not trial:  # The choice of the best among the score's own candidates.
        alteration = Alteration(rig=rig([leak.score], lambda _, number: TERRIBLE if number else PERFECT))
        return _search(rerunner, alteration, 1, lambda run: run.report, "choice")

    part, training = trial.part, experiments.training_rows(trial.part)
    fitted_at = part.meeting.model.fit[0].line if part.meeting.model.fit else None
    is_fitted = training is not None and bool(np.isin(trial.changed, training).any())
    if is_fitted and training is not None and leak.kind in ("overlap", "future"):
        # If the model got just the training part of a split, then the split is at fault.
        sizes = len(training), len(part.score.rows[part.numbers[-1]])
        if splits := [line for line, *its in experiments.plain.splits if tuple(its) == sizes]:
            return Sighting(splits[-1], made_at=fitted_at)
    for suspicion in _suspicions(leak, trial, is_fitted):
        watched = partial(_watched, trial, experiments.plain, keeps_truth=suspicion == "move")
        if culprit := _search(rerunner, trial.alteration, len(trial.changed), watched, suspicion):
            # Whatever got in unseen ends up in the model, which is not to blame for that.
            is_fit = culprit.routine == "fit" and fitted_at in (culprit.line, culprit.made_at)
            if is_fitted or leak.kind == "selection" or not (is_fit or _SCORING.fullmatch(culprit.routine)):
                return culprit
    return None


def _suspicions(leak: Leakage, trial: Trial, is_fitted: bool) -> list[Suspicion]:
    if trial.what == "scores":
        return ["choice"]
    if trial.what == "features" or is_fitted or leak.kind == "overlap":
        return ["spread"]
    return ["spread", "move"]


def _watched(trial: Trial, plain: RunLog, run: RunLog, keeps_truth: bool) -> np.ndarray | None:
    """With `keeps_truth`, putting back the changed targets themselves shows nothing."""
    before, after = trial.part.read(plain), trial.part.read(run)
    if not before or not after or (keeps_truth and not differ(before[0], after[0])):
        return None
    return after[1][trial.watched] if trial.moved.any() else run.report


def _search(
    rerunner: Rerunner,
    alteration: Alteration,
    changed_rows: int,
    watched: Callable[[RunLog], np.ndarray | None],
    suspicion: Suspicion,
) -> Sighting | None:
    recorder = Recorder()
    rerunner.run(observer=recorder)
    experiment = Experiment(changed_rows, rerunner.tables.total_rows)

    def replay(restore: Restore) -> Replayed:
        replayer = Replayer(recorder.tape, experiment, restore)
        return Replayed(watched(rerunner.run(alteration, replayer)), replayer.take_suspects())

    return first_culprit(replay, suspicion)
