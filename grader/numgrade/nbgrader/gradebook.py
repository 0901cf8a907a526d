"""What nbgrader's gradebook knows of our notebooks. Unlike a submission, it is out of students' reach."""

import glob
import re
from collections.abc import Iterator
from datetime import UTC
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.api import Grade, Gradebook, Notebook, SubmittedNotebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties
from traitlets.config import Config

from numgrade.marks.deadlines import instant, zone_named
from numgrade.model.errors import UsageError
from numgrade.nbgrader.cells import exercise_named


def assignment_names(db_url: str) -> list[str]:
    with Gradebook(db_url) as gradebook:
        return [assignment.name for assignment in gradebook.assignments]


def marked_cells(db_url: str, assignment: str) -> dict[str, list[NotebookNode]]:
    """For each of our notebooks, its test, answer and task cells as `generate_assignment` recorded them."""
    with Gradebook(db_url) as gradebook:
        return {
            notebook.name: list(_cells(notebook))
            for notebook in gradebook.find_assignment(assignment).notebooks
            if is_ours(notebook)
        }


def is_ours(notebook: Notebook) -> bool:
    return any(exercise_named(cell.name) for cell in notebook.grade_cells)


def is_unscored(grade: Grade) -> bool:
    """Whether the cell has no score at all, which nbgrader itself counts as 0."""
    return grade.auto_score is None and grade.manual_score is None


def late_penalty(notebook: SubmittedNotebook, config: Config) -> float | None:
    """The penalty on the current score. nbgrader works it out only in `autograde`, before any mark by hand."""
    late = notebook.assignment.total_seconds_late
    by_hand = any(grade.manual_score is not None or grade.extra_credit for grade in notebook.grades)
    if not (late > 0 and by_hand and is_ours(notebook.notebook)):
        return notebook.late_submission_penalty
    rule = AssignLatePenalties(config=config)
    rule.init_plugin()
    penalty = rule.plugin_inst.late_submission_penalty(notebook.student.id, notebook.score, late)
    return None if penalty is None else min(max(penalty, 0), notebook.score)


def collected(layout: CourseDirectory, assignment: str) -> dict[str, Path]:
    """The folder of each student who has handed in, whether or not nbgrader has looked at it."""
    pattern = layout.format_path(layout.submitted_directory, "(?P<student>.*)", assignment, escape=True)
    folders = glob.glob(layout.format_path(layout.submitted_directory, "*", assignment))  # noqa: PTH207
    return {found["student"]: Path(folder) for folder in folders if (found := re.fullmatch(pattern, folder))}


def correct_timestamp(db_url: str, assignment: str, student: str, file: Path, zone: str) -> None:
    """nbgrader takes a name such as CEST for UTC, which would move the work by hours. `zone` is the exchange's."""
    written = file.read_text("utf-8", "replace").strip() if file.is_file() else ""
    if not re.search(r" (?!UTC)[A-Za-z]+$", written):
        return
    with Gradebook(db_url) as gradebook:
        submission = gradebook.find_submission(assignment, student)
        if time := instant(written, zone_named(zone)):
            submission.timestamp = time.astimezone(UTC).replace(tzinfo=None)
            gradebook.db.commit()
        elif submission.duedate:
            cure = "Set c.Exchange.timezone to that zone's full name, such as Europe/Berlin."
            raise UsageError(f"{file} names a time zone that is not known, so the work may be late. {cure}")


def withhold(db_url: str, assignment: str, notebook: str, student: str, cell: str) -> None:
    """Leave the score to a person. A score from an earlier run may be for other work."""
    with Gradebook(db_url) as gradebook:
        grade = gradebook.find_grade(cell, notebook, assignment, student)
        grade.auto_score, grade.needs_manual_grade = None, True
        gradebook.db.commit()


def _cells(notebook: Notebook) -> Iterator[NotebookNode]:
    graded = {cell.name: cell.max_score for cell in notebook.grade_cells}
    tasks = {cell.name: cell.max_score for cell in notebook.task_cells}
    answers = {cell.name for cell in notebook.solution_cells}
    points = graded | tasks
    for cell in notebook.source_cells:
        if cell.name not in points and cell.name not in answers:
            continue
        metadata = {
            "schema_version": 3,
            "grade_id": cell.name,
            "cell_type": cell.cell_type,
            "checksum": cell.checksum,
            "locked": cell.locked,
            "grade": cell.name in graded,
            "task": cell.name in tasks,
            "solution": cell.name in answers,
            "points": points.get(cell.name),
        }
        metadata = {key: value for key, value in metadata.items() if value is not None}
        new_cell = new_code_cell if cell.cell_type == "code" else new_markdown_cell
        yield new_cell(cell.source, metadata={"nbgrader": metadata})
