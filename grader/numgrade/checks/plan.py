"""All that judging one exercise needs: the checks with their cases drawn, and the reference."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from numgrade.checks.course_errors import mistake_in
from numgrade.checks.reference import KnownAnswers, ReferenceSession
from numgrade.model.errors import CourseError
from numgrade.model.limits import Limits
from numgrade.model.work import Interface, NotebookTest, Work


@dataclass(frozen=True)
class Check:
    """A function with its cases, or else a notebook's `tests`, all of which must pass."""

    name: str
    title: str
    function: Any = None
    cases: tuple[dict[str, Any], ...] = ()  # From small to large, so the first failure is the simplest.
    points: float = 0
    needs: tuple[str, ...] = ()
    # A second draw, from which feedback takes its example. A table of those answers earns nothing.
    shown: tuple[dict[str, Any], ...] = ()
    tests: tuple[NotebookTest, ...] = ()
    asserts: frozenset[int] = frozenset()  # The lines of its file that belong to an assertion.

    def mistake(self, problem: str) -> CourseError:
        return mistake_in(self.function, problem)


@dataclass(frozen=True)
class Plan:
    """One exercise, ready for the judge. A worker on another machine unpickles it, and sets `files` to its copy."""

    name: str
    interface: Interface = field(default_factory=lambda: Interface({}))
    hints: dict[str, str] = field(default_factory=dict)
    limits: Limits = Limits()
    checks: tuple[Check, ...] = ()
    reference: dict[str, Any] = field(default_factory=dict)  # What it defines for each name of the interface.
    source: str = ""  # The reference's code.
    files: Path | None = None  # What the course supplies.
    known: dict[str, KnownAnswers] = field(default_factory=dict)  # By name in the stub.
    explains: bool = True  # False where only the score is wanted.
    solution: Work | None = None  # The reference of an exercise that is written as a notebook.
    before_each_cell: str = ""  # Code that sets its seeds.
    reveals: bool = False  # Whether findings show what hidden tests hold, as the instructor needs them to.

    @property
    def max_score(self) -> float:
        return round(float(sum(check.points for check in self.checks)), 6)

    @property
    def has_tests(self) -> bool:
        """Whether its checks are a notebook's own tests."""
        return any(check.tests for check in self.checks)

    @cached_property
    def answers(self) -> ReferenceSession:
        return ReferenceSession(self.reference)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "answers"}
