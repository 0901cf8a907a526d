"""One student's result for one exercise, in no particular language."""

from dataclasses import dataclass, field
from typing import Literal

from numgrade.model.findings import Finding, Note, Place
from numgrade.model.messages import Message

FORMAT = 1


@dataclass(frozen=True)
class CheckResult:
    name: str
    title: Message
    points: float  # What the check is worth; only "passed" earns them.
    # "withheld": it found no fault, but counts only together with a check that did not pass.
    outcome: Literal["passed", "failed", "withheld"]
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
    fingerprint: str = ""  # Of all that the grade depends on. Empty where the next run should try again.
    confined: bool = True
    source: str = ""  # The folder or archive of submissions that it came from.


@dataclass(frozen=True)
class Run:
    """The latest run on an output folder."""

    seed: int
    lang: str
    version: str
    protections: dict[str, bool] = field(default_factory=dict)  # Each as tested at start-up.
    look: str = ""  # Of all that the pages depend on besides the results.
    format: int = FORMAT
