"""Answering an open question from the page: a form is the question's own command, with its blanks filled in."""

import shlex
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from numgrade.grading.records import digest
from numgrade.marks.book import Student
from numgrade.marks.open_questions import OpenQuestion
from numgrade.marks.questions import Answer
from numgrade.model.errors import UsageError

_BLANKS = ("N", "TEXT", "DATE", "STUDENT", "NAME", "FILE")


@dataclass(frozen=True)
class Command:
    answer: Answer
    student: str = ""
    exercise: str = ""
    about: tuple[str, ...] = ()  # The attempts that the marker was asked about.

    @property
    def key(self) -> str:
        return digest(self)

    @property
    def blanks(self) -> list[str]:
        return [word for word in self.answer.options[1:] if word in _BLANKS]

    @property
    def is_form(self) -> bool:
        """Grading takes long, and a colleague's browser has no business with this machine's files."""
        takes_file = "FILE" in self.blanks or "--from" in self.answer.options
        return self.answer.verb in ("adjust", "assignment") and not takes_file

    def run(self, out: Path, typed: Mapping[str, str], marker: str) -> None:
        """It reports what has changed on our terminal. Raises UsageError with what it says, if it is refused."""
        filled = [typed.get(word, "") if word in self.blanks else word for word in self.answer.options]
        answer = replace(
            self.answer, options=(*filled, *("--marker", marker) * (self.answer.verb == "adjust"))
        )
        _, *words = shlex.split(answer.command(out.resolve(), self.student, self.exercise).replace("\0", ""))
        done = subprocess.run(
            [sys.executable, "-P", "-m", "numgrade", *words], stderr=subprocess.PIPE, text=True
        )
        if done.returncode > 1 or (done.returncode and done.stderr):
            raise UsageError(done.stderr.strip().splitlines()[-1].removeprefix("numgrade: "))


def commands_for_all(asked: OpenQuestion) -> list[Command]:
    return [Command(answer) for answer in asked.question.answers if not answer.personal]


def commands_for(student: Student, exercise: str) -> list[Command]:
    mark = student.marks[exercise]
    about = tuple(attempt.content for attempt in mark.latest)
    answers = mark.question.answers if mark.question else ()
    return [Command(answer, student.label, exercise, about) for answer in answers if answer.personal]
