"""Assembling the output files from the records. Only pages that are out of date are written."""

from numgrade import __version__
from numgrade.course.model import Course
from numgrade.grading import fingerprints
from numgrade.grading.job import Job
from numgrade.grading.local import LocalWorkers
from numgrade.grading.store import Store
from numgrade.marks.feedback import write_page
from numgrade.marks.summary import write_summary
from numgrade.model.grades import Run

_PAGES_PER_TASK = 5


def publish(job: Job, store: Store, workers: LocalWorkers, protections: dict[str, bool] | None) -> None:
    """`protections` is None where no student code ran, and those of the earlier run then stand."""
    before = store.load_run() if store.has_run else Run(job.seed, job.lang, __version__)
    look, students = fingerprints.of_pages(job.course, job.lang), store.students()
    if before.look != look:
        for student in students:
            store.page(student).unlink(missing_ok=True)
    store.save_run(Run(job.seed, job.lang, __version__, protections or before.protections, look))

    due = [student for student in students if not store.page(student).exists()]
    batches = [due[i : i + _PAGES_PER_TASK] for i in range(0, len(due), _PAGES_PER_TASK)]
    pages = [workers.submit(_write_pages, store, batch, job.course, job.lang) for batch in batches]
    write_summary(store, job.course)
    for future in pages:
        future.result()


def _write_pages(store: Store, students: list[str], course: Course, lang: str) -> None:
    for student in students:
        write_page(store, student, course, lang)
