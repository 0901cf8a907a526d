"""The class in figures. Takes results a student at a time, and keeps only counts and a short row each."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from urllib.parse import quote

from numgrade.marks.book import Student
from numgrade.marks.mark import Mark
from numgrade.model.findings import CODES, Finding, Place
from numgrade.model.messages import Message
from numgrade.reports.results import Result

BANDS = 11  # Tenths of the points, with full marks apart.


@dataclass(frozen=True, slots=True)
class Row:
    student: str
    page: str
    codes: tuple[str, ...]
    total: float | None
    most: float  # Without what they are excused from.
    marks: dict[str, Mark]

    @property
    def is_open(self) -> bool:
        return any(mark.question for mark in self.marks.values())


@dataclass
class Distribution:
    counts: list[int] = field(default_factory=lambda: [0] * BANDS)
    shares: float = 0

    def add(self, score: float, max_score: float) -> None:
        share = min(1, round(score / max_score, 9)) if max_score else 1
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
    statuses: Counter[str] = field(default_factory=Counter)
    scores: Distribution = field(default_factory=Distribution)  # Of graded work alone.
    unmarked: int = 0
    checked: Distribution = field(default_factory=Distribution)  # Without the written parts.
    checks: dict[str, CheckTally] = field(default_factory=dict)


@dataclass
class Mistake:
    """Findings that have one cause, as far as `_cause` can tell."""

    exercise: str
    function: str
    code: str
    near_miss: Message | None
    message: Message  # The first student's.
    checks: list[Message]
    lines: Counter[str] = field(default_factory=Counter)  # Those at fault, for a leak.
    students: int = 0
    examples: list[tuple[Row, int]] = field(default_factory=list)  # With the finding's number on the page.


@dataclass
class Tally:
    rows: list[Row] = field(default_factory=list)
    totals: Distribution = field(default_factory=Distribution)
    unmarked: int = 0  # Works that wait only for a written answer to be marked.
    unreached: list[tuple[Row, str, list[Place]]] = field(default_factory=list)  # In work without a finding.
    unconfined: int = 0
    _exercises: dict[str, ExerciseTally] = field(default_factory=dict)
    _mistakes: dict[tuple[str, ...], Mistake] = field(default_factory=dict)

    @property
    def exercises(self) -> list[ExerciseTally]:
        return list(self._exercises.values())

    @property
    def mistakes(self) -> list[Mistake]:
        """The commonest first, and of those the most basic."""
        return sorted(self._mistakes.values(), key=lambda m: (-m.students, CODES.index(m.code)))

    def add(self, student: Student, results: list[Result]) -> None:
        codes = tuple(sorted({finding.code for result in results for finding in result.verdict.findings}))
        page = quote(student.page.as_posix())
        row = Row(student.label, page, codes, student.total(), student.maximum(), student.marks)
        self.rows.append(row)
        if row.total is not None:
            self.totals.add(row.total, row.most)
        for result in results:
            self._add_result(row, result)

    def _add_result(self, row: Row, result: Result) -> None:
        grade, name = result.verdict, result.exercise
        if name not in self._exercises:
            self._exercises[name] = ExerciseTally(name, result.title)
        exercise = self._exercises[name]
        mark = result.mark
        exercise.statuses[mark.status] += 1
        if grade.checks and mark.checked and mark.checked.points is not None:
            exercise.checked.add(mark.checked.points, mark.checked.max_score)
        if mark.awaits_marking:
            self.unmarked += 1
            exercise.unmarked += 1
        elif mark.status == "graded" and mark.score is not None:
            exercise.scores.add(mark.score, mark.max_score)
        self.unconfined += bool(mark.checked and not mark.checked.confined)
        for check in grade.checks:
            if check.name not in exercise.checks:
                exercise.checks[check.name] = CheckTally(check.title)
            exercise.checks[check.name].outcomes[check.outcome] += 1
        if grade.unreached and not grade.findings:
            self.unreached.append((row, name, [replace(place, excerpt=()) for place in grade.unreached]))
        if grade.status != "missing":
            self._add_findings(row, result)

    def _add_findings(self, row: Row, result: Result) -> None:
        counted = set()
        for position, finding in enumerate(result.verdict.findings):
            checks = [check.title for check in result.verdict.checks if position in check.findings]
            checks = checks if finding.code == "wrong-result" else []  # The other messages name the cause.
            kind = (result.exercise, finding.function, finding.code)
            if (key := (*kind, _cause(finding, checks))) not in counted:
                counted.add(key)
                first = Mistake(*kind, finding.near_miss, finding.message, checks)
                mistake = self._mistakes.setdefault(key, first)
                mistake.students += 1
                if finding.place and finding.code == "leak":
                    mistake.lines[finding.place.text] += 1
                mistake.examples.append((row, position + 1))


def _cause(finding: Finding, checks: list[Message]) -> str:
    """A key that is the same for two students who make one mistake, though their numbers and code differ."""
    if finding.code == "normal-equations":  # It does not matter which solver got the matrix.
        return ""
    if finding.near_miss:
        return str(finding.near_miss)
    if finding.code == "leak" and finding.picture:  # All have one message, but differ in what reaches what.
        return f"{finding.message} {finding.picture.data.get('inputs')}"
    return " ".join([re.sub(r"-?\d[\d.]*(?:e[-+]?\d+)?", "#", str(finding.message)), *map(str, checks)])
