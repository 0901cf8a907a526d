"""What an output folder knows: who handed in what, and what the checks gave it. No mark is stored."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal

from numgrade import __version__
from numgrade.model.findings import Finding
from numgrade.model.grades import Doubt, Grade, Shape
from numgrade.model.messages import Message, say
from numgrade.model.people import Person, Stamp

FORMAT = 3
NOTHING = "nothing"  # In place of a digest, where there is no work or no answer.
UNSOUGHT = say("Their download was not graded on this exercise. Grade it again.")

# Why an exercise is in the assignment. A doubtful one may be a stray file, or next week's homework.
# A removed one is no longer in the course.
Belonging = Literal["named", "common", "doubtful", "removed"]


@dataclass(frozen=True)
class Download:
    """One reading of a folder or a zip file."""

    path: str
    is_folder: bool = False


@dataclass(frozen=True)
class Attempt:
    """What one hand-in holds for one exercise."""

    person: Person
    exercise: str
    download: int  # Its position in `Records.downloads`.
    content: str  # The same for the same work, whatever its file is called. Decisions name it.
    stamp: Stamp = Stamp()
    place: str = ""  # Where the hand-in lies in its download.
    work: str = ""  # Its name in the store. Empty where nothing could be graded.
    file: str = ""
    original: str = ""  # The name in the store of that file, as it was uploaded.
    answers: dict[str, str] = field(default_factory=dict)  # A digest for each written part that was sought.
    problem: Message | None = None  # Why a person must look at it.
    stray: bool = False  # The problem is with a file that may hold this exercise, or another.


@dataclass(frozen=True)
class HandIn:
    """What a student or a group handed in at one time."""

    person: Person
    download: int
    stamp: Stamp = Stamp()
    place: str = ""
    files: str = (
        ""  # The name in the store of its list of files. Without them, its attempts stay as they are.
    )
    attempts: tuple[Attempt, ...] = ()
    derived_from: str = ""  # A digest of all that its attempts depend on.
    withdrawn: bool = False  # The instructor has taken what we could not read out of their copy.

    @property
    def live_attempts(self) -> tuple[Attempt, ...]:
        return tuple(a for a in self.attempts if not a.problem) if self.withdrawn else self.attempts


@dataclass(frozen=True)
class Score:
    """As much of a verdict as a mark needs. Our own failure has a `reason` and no verdict, so it is retried."""

    verdict: str  # The whole grade's name in the store.
    points: float | None
    max_score: float
    seed: int
    confined: bool
    reason: Message | None = None
    doubt: Doubt | None = None
    lost: dict[str, float] | None = None  # The points that each check did not give, where that is known.
    shape: Shape | None = None

    @classmethod
    def of(cls, verdict: str, grade: Grade, seed: int, confined: bool) -> "Score":
        lost = {
            check.name: check.points - check.score for check in grade.checks if check.score < check.points
        }
        return cls(
            verdict,
            grade.score,
            grade.max_score,
            seed,
            confined,
            grade.reason,
            grade.doubt,
            lost,
            grade.shape,
        )


@dataclass(frozen=True)
class WrittenPart:
    text: Message
    points: float


@dataclass(frozen=True)
class GradedExercise:
    """An exercise as it was last graded, with the score of every work on it."""

    title: Message
    order: int
    checked: float  # The points that its checks give.
    written: dict[str, WrittenPart] = field(default_factory=dict)
    fingerprint: str = ""  # Of all that a verdict depends on besides the work.
    scores: dict[str, Score] = field(default_factory=dict)
    belongs: Belonging = "named"
    checks: dict[str, float] = field(default_factory=dict)  # What each is worth.
    known_shapes: tuple[Shape, ...] = ()  # Of the handout's code, and then of each right solution.

    @property
    def certain(self) -> bool:
        return self.belongs in ("named", "common")

    @property
    def max_score(self) -> float:
        return round(self.checked + sum(part.points for part in self.written.values()), 6)


@dataclass(frozen=True)
class Records:
    """Replaced as a whole at the end of a run, so that a kill leaves the old marks or the new ones."""

    seed: int | None = None
    lang: str = "en"
    version: str = __version__
    protections: dict[str, bool] = field(default_factory=dict)  # Each as tested at start-up.
    course: str = ""  # Its folder, unless it is the bundled one.
    course_from_here: str = ""  # The same, relative to the output folder: the two may be copied together.
    course_seed: int = 0  # What course.toml said at the last run, so that a change there is followed.
    exercises: dict[str, GradedExercise] = field(default_factory=dict)
    downloads: tuple[Download, ...] = ()
    hand_ins: tuple[HandIn, ...] = ()  # In the order in which they were read.
    roster: tuple[Person, ...] = ()
    roster_follows: int = 0  # How many downloads there were when it was stored. It cannot date later work.
    format: int = FORMAT

    @property
    def attempts(self) -> list[Attempt]:
        return [attempt for hand_in in self.hand_ins for attempt in hand_in.live_attempts]


@dataclass(frozen=True)
class ReportedMark:
    """A mark as the instructor last learned it, with enough to say why it has changed since."""

    score: float | None
    max_score: float
    status: str
    penalty: float = 0
    written: dict[str, float | None] = field(default_factory=dict)
    content: str | None = None  # Of the attempt that counted. This and the others are None where unknown.
    checked: Score | None = None
    decisions: tuple[str, ...] | None = None


@dataclass(frozen=True)
class ReportedStudent:
    label: str
    aliases: tuple[Person, ...] = ()
    marks: dict[str, ReportedMark] = field(default_factory=dict)


@dataclass(frozen=True)
class Published:
    """Digests of what we last wrote. A table has two, since a kill may come before or after the write."""

    pages: dict[str, str] = field(default_factory=dict)
    tables: dict[str, list[str]] = field(default_factory=dict)


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def unsought(hand_in: HandIn, exercise: str) -> Attempt:
    """Where we did not look, nothing found is no zero."""
    who, where = hand_in.person, hand_in.download
    return Attempt(who, exercise, where, "unsought", hand_in.stamp, problem=UNSOUGHT, stray=True)


def nothing_handed_in(exercise: str, max_score: float) -> Grade:
    finding = Finding("missing", say("Nothing was handed in for %(name)s.", name=exercise))
    return Grade("missing", 0.0, max_score, findings=(finding,))
