"""The totals of one assignment in nbgrader's gradebook, for `numgrade export`. It is only read."""

from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path

from nbgrader.api import Assignment, Grade, Student, SubmittedAssignment, SubmittedNotebook
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import create_engine, make_url
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session, selectinload
from sqlalchemy.pool import NullPool
from traitlets.config import Config

from numgrade.lms.export import Total
from numgrade.model.errors import UsageError
from numgrade.model.people import Person
from numgrade.nbgrader.configuration import read_configuration
from numgrade.nbgrader.gradebook import is_unscored, late_penalty
from numgrade.nbgrader.resubmissions import not_autograded


def read_totals(course: Path, wanted: str | None, notebooks: Sequence[str]) -> tuple[str, list[Total]]:
    """The assignment's name and its totals, of `notebooks` or of all. `course` may also be the database."""
    folder = course if course.is_dir() else course.parent
    layout = CourseDirectory(config=read_configuration(folder))
    url = make_url(layout.db_url if course.is_dir() else f"sqlite:///{course.resolve()}")
    with chdir(folder):  # Where nbgrader runs, and so where a relative address starts.
        if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
            raise UsageError(f"{course} has no gradebook yet. Run nbgrader autograde first.")
        try:
            with Session(create_engine(url, poolclass=NullPool)) as session:
                assignment = _choose(course, session.query(Assignment).all(), wanted, notebooks)
                return assignment.name, _totals(session, layout, assignment, notebooks)
        except SQLAlchemyError as error:
            cause = getattr(error, "orig", error)
            raise UsageError(f"The gradebook of {course} could not be read: {cause}.") from None


def _choose(
    course: Path, assignments: list[Assignment], wanted: str | None, notebooks: Sequence[str]
) -> Assignment:
    graded = [assignment for assignment in assignments if assignment.submissions]
    if not graded:
        raise UsageError(f"{course} holds no grades yet. Run nbgrader autograde first.")
    fitting = [
        assignment
        for assignment in graded
        if wanted in (None, assignment.name) and {*notebooks} <= {n.name for n in assignment.notebooks}
    ]
    if len(fitting) != 1:
        choices = "; ".join(f"{a.name} ({', '.join(n.name for n in a.notebooks)})" for a in graded)
        raise UsageError(
            f"{course} has grades for: {choices}. Give --assignment, and -e only for its notebooks."
        )
    return fitting[0]


def _totals(
    session: Session, layout: CourseDirectory, assignment: Assignment, notebooks: Sequence[str]
) -> list[Total]:
    counted = {n.id: n.max_score for n in assignment.notebooks if n.name in notebooks or not notebooks}
    submissions = (
        session.query(SubmittedAssignment)
        .filter_by(assignment_id=assignment.id)
        .options(selectinload(SubmittedAssignment.notebooks).selectinload(SubmittedNotebook.grades))
        .all()
    )
    scores = {
        submission.student_id: _score(
            [n for n in submission.notebooks if n.notebook_id in counted], len(counted), layout.config
        )
        for submission in submissions
    }
    scores |= dict.fromkeys(not_autograded(layout, assignment.name, submissions))
    students = {student.id: student for student in session.query(Student)}
    return [
        Total(
            name,
            _person(students[name]) if name in students else Person(name),
            scores[name],
            sum(counted.values()),
        )
        for name in sorted(scores)
    ]


def _score(notebooks: list[SubmittedNotebook], expected: int, config: Config) -> float | None:
    """With hand marks, extra credit and the late penalty."""
    grades: list[Grade] = [grade for notebook in notebooks for grade in notebook.grades]
    if len(notebooks) < expected or any(map(is_unscored, grades)):
        return None
    penalty = sum(late_penalty(notebook, config) or 0 for notebook in notebooks)
    return max(0.0, sum(grade.score for grade in grades) - penalty)


def _person(student: Student) -> Person:
    name = " ".join(filter(None, (student.first_name, student.last_name))) or student.id
    return Person(name, logins=tuple(filter(None, (student.id, student.email, student.lms_user_id))))
