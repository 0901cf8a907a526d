"""Writing the output folder's pages and tables. Only students' pages that are out of date are written."""

import hashlib
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from itertools import count
from pathlib import Path

import msgspec

from numgrade.course.model import Course
from numgrade.grading import fingerprints
from numgrade.grading.records import Published, Records
from numgrade.grading.store import Store
from numgrade.marks.book import Book, Student
from numgrade.model.writing import write_whole
from numgrade.render.spreadsheet import rows_digest
from numgrade.reports import pages, tables
from numgrade.reports.alike import Alike, alike_answers, alike_code
from numgrade.reports.results import results_of
from numgrade.reports.results_json import results_json
from numgrade.reports.tally import Tally

_PAGES_PER_TASK = 10


def publish(
    store: Store,
    book: Book,
    course: Course,
    submit: Callable[..., Future] | None = None,
    entered: Path | None = None,
) -> None:
    """`submit` shares out the students' pages. A table that a person has edited is kept, unless just `entered`."""
    course = replace(course, names=tuple(name for name in course.names if name in book.exercises))
    out, old = store.folder, store.published()

    answers = tables.written_answers(book, store)
    new_tables = {"grades.csv": tables.grades_csv(book)}
    if "answers.csv" in old.tables or any(exercise.written for exercise in book.exercises.values()):
        new_tables["answers.csv"] = tables.answers_csv(answers)
    look = fingerprints.of_pages(course, book.records.lang)
    new = Published({student.page.name: _state(student, book, look) for student in book.students})
    for name, content in new_tables.items():
        file = out / name
        found = [rows_digest(file.read_bytes())] if file.exists() else []
        if found and found[0] not in old.tables.get(name, ()) and not (entered and file.samefile(entered)):
            set_aside(file, f"{file.stem}-edited")
            found = []
        new.tables[name] = [*found, rows_digest(content)]

    # Old pages go first, so a page that exists is never out of date.
    for name in {*old.pages, *new.pages}:
        if old.pages.get(name) != new.pages.get(name):
            (out / "feedback" / name).unlink(missing_ok=True)
    store.save_published(new)
    due = [student for student in book.students if not (out / student.page).exists()]
    tasks = []
    if submit and len(due) > _PAGES_PER_TASK:
        exercises = {name: replace(exercise, scores={}) for name, exercise in book.exercises.items()}
        bare = Book(Records(book.records.seed, book.records.lang), book.policy, exercises)
        for start in range(0, len(due), _PAGES_PER_TASK):
            tasks.append(submit(_write_pages, store, due[start : start + _PAGES_PER_TASK], bare, course))
    else:
        _write_pages(store, due, book, course)

    _write_summary(store, book, course, [*alike_code(book, store), *alike_answers(answers, book)])
    if "answers.csv" in new_tables:
        write_whole(out / "answers.html", pages.answers_page(answers, book, out, course))
    for name, content in new_tables.items():
        write_whole(out / name, content)
    for task in tasks:
        task.result()


def set_aside(file: Path, stem: str) -> None:
    """Renames `file` to `stem` with the first number that is free."""
    copies = (file.with_stem(f"{stem}-{number}") for number in count(1))
    file.rename(next(copy for copy in copies if not copy.exists()))


def _state(student: Student, book: Book, look: str) -> str:
    """A digest of all that their page shows."""
    shown = [(n, book.exercises[n].title, student.marks[n]) for n in pages.shown_marks(student, book)]
    return hashlib.sha256(msgspec.json.encode([look, student.label, shown])).hexdigest()[:16]


def _write_pages(store: Store, students: list[Student], book: Book, course: Course) -> None:
    for student in students:
        shown = pages.shown_marks(student, book)
        results = [result for result in results_of(student, book, store) if result.exercise in shown]
        page = pages.feedback_page(student.label, results, store, course, book.records.lang)
        write_whole(store.folder / student.page, page)


def _write_summary(store: Store, book: Book, course: Course, alike: list[Alike]) -> None:
    """In one pass, with one student's findings in memory at a time."""
    tally, catalog = Tally(), course.catalog(book.records.lang)
    with results_json(store.folder / "results.json", book.records, catalog) as append:
        for student in book.students:
            results = results_of(student, book, store)
            for result in results:
                append(student, result)
            tally.add(student, results)
    write_whole(store.folder / "index.html", pages.class_report(tally, alike, book, store.folder, course))
