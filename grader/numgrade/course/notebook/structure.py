"""An instructor's notebook, as an exercise sees it, whichever tool it was written for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from numgrade.course.settings import Written
from numgrade.model.work import NotebookTest
from numgrade.source.notebooks import NotebookCell


class CellMistake(Exception):
    """The number of a cell, and what is wrong with it, with the cure."""

    def __init__(self, number: int, problem: str) -> None:
        super().__init__(f"cell {number}: {problem}")


class Role(Enum):
    GIVEN = auto()  # Narrative, or code that students may change.
    LOCKED = auto()  # Code that counts as the instructor wrote it.
    ANSWER = auto()
    TEST = auto()


@dataclass(frozen=True)
class ScoredTests:
    """Tests that earn their points together. Each becomes a check."""

    name: str
    title: str
    points: float
    tests: tuple[NotebookTest, ...]


@dataclass(frozen=True)
class SourceCell:
    saved: NotebookCell
    role: Role
    released: str  # What students get.
    solved: str = ""  # An answer with its solution.
    name: str = ""  # nbgrader's grade id. Cells from otter are named after their question.
    checks: tuple[ScoredTests, ...] = ()
    part: str = ""  # The written part that it asks for or answers.

    @property
    def is_code(self) -> bool:
        return self.saved.is_code

    def text_with(self, answers: Mapping[str, str]) -> str:
        """As it is handed in with these answers, by the names of their cells, and else with its solution."""
        return answers.get(self.name, self.solved) if self.role is Role.ANSWER else self.released


@dataclass(frozen=True, eq=False)
class SourceNotebook:
    tool: str
    cells: tuple[SourceCell, ...]
    written: dict[str, Written]
    before_each_cell: str = ""  # Code that sets its seeds.
    gives_all_files: bool = True  # Whether its tool releases the files beside it unasked.
    listed_files: tuple[str, ...] = ()  # Files and folders that its settings give to students,
    secret_files: tuple[str, ...] = ()  # and those that they keep from them.
    left_out: tuple[str, ...] = ()  # What of it we cannot carry over, in sentences.

    @property
    def checks(self) -> list[ScoredTests]:
        return [check for cell in self.cells for check in cell.checks]

    @property
    def tests(self) -> list[NotebookTest]:
        return [test for check in self.checks for test in check.tests]

    @property
    def points(self) -> float:
        """Of its tests."""
        return sum(check.points for check in self.checks)

    @property
    def answers(self) -> list[str]:
        return [cell.name for cell in self.cells if cell.role is Role.ANSWER]

    @property
    def title(self) -> str:
        """Its first heading of the top level, if it has one."""
        prose = "\n".join(cell.released for cell in self.cells[:3] if not cell.is_code)
        return "".join(re.findall(r"(?m)^# +(.*\S)", prose)[:1])


def as_markdown(text: str, kind: str) -> str:
    return f"```python\n{text.strip()}\n```" if kind == "code" and text.strip() else text.strip()
