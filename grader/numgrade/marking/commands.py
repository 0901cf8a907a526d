"""Answering an open question from the page: a form is the question's own command, with its blanks filled in."""

import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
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
    """One way to answer an open question, for one student or for all."""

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
        """Whether the page may run it. One that grades, or reads a file of this machine, is only shown."""
        takes_file = "FILE" in self.blanks or "--from" in self.answer.options
        return self.answer.verb in ("adjust", "assignment") and not takes_file

    def run(self, out: Path, typed: Mapping[str, str], marker: str) -> None:
        """With each blank as the marker has `typed` it."""
        options = [typed.get(word, "") if word in self.blanks else word for word in self.answer.options]
        if self.answer.verb == "adjust":
            options += ["--marker", marker]
        line = replace(self.answer, options=tuple(options)).command(
            out.resolve(), self.student, self.exercise
        )
        run_numgrade(shlex.split(line.replace("\0", ""))[1:])


def run_numgrade(arguments: Sequence[str]) -> None:
    """It reports what has changed on our terminal. Raises UsageError with what it says, if it is refused."""
    command = [sys.executable, "-P", "-m", "numgrade", *arguments]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True)
    if done.returncode > 1 or (done.returncode and done.stderr):  # 1 alone means that questions are open.
        raise UsageError(done.stderr.strip().splitlines()[-1].removeprefix("numgrade: "))


def commands_for_all(asked: OpenQuestion) -> list[Command]:
    return [Command(answer) for answer in asked.question.answers if not answer.personal]


def commands_for(student: Student, exercise: str) -> list[Command]:
    mark = student.marks[exercise]
    about = tuple(attempt.content for attempt in mark.latest)
    answers = mark.question.answers if mark.question else ()
    return [Command(answer, student.label, exercise, about) for answer in answers if answer.personal]
