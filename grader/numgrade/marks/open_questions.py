"""The one list of what a person has yet to settle in an output folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from numgrade.marks import questions
from numgrade.marks.book import Book, Student
from numgrade.marks.questions import Answer, Question
from numgrade.model.messages import Message

EDITED_TABLES = "*-edited-*.csv"


@dataclass(frozen=True)
class OpenQuestion:
    """A question, with every student and exercise that it keeps open. With none, it keeps all totals open."""

    question: Question
    marks: list[tuple[Student, str]] = field(default_factory=list)

    def commands_for_all(self, out: Path) -> Iterator[tuple[Message, str]]:
        return ((a.text, a.command(out)) for a in self.question.answers if not a.personal)

    def commands_for(self, student: Student, exercise: str, out: Path) -> Iterator[tuple[Message, str]]:
        question = student.marks[exercise].question or self.question
        return ((a.text, a.command(out, student.label, exercise)) for a in question.answers if a.personal)


def open_questions(book: Book, out: Path, exercises: Sequence[str] = ()) -> list[OpenQuestion]:
    """Those on the named `exercises`, or on the whole assignment. Each cause stands once."""
    general = [
        *map(questions.edited_table, sorted(out.glob(EDITED_TABLES))),
        *map(questions.unplaced, book.unplaced),
    ]
    if book.uncertain and not exercises:
        general.append(questions.which_exercises(book.exercises))
    by_cause: dict[tuple, OpenQuestion] = {}
    for student in book.students:
        for name in exercises or book.exercises:
            if question := student.marks[name].question:
                cause = str(question.text), *(a.options for a in question.answers if not a.personal)
                by_cause.setdefault(cause, OpenQuestion(question)).marks.append((student, name))
    return [*map(OpenQuestion, general), *by_cause.values()]


def acceptable_causes(book: Book) -> set[str]:
    """What `adjust --accept` may be given."""
    asked = (mark.question for student in book.students for mark in student.marks.values() if mark.question)
    answers: Iterator[Answer] = (answer for question in asked for answer in question.answers)
    offered = {answer.options[1] for answer in answers if answer.options[:1] == ("--accept",)}
    return offered | {d.accept for d in book.decisions if d.accept} | set(questions.GENERAL_CAUSES)
