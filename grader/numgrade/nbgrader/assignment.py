"""Grading the submissions to one nbgrader assignment, just as `numgrade grade` would."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment
from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory

from numgrade.checks.plan import Plan
from numgrade.course.model import Exercise, load_course
from numgrade.course.notebook.structure import SourceNotebook
from numgrade.course.templates import environment
from numgrade.grading.lookup import look_up, widest, without_work
from numgrade.grading.planning import make_plan
from numgrade.grading.unit import grade_work
from numgrade.intake.finding_work import Found
from numgrade.intake.uploads import upload_in
from numgrade.model.errors import UsageError
from numgrade.model.grades import Grade
from numgrade.model.messages import Catalog
from numgrade.nbgrader.added_tests import AddedTests, read_added_tests
from numgrade.nbgrader.cells import exercise_of, grade_id, grade_id_of, is_test
from numgrade.nbgrader.settings import FILE, read_settings, secret_seed
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import require_protections


@dataclass(frozen=True)
class Assignment:
    exercises: list[Exercise]  # The whole course, which intake needs to place a file.
    plans: dict[str, Plan]
    added: dict[str, AddedTests]  # By the exercise to whose notebook they were added.
    catalog: Catalog
    templates: Environment
    sandbox: Sandbox

    def exercise(self, name: str) -> Exercise:
        return next(exercise for exercise in self.exercises if exercise.name == name)

    def find(self, student: str, folder: Path) -> dict[str, Found]:
        limits = widest(plan.limits for plan in self.plans.values())
        return look_up(upload_in(folder, student, limits), self.exercises)

    def grades(self, exercise: str, found: Found | None) -> dict[str, Grade]:
        """By the id of each test cell in the exercise's notebook."""
        work, plan = found.work if found else None, self.plans[exercise]
        grade = grade_work(plan, work, self.sandbox) if work else without_work(plan, found)
        grades = {grade_id(exercise): grade}
        if notebook := self.exercise(exercise).notebook:
            # Our own cell has no points, and so needs no person where the others do.
            grades = {grade_id(exercise): Grade("graded", 0, 0, notes=grade.notes)} | _by_cell(
                grade, notebook
            )
        if added := self.added.get(exercise):
            grade = grade_work(added.plan, added.lined_up(work), self.sandbox) if work else grade
            grades |= _by_cell(grade, added.release.source)
        return grades


def _by_cell(grade: Grade, notebook: SourceNotebook) -> dict[str, Grade]:
    """Each test cell's share of the grade. A doubt leaves open only the cells that lost points."""
    grades = {cell.name: grade for cell in notebook.cells if cell.checks}
    results = {check.name: check for check in grade.checks}
    for cell in notebook.cells if results else ():
        checks = tuple(results[check.name] for check in cell.checks)
        score, points = sum(check.score for check in checks), sum(check.points for check in checks)
        if checks and (score == points or not grade.doubt):
            findings = tuple(
                grade.findings[i] for i in sorted({i for check in checks for i in check.findings})
            )
            grades[cell.name] = Grade("graded", score, points, checks, findings)
    return grades


@contextmanager
def open_assignment(
    layout: CourseDirectory, name: str, notebooks: Mapping[str, Sequence[NotebookNode]]
) -> Iterator[Assignment]:
    """`notebooks` has the marked cells of each of our notebooks, by its name."""
    settings = read_settings(Path(layout.root)).get(name)
    if settings is None:
        raise UsageError(f"{FILE} does not list {name}. Run numgrade nbgrader again, with the same options.")
    course = load_course(settings.root)
    with (
        Sandbox(confined=settings.confined, hidden=(course.root, *_private_paths(layout))) as sandbox,
        TemporaryDirectory() as files,
    ):
        sandbox.server()  # It starts up while the plans are made.
        seed = course.seed or secret_seed(Path(layout.root), name)
        source = Path(layout.format_path(layout.source_directory, ".", name))
        plans: dict[str, Plan] = {}
        added: dict[str, AddedTests] = {}
        for notebook, cells in notebooks.items():
            exercises = course.exercises([*filter(None, map(exercise_of, cells))])
            plans |= {exercise.name: make_plan(exercise, seed, sandbox=sandbox) for exercise in exercises}
            own = {cell.name for e in exercises if e.notebook for cell in e.notebook.cells if cell.checks}
            if lacking := own - set(map(grade_id_of, cells)):
                cure = "Run numgrade nbgrader and nbgrader generate_assignment again."
                raise UsageError(
                    f"The course has a test, {min(lacking)}, that {notebook}.ipynb lacks. {cure}"
                )
            tests = {grade_id_of(cell) for cell in cells if is_test(cell) and not exercise_of(cell)}
            if others := tests - own:
                file = source / f"{notebook}.ipynb"
                added[exercises[0].name] = read_added_tests(
                    file, others, exercises[0], layout.config, Path(files)
                )
        require_protections(sandbox)
        catalog = course.catalog(settings.lang)
        yield Assignment(
            course.sound_exercises(), plans, added, catalog, environment(course.root, catalog), sandbox
        )


def _private_paths(layout: CourseDirectory) -> Iterator[Path]:
    """The nbgrader course, and each part of it that the configuration may have put elsewhere."""
    root = Path(layout.root)
    yield root
    for step in ("source", "submitted", "autograded", "feedback", "solution"):
        yield (root / getattr(layout, f"{step}_directory"))
    if layout.db_url.startswith("sqlite:///"):
        yield (root / layout.db_url.removeprefix("sqlite:///"))
