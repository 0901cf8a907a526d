"""What a run over a class is asked to do, and what it reports back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from numgrade.course.model import Course
from numgrade.intake.uploads import Layout
from numgrade.model.messages import Message


@dataclass(frozen=True)
class Job:
    course: Course
    submissions: Path
    out: Path
    seed: int
    lang: str
    jobs: int
    names: Sequence[str] = ()  # None given: the exercises that anyone handed in.
    confined: bool = True
    scheduler: str | None = None
    layouts: Sequence[Layout] = ()


@dataclass
class Summary:
    students: int
    graded: int = 0
    unchanged: int = 0
    attention: list[tuple[str, str, Message]] = field(default_factory=list)  # Student, exercise and reason.
