"""The student's page, the class report and the page of written answers."""

import base64
import hashlib
import shlex
import textwrap
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path

import jinja2

from numgrade.course.model import Course
from numgrade.course.templates import environment, render
from numgrade.grading.records import Attempt
from numgrade.marks.book import Book, Student
from numgrade.marks.mark import maximum, total
from numgrade.marks.open_questions import open_questions
from numgrade.model.findings import CODES, Picture
from numgrade.model.messages import printable
from numgrade.render.spreadsheet import points
from numgrade.reports.results import Result
from numgrade.reports.tables import WrittenAnswer
from numgrade.reports.tally import Tally


class _Compiled(jinja2.FileSystemBytecodeCache):
    """Compiled templates, kept where Python keeps this module's code and, like that, only if it may write."""

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


@cache
def page_environment(course: Course, lang: str) -> jinja2.Environment:
    """Kept, since compiling a template takes far longer than rendering it."""
    catalog = course.catalog(lang)

    def svg(picture: Picture) -> str:
        from numgrade.render import pictures  # Most pages have none, and the probes import numpy.

        return pictures.svg(picture, catalog)

    env = environment(course.root, catalog)
    env.bytecode_cache = _Compiled(
        str(Path(cache_from_source(__file__)).parent), f"%s.jinja-{jinja2.__version__}"
    )
    env.globals.update(lang=lang)
    env.filters.update(points=points, printable=printable, dedent=textwrap.dedent, svg=svg)
    return env


def shown_marks(student: Student, book: Book) -> list[str]:
    """A classmate's stray file is no exercise that this student has missed."""
    shown = [n for n, mark in student.marks.items() if book.exercises[n].certain or mark.status != "missing"]
    return shown or list(student.marks)


def feedback_page(student: str, results: list[Result], course: Course, lang: str) -> bytes:
    marks = [result.mark for result in results]
    env = page_environment(course, lang)
    page = render(
        env, "feedback.html.j2", student=student, results=results, total=total(marks), most=maximum(marks)
    )
    return page.encode()


def class_report(tally: Tally, book: Book, out: Path, course: Course) -> bytes:
    env = page_environment(course, book.records.lang)
    script = render(env, "report.js")
    found = {code for row in tally.rows for code in row.codes}
    page = render(
        env,
        "report.html.j2",
        tally=tally,
        book=book,
        run=book.records,
        codes=[code for code in CODES if code in found],
        script=script,
        # The page's policy admits this one script, by its hash.
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        where=lambda attempt: where(attempt, book),
        questions=open_questions(book, out.resolve()),
        out=out.resolve(),
        zero_absent=shlex.join(["numgrade", "assignment", str(out.resolve()), "--zero-absent"]),
    )
    return page.encode(errors="backslashreplace")


def answers_page(answers: list[WrittenAnswer], book: Book, out: Path, course: Course) -> bytes:
    env = page_environment(course, book.records.lang)
    enter = shlex.join(
        ["numgrade", "adjust", str(out.resolve()), "--from", str(out.resolve() / "answers.csv")]
    )
    return render(env, "answers.html.j2", answers=answers, book=book, command=enter).encode(errors="replace")


def where(attempt: Attempt | None, book: Book) -> str:
    """Where an instructor finds the upload. Empty where that is not known."""
    if not (attempt and (path := book.records.downloads[attempt.download].path)):
        return ""
    return printable(f"{path}: {attempt.place or attempt.person.name}")
