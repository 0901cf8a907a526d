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
from numgrade.grading.store import Store
from numgrade.marks.book import Book, Student
from numgrade.marks.mark import maximum, total
from numgrade.marks.open_questions import open_questions
from numgrade.model.findings import CODES, Picture
from numgrade.model.messages import Message, printable
from numgrade.render.spreadsheet import points
from numgrade.reports.alike import Alike
from numgrade.reports.annotations import annotated
from numgrade.reports.notebook_view import answer_beyond
from numgrade.reports.results import Result, work_of
from numgrade.reports.safe_html import code_html, markdown_html
from numgrade.reports.tables import WrittenAnswer
from numgrade.reports.tally import Tally


class _CacheOnDisk(jinja2.FileSystemBytecodeCache):
    """Compiled templates, kept where Python keeps this module's code and, like that, only if it may write."""

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


@cache
def page_environment(course: Course, lang: str) -> jinja2.Environment:
    """The templates of the pages, with their filters. Cached, since compiling takes longer than rendering."""
    catalog = course.catalog(lang)

    def svg(picture: Picture) -> str:
        from numgrade.render import pictures  # Most pages have none, and the probes import numpy.

        return pictures.svg(picture, catalog)

    def markdown(text: str | Message) -> str:
        return markdown_html((text if isinstance(text, Message) else Message(text)).render(catalog))

    env = environment(course.root, catalog)
    env.bytecode_cache = _CacheOnDisk(
        str(Path(cache_from_source(__file__)).parent), f"%s.jinja-{jinja2.__version__}"
    )
    env.globals.update(lang=lang, _=env.globals["gettext"])  # Jinja2's own _ looks that up at each call.
    env.filters.update(points=points, printable=printable, dedent=textwrap.dedent, svg=svg)
    env.filters.update(markdown=markdown, code_html=lambda code, lines=(): code_html(code, tuple(lines)))
    return env


def shown_marks(student: Student, book: Book) -> list[str]:
    """The exercises on this student's page. One that only a classmate's stray file brought in is left off."""
    shown = [n for n, mark in student.marks.items() if book.exercises[n].certain or mark.status != "missing"]
    return shown or list(student.marks)


def feedback_page(student: str, results: list[Result], store: Store, course: Course, lang: str) -> bytes:
    marks = [result.mark for result in results]
    notebooks, answers = {}, {}
    for result in results:
        # While it is open which work counts, none is handed back.
        is_settled = result.mark.checked or result.mark.score is not None
        if is_settled and (work := work_of(result.mark, store)):
            cells = notebooks[result.exercise] = annotated(work, result)
            for part in work.written:
                answers[result.exercise, part] = answer_beyond((cell.shown for cell in cells), work, part)
    page = render(
        page_environment(course, lang),
        "feedback.html.j2",
        student=student,
        results=results,
        total=total(marks),
        most=maximum(marks),
        notebooks=notebooks,
        answers=answers,
    )
    return page.encode(errors="replace")


@cache
def script_of(env: jinja2.Environment, template: str) -> dict[str, str]:
    """A page's one script, and the hash by which its policy admits it."""
    script = render(env, template)
    return {"script": script, "digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}


def class_report(tally: Tally, alike: list[Alike], book: Book, out: Path, course: Course) -> bytes:
    env = page_environment(course, book.records.lang)
    found = {code for row in tally.rows for code in row.codes}
    page = render(
        env,
        "report.html.j2",
        tally=tally,
        book=book,
        run=book.records,
        codes=[code for code in CODES if code in found],
        alike=alike,
        **script_of(env, "report.js"),
        where=lambda attempt: where(attempt, book),
        questions=open_questions(book, out.resolve()),
        out=out.resolve(),
        zero_absent=shlex.join(["numgrade", "assignment", str(out.resolve()), "--zero-absent"]),
    )
    return page.encode(errors="backslashreplace")


def answers_page(answers: list[WrittenAnswer], book: Book, out: Path, course: Course) -> bytes:
    env = page_environment(course, book.records.lang)
    folder = str(out.resolve())
    commands = {
        "mark": shlex.join(["numgrade", "mark", folder]),
        "command": shlex.join(["numgrade", "adjust", folder, "--from", "FILE"]),
    }
    return render(env, "answers.html.j2", answers=answers, book=book, **commands).encode(errors="replace")


def where(attempt: Attempt | None, book: Book) -> str:
    """Where an instructor finds the upload. Empty where that is not known."""
    if not (attempt and (path := book.records.downloads[attempt.download].path)):
        return ""
    return printable(f"{path}: {attempt.place or attempt.person.name}")
