"""Work that is newer than its grades. nbgrader learns of it only in `autograde`, and keeps scores given by hand."""

import csv
import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from nbgrader.api import Grade, SubmittedAssignment
from nbgrader.coursedir import CourseDirectory

from numgrade.course.model import files_in
from numgrade.nbgrader.gradebook import collected, is_ours
from numgrade.nbgrader.repair import read_cells

REPLACED = "numgrade-replaced-scores.csv"
_GRADED = ".numgrade-graded"  # In a student's autograded folder: the digest of what they had handed in.


def note_graded(layout: CourseDirectory, assignment: str, student: str) -> None:
    submitted, autograded = _folders(layout, assignment, student)
    (autograded / _GRADED).write_text(_digest(submitted), encoding="ascii")


def is_resubmitted(layout: CourseDirectory, submission: SubmittedAssignment) -> bool:
    submitted, autograded = _folders(layout, submission.name, submission.student_id)
    if not submitted.is_dir():
        return False
    if (autograded / _GRADED).exists():
        return (autograded / _GRADED).read_text(encoding="ascii") != _digest(submitted)
    return layout.get_existing_timestamp(str(submitted)) not in (None, submission.timestamp)


def not_autograded(
    layout: CourseDirectory, assignment: str, submissions: list[SubmittedAssignment]
) -> set[str]:
    """The students whose latest collected work has no grades yet."""
    graded = {one.student_id for one in submissions if not is_resubmitted(layout, one)}
    return collected(layout, assignment).keys() - graded


def outdated_hand_scores(layout: CourseDirectory, submission: SubmittedAssignment) -> Iterator[Grade]:
    """The scores given by hand to earlier work. An answer that is handed in again unchanged keeps its score."""
    if not is_resubmitted(layout, submission):
        return
    folders = _folders(layout, submission.name, submission.student_id)
    for notebook in submission.notebooks:
        by_hand = [grade for grade in notebook.grades if grade.manual_score is not None]
        if by_hand and is_ours(notebook.notebook):
            new, old = (_answers(folder / f"{notebook.name}.ipynb") for folder in folders)
            answers = {cell.name for cell in notebook.notebook.solution_cells} & new.keys()
            yield from (g for g in by_hand if g.name not in answers or new[g.name] != old.get(g.name))


def set_aside(grade: Grade, layout: CourseDirectory) -> None:
    """Moves a hand score out of the gradebook, and into a table in the course's folder."""
    row = {
        "assignment": grade.assignment.name,
        "student": grade.student.id,
        "handed in": grade.assignment.timestamp,
        "notebook": grade.notebook.name,
        "cell": grade.name,
        "score": grade.manual_score,
    }
    with Path(layout.root, REPLACED).open("a", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([row.values()] if file.tell() else [row, row.values()])
    grade.manual_score, grade.auto_score, grade.needs_manual_grade = None, None, True


def _answers(file: Path) -> Mapping[str, tuple]:
    """What a marker saw of each cell: its text, its pictures and its output."""
    return {cell.grade_id: (cell.text, cell.pictures, cell.printed) for cell in read_cells(file)}


def _folders(layout: CourseDirectory, assignment: str, student: str) -> list[Path]:
    steps = layout.submitted_directory, layout.autograded_directory
    return [Path(layout.format_path(step, student, assignment)) for step in steps]


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for name, file in files_in(folder):
        if file.is_file():
            with file.open("rb") as stream:
                digest.update(ascii(name).encode() + hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
