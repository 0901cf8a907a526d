"""What a run over a class is asked to do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from numgrade.course.model import Course
from numgrade.intake.uploads import Layout

# Told how many works are under way or done, and how many there are.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Job:
    course: Course
    submissions: Path | None  # None for a regrade of what the folder holds.
    out: Path
    seed: int | None = None  # None given: the folder's, as for `lang`.
    lang: str | None = None
    jobs: int = 1
    names: Sequence[str] = ()  # None given: the exercises that anyone handed in.
    confined: bool = True
    scheduler: str | None = None
    layouts: Sequence[Layout] = ()
    preview: bool = False
