"""Grading the submissions to one nbgrader assignment, just as `numgrade grade` would."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment
from nbgrader.coursedir import CourseDirectory

from numgrade.checks.plan import Plan
from numgrade.course.model import Exercise, load_course
from numgrade.course.templates import environment
from numgrade.grading.lookup import look_up, widest, without_work
from numgrade.grading.planning import make_plan
from numgrade.grading.unit import grade_work
from numgrade.intake.finding_work import Found
from numgrade.intake.uploads import upload_in
from numgrade.model.errors import UsageError
from numgrade.model.grades import Grade
from numgrade.model.messages import Catalog
from numgrade.nbgrader.settings import FILE, read_settings, secret_seed
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import require_protections


@dataclass(frozen=True)
class Assignment:
    exercises: list[Exercise]  # The whole course, which intake needs to place a file.
    plans: dict[str, Plan]
    catalog: Catalog
    templates: Environment
    sandbox: Sandbox

    def find(self, student: str, folder: Path) -> dict[str, Found]:
        limits = widest(plan.limits for plan in self.plans.values())
        return look_up(upload_in(folder, student, limits), self.exercises)

    def grade(self, exercise: str, found: Found | None) -> Grade:
        if found and found.work:
            return grade_work(self.plans[exercise], found.work, self.sandbox)
        return without_work(self.plans[exercise], found)


@contextmanager
def open_assignment(layout: CourseDirectory, name: str, exercises: Iterable[str]) -> Iterator[Assignment]:
    settings = read_settings(Path(layout.root)).get(name)
    if settings is None:
        raise UsageError(f"{FILE} does not list {name}. Run numgrade nbgrader again, with the same options.")
    course = load_course(settings.root)
    with Sandbox(confined=settings.confined, hidden=(course.root, *_private_paths(layout))) as sandbox:
        sandbox.server()  # It starts up while the plans are made.
        seed = course.seed or secret_seed(Path(layout.root), name)
        plans = {e.name: make_plan(e, seed) for e in course.exercises([*exercises])}
        require_protections(sandbox)
        catalog = course.catalog(settings.lang)
        yield Assignment(course.sound_exercises(), plans, catalog, environment(course.root, catalog), sandbox)


def _private_paths(layout: CourseDirectory) -> Iterator[Path]:
    """The nbgrader course, and each part of it that the configuration may have put elsewhere."""
    root = Path(layout.root)
    yield root
    for step in ("source", "submitted", "autograded", "feedback", "solution"):
        yield (root / getattr(layout, f"{step}_directory"))
    if layout.db_url.startswith("sqlite:///"):
        yield (root / layout.db_url.removeprefix("sqlite:///"))
