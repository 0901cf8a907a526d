"""Writing the pages once, so that a mistake in a course's own templates shows before a class is graded."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from numgrade.course.model import Course, Exercise
from numgrade.marks.publishing import publish_results
from numgrade.model.grades import Grade, Result
from numgrade.model.messages import Message


def try_pages(course: Course, exercise: Exercise, grades: Mapping[str, Grade]) -> None:
    """Raises CourseError for a mistake in a template. Each of the `grades` stands for a student."""
    described = exercise.name, Message(exercise.title), exercise.order
    results = [Result(name, *described, grade, course.seed) for name, grade in grades.items()]
    with tempfile.TemporaryDirectory() as folder:
        publish_results(Path(folder), results, course, course.language)
