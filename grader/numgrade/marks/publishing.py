"""Writing the output folder's pages and tables. Only students' pages that are out of date are written."""

import csv
import hashlib
import io
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import replace
from itertools import count
from pathlib import Path

import msgspec

from numgrade.course.model import Course
from numgrade.grading import fingerprints, format_1
from numgrade.grading.records import Records, digest
from numgrade.grading.store import Store
from numgrade.marks import pages, tables
from numgrade.marks.book import Book, Student, make_book
from numgrade.marks.results import results_of
from numgrade.marks.results_file import results_file
from numgrade.marks.tally import Tally
from numgrade.model.files import write_whole
from numgrade.model.grades import Result

_PAGES_PER_TASK = 10


class _Published(msgspec.Struct):
    """What we last wrote. A table has its last two versions, since a kill may come before or after the write."""

    pages: dict[str, str] = {}
    tables: dict[str, list[str]] = {}


def publish(
    store: Store,
    book: Book,
    course: Course,
    submit: Callable[..., Future] | None = None,
    before: Book | None = None,
    entered: Path | None = None,
) -> list[Path]:
    """Returns where tables that a person had edited have been put, unless they were just `entered`.

    `submit` shares out the students' pages. `before` tells what a folder of format 1 had written.
    """
    course = replace(course, names=tuple(name for name in course.names if name in book.exercises))
    out, receipt = store.folder, store.private / "published.json"
    if receipt.exists():
        old = msgspec.json.decode(receipt.read_bytes(), type=_Published)
    else:
        earlier = before or book
        written = {"grades.csv": [_rows(tables.grades_csv(earlier))]}
        old = _Published({student.page.name: "" for student in earlier.students}, written)

    answers = tables.written_answers(book, store)
    new_tables = {"grades.csv": tables.grades_csv(book)}
    if "answers.csv" in old.tables or any(sheet.written for sheet in book.exercises.values()):
        new_tables["answers.csv"] = tables.answers_csv(answers)
    look = fingerprints.of_pages(course, book.records.lang)
    new = _Published({student.page.name: _state(student, book, look) for student in book.students})

    kept = []
    for name, content in new_tables.items():
        file = out / name
        found = [_rows(file.read_bytes())] if file.exists() else []
        if found and found[0] not in old.tables.get(name, ()) and not (entered and file.samefile(entered)):
            kept.append(_set_aside(file))
            found = []
        new.tables[name] = [*found, _rows(content)]
    # Old pages go first, so a page that exists is never out of date.
    for name in {*old.pages, *new.pages}:
        if old.pages.get(name) != new.pages.get(name):
            (out / "feedback" / name).unlink(missing_ok=True)
    write_whole(receipt, msgspec.json.encode(new))

    due = [student for student in book.students if not (out / student.page).exists()]
    tasks = []
    if submit and len(due) > _PAGES_PER_TASK:
        sheets = {name: replace(sheet, scores={}) for name, sheet in book.exercises.items()}
        bare = Book(Records(book.records.seed, book.records.lang), book.policy, sheets, [])
        for start in range(0, len(due), _PAGES_PER_TASK):
            tasks.append(submit(_write_pages, store, due[start : start + _PAGES_PER_TASK], bare, course))
    else:
        _write_pages(store, due, book, course)
    _write_summary(store, book, course)
    if "answers.csv" in new_tables:
        write_whole(out / "answers.html", pages.answers_page(answers, book, out, course))
    for name, content in new_tables.items():
        write_whole(out / name, content)
    for task in tasks:
        task.result()
    return kept


def publish_results(folder: Path, results: Iterable[Result], course: Course, lang: str) -> Book:
    """An output folder for results that come from no download."""
    store = Store(folder)
    records = format_1.with_results(Records(course.seed, lang), results, store.keep_verdict)
    store.save(records)
    publish(store, book := make_book(records, []), course)
    return book


def _state(student: Student, book: Book, look: str) -> str:
    """Of all that their page shows."""
    shown = [(n, book.exercises[n].title, student.marks[n]) for n in pages.shown_marks(student, book)]
    return hashlib.sha256(msgspec.json.encode([look, student.label, shown])).hexdigest()[:16]


def _rows(table: bytes) -> str:
    """The same in any order of rows, and however a spreadsheet has quoted them."""
    try:
        return digest(sorted(csv.reader(io.StringIO(table.decode("utf-8-sig", "replace"), newline=""))))
    except csv.Error:
        return digest(table)


def _set_aside(file: Path) -> Path:
    copies = (file.with_stem(f"{file.stem}-edited-{number}") for number in count(1))
    return file.rename(next(copy for copy in copies if not copy.exists()))


def _write_pages(store: Store, students: list[Student], book: Book, course: Course) -> None:
    for student in students:
        shown = pages.shown_marks(student, book)
        results = [result for result in results_of(student, book, store) if result.exercise in shown]
        write_whole(
            store.folder / student.page, pages.feedback_page(student, results, course, book.records.lang)
        )


def _write_summary(store: Store, book: Book, course: Course) -> None:
    """In one pass, with one student's findings in memory at a time."""
    tally = Tally()
    with results_file(
        store.folder / "results.json", book.records, course.catalog(book.records.lang)
    ) as append:
        for student in book.students:
            results = results_of(student, book, store)
            for result in results:
                append(result, student.marks[result.exercise])
            tally.add(student, results)
    write_whole(store.folder / "index.html", pages.class_report(tally, book, store.folder, course))
