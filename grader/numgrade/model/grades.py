"""One student's result for one exercise, in no particular language."""

from dataclasses import dataclass
from typing import Literal

from numgrade.model.findings import Finding, Note, Place
from numgrade.model.messages import Message

# "withheld": it found no fault, but counts only together with a check that did not pass.
Standing = Literal["passed", "failed", "withheld"]


@dataclass(frozen=True)
class CheckResult:
    name: str
    title: Message
    points: float  # What the check is worth; only "passed" earns them.
    outcome: Standing
    findings: tuple[int, ...] = ()  # Its causes, as positions in the grade's findings.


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


@dataclass(frozen=True)
class Result:
    student: str
    exercise: str
    title: Message
    order: int  # The exercise's place in the course.
    grade: Grade
    seed: int
    file: str = ""  # What was graded, within the student's upload.
    lms_id: str = ""  # Canvas's user id, Moodle's participant id or Blackboard's user name.
    confined: bool = True
