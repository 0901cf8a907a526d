"""The shapes of an exercise's own code, against which the students' are measured."""

from numgrade.course.model import Exercise
from numgrade.course.solutions import known_solutions
from numgrade.course.stubs import render_module
from numgrade.grading.notebook_plan import work_of
from numgrade.model.grades import Shape
from numgrade.model.work import Work
from numgrade.source.shapes import shape_of


def known_shapes(exercise: Exercise) -> tuple[Shape, ...]:
    """That of what was handed out, and then those of the right solutions, which anyone may arrive at."""
    right = [solution for solution in known_solutions(exercise) if not solution.is_wrong]
    if exercise.notebook:
        released = {cell.name: cell.released for cell in exercise.notebook.cells}
        works = [work_of(exercise, answers) for answers in (released, {}, *(dict(s.answers) for s in right))]
    else:
        sources = [render_module(exercise, "en"), exercise.reference.read_text("utf-8-sig")]
        works = [Work.from_source("", text) for text in (*sources, *(s.source for s in right))]
    return tuple(shape_of(work, exercise.names) for work in works)
