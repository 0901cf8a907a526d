"""The tables for a spreadsheet: grades.csv, and answers.csv with every written answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from numgrade.grading.store import Store
from numgrade.marks.book import Book, Student
from numgrade.marks.marking import NOTHING, WrittenMark
from numgrade.model.messages import printable
from numgrade.render.spreadsheet import Table

_LONGEST_CELL = 30_000  # Excel breaks a row at 32,767 characters.


@dataclass(frozen=True)
class Answer:
    student: str
    exercise: str
    mark: WrittenMark
    text: str


def points(score: float) -> str:
    """Without the noise that adding floats leaves."""
    return f"{round(score, 6):.12g}"


def to_csv(rows: Iterable[Sequence[str | float | None]]) -> bytes:
    def text(cell: str | float | None) -> str:
        return "" if cell is None else cell if isinstance(cell, str) else points(cell)

    return Table([list(map(text, row)) for row in rows]).to_bytes()


def grades_csv(book: Book) -> bytes:
    rows = [
        [
            student.label,
            *("EX" if m.status == "excused" else m.score for m in student.marks.values()),
            student.total(),
        ]
        for student in book.students
    ]
    return to_csv([["student", *book.exercises, "total"], *rows])


def written_answers(book: Book, store: Store) -> list[Answer]:
    """A question at a time, as one marks them."""
    answers = []
    for name, sheet in book.exercises.items():
        theirs = dict.fromkeys(a for student in book.students for a in _answers_of(student, name, store))
        answers += [answer for part in sheet.written for answer in theirs if answer.mark.part == part]
    return answers


def _answers_of(student: Student, exercise: str, store: Store) -> list[Answer]:
    """Under the group's name if they are a group's, so that they are read and marked once."""
    attempt = student.marks[exercise].attempt
    parts = [part for part in student.marks[exercise].written if part.answer != NOTHING or part.score is None]
    if not (attempt and attempt.work and parts):
        return []
    texts = store.work(attempt.work, with_data=False).written if attempt.answers else {}
    marked_alone = any(decision.part and decision.student == student.label for decision in student.decisions)
    name = attempt.person.name if attempt.person in student.who.groups and not marked_alone else student.label
    return [Answer(name, exercise, part, printable(texts.get(part.part, ""))) for part in parts]


def answers_csv(answers: list[Answer]) -> bytes:
    """`about` ties a mark to the words that were read. Its # keeps a spreadsheet from making it a number."""
    head = ["student", "exercise", "part", "answer", "out_of", "score", "comment", "about"]
    rows = [
        (
            a.student,
            a.exercise,
            w.part,
            a.text[:_LONGEST_CELL],
            w.question.points,
            w.score,
            w.comment,
            f"#{w.answer}",
        )
        for a, w in ((answer, answer.mark) for answer in answers)
    ]
    return to_csv([head, *rows])
