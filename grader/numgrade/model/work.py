"""A student's work on one exercise, as text."""

from dataclasses import dataclass, field
from typing import Literal

MORE = "*"  # Ends the parameters of a function that takes others too, by keyword or in any number.


@dataclass(frozen=True)
class Cell:
    """A notebook's code cell, or the whole of a `.py` file.

    `text` is what the student wrote. `code` is the same as plain Python, line for line.
    `number` counts all of a notebook's cells from 1, and is None in a `.py` file.
    """

    text: str
    code: str
    number: int | None = None


@dataclass(frozen=True)
class NotebookTest:
    """An instructor's test in a notebook, which runs beside the student's code.

    cell      nbgrader's. The names that it sets stay, and a number that it ends with is its score.
    doctest   otter's, as doctest text. It runs on a copy of the globals.
    function  otter's. The last function that it defines is called with the globals that its parameters name.
    """

    kind: Literal["cell", "doctest", "function"]
    cell: Cell
    hidden: frozenset[int] = frozenset()  # Its hidden lines, from 1.
    failure_message: str = ""

    @property
    def uses_probes(self) -> bool:
        return "probes" in self.cell.code


@dataclass(frozen=True)
class Work:
    file: str
    cells: tuple[Cell, ...]
    # The student's own importable files, by their path relative to this one: {"mine.py": source}.
    modules: dict[str, str] = field(default_factory=dict)
    data: dict[str, bytes] = field(default_factory=dict)  # The other uploaded files that its code may read.
    written: dict[str, str] = field(default_factory=dict)  # The answers that a person marks, by part.
    edited: tuple[str, ...] = ()  # Supplied files of which they handed in another version, which is not used.
    # By check: how many of the cells run before it. Any other check stands at the end.
    positions: dict[str, int] = field(default_factory=dict)
    guessed: tuple[str, ...] = ()  # The checks whose position is not certain.
    original: bytes = b""  # The file as it was uploaded, outputs included. Grading never needs it.
    # The numbers of the notebook cells that hold, or may hold, each written part.
    written_cells: dict[str, tuple[int, ...]] = field(default_factory=dict)

    @classmethod
    def from_source(cls, file: str, source: str) -> "Work":
        return cls(file, (Cell(source, source),))


@dataclass(frozen=True)
class Interface:
    """What a stub asks for, in its order. Each function and method has its positional parameters."""

    functions: dict[str, tuple[str, ...]]
    classes: dict[str, dict[str, tuple[str, ...]]] = field(default_factory=dict)
    variables: tuple[str, ...] = ()
    written: tuple[str, ...] = ()  # The parts that a person marks.

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.functions, *self.classes, *self.variables)
