"""What one run of a study leaves behind: the meetings of two columns, one of which may be the target."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from numgrade.instrument.numbers import differ, numbers_in
from numgrade.instrument.rewrite import Expression
from numgrade.runtime.frames import Line
from numgrade.runtime.outcome import Failure

# A metric of scikit-learn's; `-`, `==` or `!=`; an operator that mostly serves something else; or a model's fit.
SpotKind = Literal["metric", "operator", "weak", "fit", "search"]


class Spot(NamedTuple):
    """A place in the program, as it is reached by way of these calls."""

    kind: SpotKind
    line: Line
    calls: tuple[tuple, ...]
    expression: Expression | None = None


@dataclass(frozen=True)
class Model:
    """One of scikit-learn's, which has been fitted or has predicted."""

    kind: str = ""  # Its class, and how many features it takes.
    fit: tuple[Spot, int] | None = None  # The meeting at which it was fitted.


@dataclass(frozen=True)
class Meeting:
    """Two operands with a row each for the same things: perhaps a truth and a prediction. A fit has `y` twice."""

    operands: tuple[np.ndarray, np.ndarray]
    names: tuple[str, ...] = ()  # Those that pandas has for them.
    model: Model = Model()  # The one that predicted last.
    is_its_output: bool = False  # Whether an operand is just what it predicted.
    confidence: np.ndarray | None = None  # For predicted classes: what they were chosen by.


@dataclass
class RunLog:
    report: np.ndarray | None = None  # The numbers in the reported variable.
    meetings: dict[Spot, list[Meeting]] = field(default_factory=lambda: defaultdict(list))
    # The position of the one that led to each spot.
    statements: dict[Spot, int] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    refitted: set[tuple[Spot, int]] = field(default_factory=set)  # The fits whose inputs had changed.
    splits: list[tuple[Line, int, int]] = field(default_factory=list)  # With the sizes of both parts.
    filled: ArrayLike = ()  # The last `rows` of an `array[rows] = ...`.

    def has_changed(self, other: "RunLog", spot: Spot) -> bool:
        """Whether any operand at the spot differs in the other run."""
        return any(map(differ, joined(self.meetings.get(spot, [])), joined(other.meetings.get(spot, []))))

    def has_report_of(self, other: "RunLog") -> bool:
        if self.report is None or other.report is None:
            return self.report is other.report
        return not differ(self.report, other.report)


def joined(meetings: Sequence[Meeting]) -> list[np.ndarray]:
    """For each side, the operands of all meetings in one row. Of a table of probabilities, its first column."""
    return [
        np.concatenate([np.zeros(0), *(each.operands[side][:, 0] for each in meetings)]) for side in (0, 1)
    ]


def as_rows(left: Any, right: Any) -> tuple[np.ndarray, np.ndarray]:
    """Both as numbers, with a row for each thing. A single value stands for all."""
    tables = []
    for value in (left, right):
        try:
            numbers = np.atleast_1d(np.asarray(numbers_in(np.asarray(value))))
        except ValueError:
            numbers = np.zeros(1)
        tables.append(numbers.reshape(len(numbers), -1))
    rows = max(map(len, tables))
    left, right = (table if len(table) == rows else np.resize(table, (rows, 1)) for table in tables)
    return left, right
