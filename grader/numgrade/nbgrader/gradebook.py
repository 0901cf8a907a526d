"""What nbgrader's gradebook knows of our notebooks. Unlike a submission, it is out of students' reach."""

from collections.abc import Iterator

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.api import Gradebook, Notebook

from numgrade.nbgrader.cells import exercise_named, grade_id


def marked_cells(db_url: str, assignment: str) -> dict[str, list[NotebookNode]]:
    """For each of our notebooks, its test, answer and task cells as `generate_assignment` recorded them."""
    with Gradebook(db_url) as gradebook:
        return {
            notebook.name: list(_cells(notebook))
            for notebook in gradebook.find_assignment(assignment).notebooks
            if any(exercise_named(cell.name) for cell in notebook.grade_cells)
        }


def withhold(db_url: str, assignment: str, notebook: str, student: str, exercise: str) -> None:
    """Leave the score to a person. A score from an earlier run may be for other work."""
    with Gradebook(db_url) as gradebook:
        grade = gradebook.find_grade(grade_id(exercise), notebook, assignment, student)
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
