"""What a run over a class is asked to do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from numgrade.course.model import Course, Exercise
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

    @cached_property
    def outline(self) -> list[Exercise]:
        """The whole course, since a file named for an exercise that was not chosen still belongs to that one.

        An exercise that its author is still writing is left out, unless it is needed.
        """
        needed = self.course.outline(self.names) if self.names or self.submissions else []
        others = self.course.sound_exercises(but=[exercise.name for exercise in needed])
        return sorted(needed + others, key=lambda exercise: (exercise.order, exercise.name))
