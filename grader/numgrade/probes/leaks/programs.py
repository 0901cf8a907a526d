"""Leaks in a whole program, which reads a table in its top-level cells and reports an error."""

import csv
import io
from dataclasses import replace
from pathlib import Path

import numpy as np

from numgrade.checks.comparing import wrong_type
from numgrade.checks.functions import Submission
from numgrade.checks.program import Program
from numgrade.instrument.numbers import differ, flat_numbers
from numgrade.instrument.studies.held_out import Declared, HeldOut, StudyVerdict
from numgrade.model.errors import GradingFault
from numgrade.model.findings import CheckFailed, Finding, Picture
from numgrade.model.grades import CannotTell
from numgrade.model.messages import Message, say
from numgrade.probes.leaks.locating import name_value, show_rows, with_lines
from numgrade.runtime.rerun import Values
from numgrade.source.statements import Located

_MOST_DRAWN = 32

_MENDS = {
    "preprocessing": say(
        "Split first. Take each mean, scale, limit and choice of columns from the training rows alone, and apply "
        "it unchanged to the others. In a cross-validation, a Pipeline does that for each fold."
    ),
    "selection": say(
        "Choose by a validation part, or by cross-validation within the training rows. Then measure the error "
        "once, on rows that had no say in the choice."
    ),
    "overlap": say(
        "Set the test rows aside before you copy, sample or fit anything, and fit the model to the other rows only."
    ),
    "future": say(
        "Train on earlier rows and test on later ones, without shuffling. Build each row's features from earlier "
        "rows only, and take every statistic from the training rows."
    ),
}
# Why no experiment can tell, by the watch's word for it.
_REASONS = {
    "table": say("The program loads no table that the experiments can change."),
    "score": say("No place was found where predictions are compared with a column of the table."),
    "training": say("Every score that was found is measured on the training rows."),
    "report": say("Run again from the top, the program does not give the reported variable a number."),
    "random": say("Run twice with the same seeds, the program gives different results."),
    "rows": say("On changed data the program fails, or scores other rows."),
    "folds": say("The predictions of several folds are scored together, and the folds cannot be told apart."),
    "alone": say(
        "Each row is scored alone, and reaches the fit that predicts it, perhaps by way of a scaler."
    ),
    "clock": say("The time column was not found, or holds neither numbers nor dates."),
    "time": say("The experiments need more time or memory than they are given."),
}


def assert_held_out(
    submission: Submission, name: str, *, table: str, target: str, time: str | None = None
) -> None:
    """The variable `name` is an error on rows of `table` that nothing was learned from and that chose nothing.

    `table` is a supplied CSV file, and `target` the column that is predicted. `time` names a column that orders
    the rows: no prediction may then depend on a later one. Where no experiment can tell, the mark is left open.
    """
    __tracebackhide__ = True
    columns = columns_of(Path(table).read_bytes())
    for lacking in {target, time or target} - columns.keys():
        raise ValueError(f"{table} has no column {lacking!r}; it has {', '.join(columns)}")
    value, harness = getattr(submission, name), submission._harness
    if not flat_numbers(value).size or not np.isfinite(flat_numbers(value)).all():
        raise CheckFailed(
            Finding("wrong-result", wrong_type(Message(name), value, say("a finite number")), name)
        )
    clock = Declared(time, columns[time]) if time else None
    seconds = harness.limits.total_cpu_seconds / 2
    verdict = examine(
        harness.program, HeldOut(seconds, name, Declared(target, columns[target]), clock, harness.explains)
    )
    if verdict.kind:
        raise CheckFailed(finding_of(verdict, harness.program, name))
    if verdict.undecided in ("table", "score") and _ignores(harness.program, name, table, columns, target):
        message = say(
            "%(name)s stays the same when the %(target)s in %(table)s is changed, so it is no error that your code "
            "measures on that table.",
            name=name,
            target=target,
            table=table,
        )
        hint = say("Let your code work the number out from the predictions. Do not type it in.")
        raise CheckFailed(Finding("wrong-result", message, name, hint=hint))
    if verdict.undecided:
        reason = say(
            "numgrade cannot tell whether %(name)s was measured on held-out rows. %(reason)s",
            name=name,
            reason=reason_of(verdict),
        )
        raise CannotTell("cannot test for leaks", reason)


