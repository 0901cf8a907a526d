"""What an output folder knows: who handed in what, and what the checks gave it. No mark is stored."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal

from numgrade import __version__
from numgrade.model.findings import Finding
from numgrade.model.grades import Grade
from numgrade.model.messages import Message, say
from numgrade.model.people import Person, Stamp

FORMAT = 2

# Why an exercise is in the assignment. A doubtful one may be a stray file, or next week's homework.
Belonging = Literal["named", "common", "doubtful"]


@dataclass(frozen=True)
class Download:
    path: str
    date: str = ""  # Of the newest file in an archive. A folder has none, since editing it would move it.


@dataclass(frozen=True)
class Attempt:
    """A person's work on one exercise, as one download had it. With no `exercise`, they handed in nothing."""

    person: Person
    exercise: str
    source: str  # Its download. Empty for a grade of format 1, which kept no work.
    content: str = ""  # The same for the same work, whatever its file is called. Decisions name it.
    stamp: Stamp = Stamp()
    work: str = ""  # Its name in the store, unless it has a `problem`.
    file: str = ""
    answers: dict[str, str] = field(default_factory=dict)  # A digest of each written answer.
    problem: Message | None = None
    stray: bool = False  # The problem is with a file that may hold this exercise, or another.
    place: str = ""  # Where the upload lies in its download.
    withdrawn: bool = False  # It was of no use, and the instructor has taken it out of their folder.

    @property
    def of_format_1(self) -> bool:
        return not self.source


@dataclass(frozen=True)
class Score:
    """As much of a verdict as a mark needs. Our own failure has a `reason` and no verdict, so it is retried."""

    verdict: str  # The whole grade's name in the store.
    points: float | None
    max_score: float
    seed: int
    confined: bool
    reason: Message | None = None


@dataclass(frozen=True)
class Question:
    text: Message
    points: float


@dataclass(frozen=True)
class Sheet:
    """An exercise as it was last graded, with the score of every work on it."""

    title: Message
    order: int
    checked: float  # The points that its checks give.
    written: dict[str, Question] = field(default_factory=dict)
    fingerprint: str = ""  # Of all that a verdict depends on besides the work.
    scores: dict[str, Score] = field(default_factory=dict)
    belongs: Belonging = "named"

    @property
    def certain(self) -> bool:
        return self.belongs != "doubtful"

    @property
    def max_score(self) -> float:
        return round(self.checked + sum(question.points for question in self.written.values()), 6)


@dataclass(frozen=True)
class Records:
    """Replaced as a whole at the end of a run, so that a kill leaves the old marks or the new ones."""

    seed: int | None = None
    lang: str = "en"
    version: str = __version__
    protections: dict[str, bool] = field(default_factory=dict)  # Each as tested at start-up.
    course: str = ""  # Its folder, unless it is the bundled one.
    course_seed: int = 0  # What course.toml said at the last run, so that a change there is followed.
    sheets: dict[str, Sheet] = field(default_factory=dict)
    downloads: dict[str, Download] = field(default_factory=dict)
    attempts: tuple[Attempt, ...] = ()  # In the order in which they were read.
    roster: tuple[Person, ...] = ()
    format: int = FORMAT


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def unsought(person: Person, exercise: str, source: str) -> Attempt:
    """Where we did not look, nothing found is no zero."""
    problem = say("Their download was not graded on this exercise. Grade it again.")
    return Attempt(person, exercise, source, "unsought", problem=problem, stray=True)


def nothing_handed_in(exercise: str, max_score: float) -> Grade:
    finding = Finding("missing", say("Nothing was handed in for %(name)s.", name=exercise))
    return Grade("missing", 0.0, max_score, findings=(finding,))
