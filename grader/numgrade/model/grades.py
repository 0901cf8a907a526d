"""One student's result for one exercise, in no particular language."""

from dataclasses import dataclass, field, replace
from typing import Literal

from numgrade.model.findings import Finding, Note, Place
from numgrade.model.messages import Message

# "withheld": it found no fault, but counts only together with a check that did not pass.
# "unjudged": a probe could not tell, and `reason` says why.
Standing = Literal["passed", "failed", "withheld", "unjudged"]


@dataclass(frozen=True)
class CheckResult:
    name: str
    title: Message
    points: float  # What the check is worth.
    outcome: Standing
    findings: tuple[int, ...] = ()  # Its causes, as positions in the grade's findings.
    partial: float = 0  # What it earns although it did not pass.
    reason: Message | None = None

    @property
    def score(self) -> float:
        return self.points if self.outcome == "passed" else self.partial


class CannotTell(Exception):
    """Raised by a probe that can neither pass nor fail the work. The grade is then doubted, for this `cause`."""

    def __init__(self, cause: str, reason: Message) -> None:
        super().__init__(str(reason))
        self.cause, self.reason = cause, reason


@dataclass(frozen=True)
class Doubt:
    """Points were lost for a cause that may be ours, such as a package that we lack. A person decides."""

    cause: str  # A few English words, the same for all who share it: "import seaborn".
    score: float  # What the work gets if they let the loss stand.


@dataclass(frozen=True)
class Shape:
    """Code without its names, comments, texts and layout. Work that is alike has the same `digest`."""

    digest: str
    size: int  # Its statements and expressions.
    cells: tuple[int, ...]  # The positions of the work's cells that it comes from.


@dataclass(frozen=True)
class Grade:
    """What became of one piece of work. Work that needs attention has a reason and no score."""

    status: Literal["graded", "missing", "needs-attention"]
    score: float | None
    max_score: float
    checks: tuple[CheckResult, ...] = ()
    findings: tuple[Finding, ...] = ()  # Most basic first, each cause once.
    notes: tuple[Note, ...] = ()
    reason: Message | None = None
    unreached: tuple[Place, ...] = ()  # Branches that no case took. Only the instructor is told.
    doubt: Doubt | None = None
    # For the instructor's list of work that is alike.
    shape: Shape | None = field(default=None, compare=False)

    def doubted(self, cause: str, reason: Message) -> "Grade":
        """This grade with its score withheld, until a person accepts it."""
        doubt = Doubt(cause, self.score or 0)
        return replace(self, status="needs-attention", score=None, reason=reason, doubt=doubt)

    def accepted(self) -> "Grade":
        """The grade as it was before it was doubted."""
        if not self.doubt:
            return self
        return replace(self, status="graded", score=self.doubt.score, reason=None, doubt=None)
