"""The watch that examines a study from start to end, beside the student's code, and sends its verdict back."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numgrade.instrument.numbers import numbers_in
from numgrade.instrument.studies.experiments import Experiments, Leakage, Timeline
from numgrade.instrument.studies.libraries import Hooks
from numgrade.instrument.studies.lines import culprit_of
from numgrade.instrument.studies.loads import LoadedColumn, Tables, typed
from numgrade.instrument.studies.meetings import RunLog
from numgrade.instrument.studies.reported import examine_all, examine_report
from numgrade.instrument.studies.runs import Rerunner, Undecided
from numgrade.instrument.studies.scores import find_scores, guess_target
from numgrade.runtime.frames import Line
from numgrade.runtime.rerun import Script

_MOST_FAILURES = 20


@dataclass(frozen=True)
class StudyVerdict:
    """A leak of some `kind`, a reason why it is `undecided`, or neither."""

    kind: str = ""
    undecided: str = ""
    scored_at: Sequence[Line] = ()  # The scores that were examined, or the one with the leak.
    lines: Sequence[Line] = ()  # The one at fault, if it was found, and then others that take part.
    value: str = ""  # What the student calls the value on that line.
    helper: str = ""
    target: str = ""
    changed_what: str = ""  # "targets", "features" or "scores".
    # Rows of the table: those that are scored, those that were changed, and those whose predictions moved.
    scored: ArrayLike = ()
    changed: ArrayLike = ()
    moved: ArrayLike = ()
    reached_a_fit: bool = False  # Held-out rows did, and moved no prediction.
    failures: Sequence[tuple[Line, str]] = ()  # Statements that did not run.


@dataclass(frozen=True)
class Declared:
    """A column that a check names. Its values find it where the table is loaded without names."""

    name: str
    cells: Sequence[str] = ()

    def among(self, tables: Tables) -> list[LoadedColumn]:
        return tables.like(self.name, np.asarray(numbers_in(typed(self.cells))))


@dataclass(frozen=True)
class HeldOut:
    """Without a `report`, it examines each score that looks final. Without a `target`, it finds one."""

    seconds: float
    report: str | None = None
    target: Declared | None = None
    time: Declared | None = None
    explains: bool = True

    def __call__(self, script: Script) -> dict[str, Any]:
        failures = []
        with Hooks() as hooks:
            rerunner = Rerunner(script, self.report, self.seconds, hooks)
            try:
                first = rerunner.run()
                failures = [
                    (each.frames[0], f"{each.types[0]}: {each.text}")
                    for each in first.failures
                    if each.frames and each.types
                ]
                verdict = self._verdict(rerunner, self._control(rerunner, first))
            except Undecided as undecided:
                verdict = StudyVerdict(undecided=str(undecided))
        return vars(replace(verdict, failures=failures[:_MOST_FAILURES]))

    def _control(self, rerunner: Rerunner, first: RunLog) -> RunLog:
        """An unchanged run must come out the same. If it does so without what no score needs, that is left out."""
        if self.report and first.report is None:
            raise Undecided("report")
        choices = rerunner.needed(first.statements.values()), rerunner.chosen
        for rerunner.chosen in choices:
            again = rerunner.run()
            spots = first.meetings.keys() & again.meetings.keys() if self.report else first.meetings
            if first.has_report_of(again) and not any(first.has_changed(again, spot) for spot in spots):
                return again
        raise Undecided("random")

    def _verdict(self, rerunner: Rerunner, plain: RunLog) -> StudyVerdict:
        if not rerunner.tables.total_rows:
            raise Undecided("table")
        for rerunner.weak in (False, True) if self.report else (False,):
            plain = rerunner.run() if rerunner.weak else plain
            target = self.target.among(rerunner.tables) if self.target else guess_target(rerunner, plain)
            if not target:
                continue
            scores = find_scores(rerunner, plain, target)
            experiments = Experiments(
                rerunner, plain, scores, target, self._timeline(rerunner.tables, target)
            )
            kinds = ("weak",) if rerunner.weak else ("metric", "operator", "search")
            latest_first = [score for score in reversed(scores.values()) if score.spot.kind in kinds]
            found = (examine_report if self.report else examine_all)(experiments, latest_first)
            if isinstance(found, Leakage):
                return replace(self._described(found, experiments, rerunner), target=target[0].name)
            if found:
                lines = [score.spot.line for score in found]
                return StudyVerdict(scored_at=lines, reached_a_fit=experiments.reached_a_fit)
            rerunner.ignored.clear()
        raise Undecided("score")

    def _timeline(self, tables: Tables, target: list[LoadedColumn]) -> Timeline:
        if not self.time:  # By a column of dates if there is one, and else as the rows stand.
            clock = [column for column in tables.columns if column.times() is not None][:1]
            order = np.argsort(tables.in_rows(clock, LoadedColumn.times), kind="stable")
            return Timeline(np.argsort(order).astype(float), clock, is_declared=False)
        clock = self.time.among(tables) or [
            # The program need not load it.
            LoadedColumn(self.time.name, typed(self.time.cells), column.first_row)
            for column in target
            if len(column.values) == len(self.time.cells)
        ]
        times = tables.in_rows(clock, lambda column: column.codes if column.is_number else column.times())
        if np.isnan(times).all():
            raise Undecided("clock")
        return Timeline(np.nan_to_num(times, nan=-np.inf), clock, is_declared=True)

    def _described(self, leak: Leakage, experiments: Experiments, rerunner: Rerunner) -> StudyVerdict:
        trial, culprit = leak.trial, None
        verdict = StudyVerdict(leak.kind, scored_at=[(trial.part.score if trial else leak.score).spot.line])
        if trial:
            verdict = replace(
                verdict,
                changed_what=trial.what,
                scored=np.unique(trial.part.rows),
                changed=np.unique(trial.changed),
                moved=np.unique(trial.part.rows[trial.moved]),
            )
        with suppress(Exception):  # Whatever goes wrong here, the leak stands.
            culprit = culprit_of(leak, experiments, rerunner) if self.explains else None
        lines = [culprit.line, culprit.made_at] if culprit else []
        lines += [leak.score.spot.line] if leak.kind == "selection" else []
        verdict = replace(verdict, lines=[line for line in lines if line])
        return replace(verdict, value=culprit.name, helper=culprit.helper) if culprit else verdict
