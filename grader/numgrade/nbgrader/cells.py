"""Telling our cells from an instructor's, by the only mark that nbgrader keeps: the grade id."""

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from numgrade.course.model import Exercise

_PREFIX = "numgrade-"


def grade_id(exercise: str) -> str:
    return _PREFIX + exercise


def grade_id_of(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def written_id(exercise: Exercise, part: str) -> str:
    return part if exercise.notebook else f"numgrade_written-{exercise.name}-{part}"


def exercise_of(cell: NotebookNode) -> str | None:
    """The exercise that `cell` grades, if it is a test cell of ours."""
    return exercise_named(grade_id_of(cell)) if is_test(cell) else None


def exercise_named(grade_id: str) -> str | None:
    return grade_id.removeprefix(_PREFIX) if grade_id.startswith(_PREFIX) else None


def is_test(cell: NotebookNode) -> bool:
    return is_grade(cell) and not is_solution(cell)
