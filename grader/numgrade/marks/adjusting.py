"""From what an instructor asks for, on the command line or in a table, to decisions."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from numgrade.marks.book import Book, Student
from numgrade.marks.decisions import Decision, decision
from numgrade.marks.identity import key
from numgrade.marks.tables import points
from numgrade.model.errors import UsageError
from numgrade.render.spreadsheet import as_text, read_table


@dataclass(frozen=True)
class Request:
    student: str
    exercise: str = ""
    part: str = ""
    score: float | None = None
    excused: bool = False
    extension: str = ""
    attempt: str = ""
    reason: str = ""
    about: str = ""  # The answer that the marker read, where a table says so.


def decide(request: Request, book: Book) -> list[Decision]:
    """Nothing, if the same has just been decided: a command may be run twice."""
    if [request.score is not None, request.excused, bool(request.extension), bool(request.attempt)].count(
        True
    ) != 1:
        raise UsageError("Give one of a score, an excusal, an extension and an attempt.")
    if request.part and request.score is None:
        raise UsageError("A written part takes only a score.")
    if not (request.reason.strip() or request.part):
        raise UsageError("Give a reason, which the student will read.")
    person, students = book.find(request.student)
    student = students[0]
    name = student.label if person == student.person else person.name
    common = {"student": name, "id": key(person), "reason": request.reason.strip()}
    made = [decision(**common, **fields) for fields in _fields(request, student, book)]
    return [new for new in made if not all(_is_last(new, member) for member in students)]


def decide_table(file: Path, book: Book) -> list[Decision]:
    """All rows or none. A row that decides nothing, as one that is not marked yet, is passed over."""
    head, *rows = read_table(file).rows or [[]]
    columns = [title.strip().casefold() for title in head]
    if "student" not in columns or not {"score", "excused", "extension", "attempt"} & {*columns}:
        raise UsageError(f"{file} needs a header with student, exercise, score and reason.")
    labels = {as_text(name): name for student in book.students for name in (student.group, student.label)}
    decisions = []
    taken: dict[tuple, Request] = {}
    for number, row in enumerate(rows, 2):
        cells = dict(zip(columns, row))
        try:
            if request := _request(cells, labels):
                subject = request.student, request.exercise, request.part, bool(request.extension)
                if taken.setdefault(subject, request) != request:
                    raise UsageError("An earlier row decides this otherwise. Keep one of the two.")
                decisions += decide(request, book)
        except UsageError as error:
            raise UsageError(f"{file}, row {number}: {error} Nothing was entered.") from None
    return decisions


def decide_settings(settings: Mapping[str, Any], book: Book) -> list[Decision]:
    """Those of the `settings` that are given, and differ from what holds."""
    for name in settings.get("exercises") or ():
        if name not in book.records.sheets:
            raise UsageError(f"{name} has not been graded here. Grade it first, with -e.")
    new = {k: value for k, value in settings.items() if value not in (None, getattr(book.policy, k))}
    return [decision(**new)] if new else []


def _request(cells: dict[str, str], labels: dict[str, str]) -> Request | None:
    def cell(title: str) -> str:
        return cells.get(title, "").strip()

    score, reason = cell("score"), cell("reason") or cell("comment")
    reason = reason[1:] if as_text(reason[1:]) == reason else reason
    excused = score.upper() == "EX" or cell("excused").casefold() not in ("", "no", "n", "false", "0")
    if not (score or excused or cell("extension") or cell("attempt")):
        if reason:
            raise UsageError("It has a comment but no score.")
        return None
    try:
        number = float(score.replace(",", ".")) if score and score.upper() != "EX" else None
    except ValueError:
        raise UsageError(f"{score} is not a number.") from None
    student = labels.get(cells.get("student", ""), cell("student"))
    asked = number, excused, cell("extension"), cell("attempt")
    return Request(student, cell("exercise"), cell("part"), *asked, reason, cell("about").removeprefix("#"))


def _fields(request: Request, student: Student, book: Book) -> Iterator[dict[str, object]]:
    names = book.counted([request.exercise]) if request.exercise else list(book.exercises)
    if request.extension:
        yield {"exercise": request.exercise, "extension": request.extension}
        return
    if len(names) > 1 and not request.excused:
        raise UsageError(f"Say which exercise: {', '.join(names)}.")
    for name in names:
        mark = student.marks[name]
        fields: dict[str, object] = {"exercise": name, "about": mark.about}
        if request.excused:
            yield fields | {"excused": True}
        elif request.attempt:
            if request.attempt not in (known := [attempt.content for attempt in student.attempts(name)]):
                raise UsageError(
                    f"{student.label} has no attempt {request.attempt}. Theirs: {', '.join(known) or 'none'}."
                )
            yield fields | {"counts": request.attempt}
        elif request.part:
            yield fields | _written(request, student, name, book)
        else:
            yield fields | {"score": _within(request.score, mark.max_score), "out_of": mark.max_score}


def _written(request: Request, student: Student, name: str, book: Book) -> dict[str, object]:
    questions = book.exercises[name].written
    if request.part not in questions:
        raise UsageError(
            f"{name} has no written part {request.part}. It has: {', '.join(questions) or 'none'}."
        )
    answers = {written.part: written.answer for written in student.marks[name].written}
    if not answers:
        raise UsageError(f"A decision settles all of {name} for {student.label}. Undo that first.")
    # A mark for words that have since been replaced is kept, but does not count for the new ones.
    about = request.about or answers[request.part]
    return {
        "part": request.part,
        "score": _within(request.score, questions[request.part].points),
        "about": about,
    }


def _within(score: float | None, most: float) -> float:
    if score is None or math.isnan(score) or not 0 <= score <= most:
        raise UsageError(f"The score must lie between 0 and {points(most)}.")
    return score


def _is_last(new: Decision, student: Student) -> bool:
    rivals = [
        old
        for old in student.decisions
        if (old.part, bool(old.extension)) == (new.part, bool(new.extension))
        and (old.exercise == new.exercise or "" in (old.exercise, new.exercise))
    ]
    return bool(rivals) and replace(rivals[-1], date=new.date, student=new.student) == new
