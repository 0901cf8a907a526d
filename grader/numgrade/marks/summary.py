"""The whole class in results.json, grades.csv and index.html, from one pass over the records."""

import base64
import hashlib
from urllib.parse import quote

from numgrade.course.model import Course
from numgrade.course.templates import render
from numgrade.grading.store import Store
from numgrade.marks.grades import grades_csv
from numgrade.marks.pages import page_environment
from numgrade.marks.results_file import results_file
from numgrade.marks.tally import Tally
from numgrade.model.files import write_whole
from numgrade.model.findings import CODES
from numgrade.model.grades import Run


def write_summary(store: Store, course: Course) -> None:
    run = store.load_run()
    tally = Tally()
    with results_file(store.folder / "results.json", run, course.catalog(run.lang)) as append:
        for student in store.students():
            results = store.results(student)
            for result in results:
                append(result)
            tally.add(student, quote(store.page(student).relative_to(store.folder).as_posix()), results)
    write_whole(store.folder / "grades.csv", grades_csv(tally))
    write_whole(store.folder / "index.html", _class_report(tally, run, course).encode())


def _class_report(tally: Tally, run: Run, course: Course) -> str:
    env = page_environment(course, run.lang)
    script = render(env, "report.js")
    # The page's policy admits this one script, by its hash.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    found = {code for row in tally.rows for code in row.codes}
    codes = [code for code in CODES if code in found]
    return render(env, "report.html.j2", tally=tally, run=run, codes=codes, script=script, digest=digest)
