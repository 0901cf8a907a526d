"""Telling our cells from an instructor's, by the only mark that nbgrader keeps: the grade id."""

from collections.abc import Iterable

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from numgrade.model.errors import UsageError

_PREFIX = "numgrade-"


def grade_id(exercise: str) -> str:
    return _PREFIX + exercise


def written_id(exercise: str, part: str) -> str:
    return f"numgrade_written-{exercise}-{part}"


def exercise_of(cell: NotebookNode) -> str | None:
    """The exercise that `cell` grades, if it is a test cell of ours."""
    return exercise_named(cell.metadata.nbgrader.get("grade_id", "")) if _is_test(cell) else None


def exercise_named(grade_id: str) -> str | None:
    return grade_id.removeprefix(_PREFIX) if grade_id.startswith(_PREFIX) else None


def refuse_ordinary_tests(notebook: str, cells: Iterable[NotebookNode]) -> None:
    """Our notebooks get no kernel, and nbgrader gives a test cell that never ran full marks."""
    for cell in cells:
        if _is_test(cell) and not exercise_of(cell):
            raise UsageError(
                f"{notebook}.ipynb is graded by numgrade, which runs no other test cell, "
                f"but it holds {cell.metadata.nbgrader.get('grade_id')}. "
                "Give such test cells a notebook of their own, and run nbgrader generate_assignment again."
            )


def _is_test(cell: NotebookNode) -> bool:
    return is_grade(cell) and not is_solution(cell)