def examine(program: Program, watch: HeldOut, statements: list[Located] | None = None) -> StudyVerdict:
    outcome = program.rerun(watch, statements=statements, seconds=1.5 * watch.seconds)
    if outcome.failure and outcome.failure.kind == "raised":  # The student's exceptions do not get this far.
        raise GradingFault(f"the search for leaks failed: {outcome.failure.types[0]}: {outcome.failure.text}")
    return StudyVerdict(undecided="time") if outcome.failure else StudyVerdict(**outcome.value)


def reason_of(verdict: StudyVerdict) -> Message:
    return _REASONS[verdict.undecided]


def finding_of(verdict: StudyVerdict, program: Program, name: str | None) -> Finding:
    """For a verdict with a leak. Without the `name` of a variable, it speaks of the score by its line."""
    place = program.place(verdict.scored_at[0])
    score = name or say("the score at %(place)s", place=place.label if place else "?")
    message = {
        "preprocessing": say(
            "Preprocessing leak: %(score)s is measured on rows that helped to prepare the data.", score=score
        ),
        "selection": say(
            "Selection leak: %(score)s is measured on rows that also chose the model.", score=score
        ),
        "overlap": say("Overlap: %(score)s is measured on rows that the model was trained on.", score=score),
        "future": say(
            "Leak from the future: the predictions behind %(score)s use values not yet known.", score=score
        ),
    }[verdict.kind]
    finding = Finding("leak", message, name or "", picture=_picture(verdict), hint=_MENDS[verdict.kind])
    finding = with_lines(finding, program, [(file, line) for file, line in verdict.lines])
    if not verdict.changed_what:
        detail = say(
            "Whichever candidate is made to score best on these rows, its score becomes the reported one."
        )
        return replace(finding, details=(detail,))
    if verdict.value and verdict.kind != "selection":
        value = name_value(verdict.value, verdict.helper)
        return replace(
            finding, details=(say("%(value)s is computed from rows that it must not see.", value=value),)
        )
    return finding


def _picture(verdict: StudyVerdict) -> Picture | None:
    scored, changed, moved = (
        np.asarray(rows, int) for rows in (verdict.scored, verdict.changed, verdict.moved)
    )
    if not len(moved):
        return None
    words = {"changed": show_rows(changed), "moved": show_rows(moved), "target": verdict.target}
    caption = {
        "targets": say(
            "Changing only the %(target)s of rows %(changed)s moved the predictions for rows %(moved)s.",
            **words,
        ),
        "features": say(
            "Changing only the features of rows %(changed)s moved the predictions for rows %(moved)s.",
            **words,
        ),
        "scores": say(
            "Changing only which candidate scores best on rows %(changed)s moved the predictions for rows %(moved)s.",
            **words,
        ),
    }[verdict.changed_what]
    drawn = np.union1d(scored[:: len(scored) // _MOST_DRAWN + 1], moved[:: len(moved) // 3 + 1])
    marked = {
        "changed": np.intersect1d(drawn, changed).tolist(),
        "moved": np.intersect1d(drawn, moved).tolist(),
    }
    return Picture("rows", caption, {"rows": drawn.tolist(), **marked})


def columns_of(content: bytes) -> dict[str, tuple[str, ...]]:
    """Those of a CSV file, by their headings."""
    rows = csv.reader(io.StringIO(content.decode("utf-8-sig", "replace"), newline=""))
    return {name: tuple(cells) for name, *cells in zip(*filter(None, rows))}


def _ignores(
    program: Program, name: str, table: str, columns: dict[str, tuple[str, ...]], target: str
) -> bool:
    """Whether the variable has the same value when the table's targets stand in other rows."""
    shuffled = columns | {target: np.random.default_rng(0).permutation(columns[target]).tolist()}
    csv.writer(text := io.StringIO()).writerows([list(shuffled), *zip(*shuffled.values())])
    runs = [program.rerun(Values((name,)), files) for files in ({}, {table: text.getvalue().encode()})]
    if any(run.failure or name not in run.value for run in runs):
        return False
    return not differ(*(flat_numbers(run.value[name]) for run in runs))
