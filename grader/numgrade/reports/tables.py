"""The tables for a spreadsheet: grades.csv, and answers.csv with every written answer."""

from dataclasses import dataclass, field

from numgrade.grading.records import NOTHING
from numgrade.grading.store import Store
from numgrade.marks.book import Book, Student
from numgrade.marks.decision_table import about_cell
from numgrade.marks.hand_scores import WrittenMark
from numgrade.model.messages import printable
from numgrade.render.spreadsheet import to_csv

_LONGEST_CELL = 30_000  # Excel breaks a row at 32,767 characters.


@dataclass(frozen=True)
class WrittenAnswer:
    student: str
    exercise: str
    mark: WrittenMark
    text: str
    label: str = field(compare=False)  # Of that student, or of one member of that group.


def grades_csv(book: Book) -> bytes:
    rows = [
        [
            student.label,
            *("EX" if m.status == "excused" else m.score for m in student.marks.values()),
            None if book.uncertain else student.total(),
        ]
        for student in book.students
    ]
    return to_csv([["student", *book.exercises, "total"], *rows])


def written_answers(book: Book, store: Store) -> list[WrittenAnswer]:
    """The class's answers, ordered by question, as they are marked."""
    answers = []
    for name, exercise in book.exercises.items():
        theirs = dict.fromkeys(a for student in book.students for a in _answers_of(student, name, store))
        answers += [answer for part in exercise.written for answer in theirs if answer.mark.part == part]
    return answers


def _answers_of(student: Student, exercise: str, store: Store) -> list[WrittenAnswer]:
    """Under the group's name if they are a group's, so that they are read and marked once."""
    attempt = student.marks[exercise].attempt
    parts = [part for part in student.marks[exercise].written if part.answer != NOTHING or part.score is None]
    if not (attempt and attempt.work and parts):
        return []
    texts = (
        store.work(attempt.work, with_data=False).written if set(attempt.answers.values()) - {NOTHING} else {}
    )
    name = student.credited(exercise)
    return [WrittenAnswer(name, exercise, p, printable(texts.get(p.part, "")), student.label) for p in parts]


def answers_csv(answers: list[WrittenAnswer]) -> bytes:
    head = ["student", "exercise", "part", "answer", "out_of", "score", "comment", "about"]
    rows = [
        (
            a.student,
            a.exercise,
            w.part,
            a.text[:_LONGEST_CELL],
            w.asked.points,
            w.score,
            w.comment,
            about_cell(w.answer, w.score, w.comment),
        )
        for a, w in ((answer, answer.mark) for answer in answers)
    ]
    return to_csv([head, *rows])
