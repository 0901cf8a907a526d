"""Writing the pages once, so that a mistake in a course's own templates shows before a class is graded."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from numgrade import __version__
from numgrade.course.model import Course, Exercise
from numgrade.grading.store import Store
from numgrade.marks.feedback import write_page
from numgrade.marks.summary import write_summary
from numgrade.model.grades import Grade, Result, Run
from numgrade.model.messages import Message


def try_pages(course: Course, exercise: Exercise, grades: Mapping[str, Grade]) -> None:
    """Raises CourseError for a mistake in a template. Each of the `grades` stands for a student."""
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        store.save_run(Run(course.seed, course.language, __version__))
        for name, grade in grades.items():
            store.save(
                Result(name, exercise.name, Message(exercise.title), exercise.order, grade, course.seed)
            )
            write_page(store, name, course, course.language)
        write_summary(store, course)
