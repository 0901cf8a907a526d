"""The class in figures. Takes results a student at a time, and keeps only counts and a short row each."""

from collections import Counter
from dataclasses import dataclass, field

from numgrade.marks.pages import total
from numgrade.model.findings import CODES
from numgrade.model.grades import Result
from numgrade.model.messages import Message

EXAMPLES = 3
BANDS = 11  # Tenths of the points, with full marks apart.


@dataclass(frozen=True, slots=True)
class Row:
    student: str
    page: str
    scores: dict[str, float | None]  # By exercise; None where it needs attention.
    missing: tuple[str, ...]
    codes: tuple[str, ...]
    total: float | None


@dataclass
class Distribution:
    counts: list[int] = field(default_factory=lambda: [0] * BANDS)
    shares: float = 0

    def add(self, score: float, max_score: float) -> None:
        share = round(score / max_score, 9) if max_score else 1
        self.counts[int(share * (BANDS - 1))] += 1
        self.shares += share

    @property
    def size(self) -> int:
        return sum(self.counts)

    @property
    def mean(self) -> float:
        return self.shares / self.size


@dataclass
class CheckTally:
    title: Message
    outcomes: Counter[str] = field(default_factory=Counter)


@dataclass
class ExerciseTally:
    name: str
    title: Message
    order: int
    statuses: Counter[str] = field(default_factory=Counter)
    scores: Distribution = field(default_factory=Distribution)  # Of graded work alone.
    checks: dict[str, CheckTally] = field(default_factory=dict)


@dataclass
class Mistake:
    """Findings of one kind in one function. A named near miss is a kind of its own."""

    exercise: str
    function: str
    code: str
    near_miss: Message | None
    students: int = 0
    examples: list[tuple[Row, int]] = field(default_factory=list)  # With the finding's number on the page.


@dataclass
class Tally:
    rows: list[Row] = field(default_factory=list)
    totals: Distribution = field(default_factory=Distribution)
    # By reason, since one broken check stops a whole class: who, and in which exercises.
    attention: dict[str, tuple[Message | None, list[tuple[Row, str]]]] = field(default_factory=dict)
    unconfined: int = 0
    _exercises: dict[str, ExerciseTally] = field(default_factory=dict)
    _mistakes: dict[tuple[str, ...], Mistake] = field(default_factory=dict)

    @property
    def exercises(self) -> list[ExerciseTally]:
        return sorted(self._exercises.values(), key=lambda exercise: (exercise.order, exercise.name))

    @property
    def mistakes(self) -> list[Mistake]:
        """The commonest first, and of those the most basic."""
        return sorted(self._mistakes.values(), key=lambda m: (-m.students, CODES.index(m.code)))

    def add(self, student: str, page: str, results: list[Result]) -> None:
        scores = {result.exercise: result.grade.score for result in results}
        missing = tuple(result.exercise for result in results if result.grade.status == "missing")
        codes = tuple(sorted({finding.code for result in results for finding in result.grade.findings}))
        row = Row(student, page, scores, missing, codes, total(scores.values()))
        self.rows.append(row)
        if row.total is not None:
            self.totals.add(row.total, sum(result.grade.max_score for result in results))
        for result in results:
            self._add_result(row, result)

    def _add_result(self, row: Row, result: Result) -> None:
        grade, name = result.grade, result.exercise
        if name not in self._exercises:
            self._exercises[name] = ExerciseTally(name, result.title, result.order)
        exercise = self._exercises[name]
        exercise.statuses[grade.status] += 1
        if grade.score is None:
            self.attention.setdefault(str(grade.reason), (grade.reason, []))[1].append((row, name))
        elif grade.status == "graded":
            self.unconfined += not result.confined
            exercise.scores.add(grade.score, grade.max_score)
            for check in grade.checks:
                if check.name not in exercise.checks:
                    exercise.checks[check.name] = CheckTally(check.title)
                exercise.checks[check.name].outcomes[check.outcome] += 1
            self._add_findings(row, result)

    def _add_findings(self, row: Row, result: Result) -> None:
        counted = set()
        for number, finding in enumerate(result.grade.findings, 1):
            kind = (result.exercise, finding.function, finding.code)
            key = (*kind, str(finding.near_miss))
            if key not in counted:
                counted.add(key)
                mistake = self._mistakes.setdefault(key, Mistake(*kind, finding.near_miss))
                mistake.students += 1
                if len(mistake.examples) < EXAMPLES:
                    mistake.examples.append((row, number))
