"""Everyone's marks. They are derived each time, so every page, table and gradebook shows the same."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from numgrade.grading.records import Attempt, Records, Sheet
from numgrade.grading.store import Store
from numgrade.marks.decisions import SETTINGS, Decision, read_decisions
from numgrade.marks.identity import Identity, folded, identities, key
from numgrade.marks.marking import Mark, Policy, mark
from numgrade.model.errors import UsageError
from numgrade.model.people import Person


@dataclass(frozen=True)
class Student:
    who: Identity
    marks: dict[str, Mark]  # By exercise, in teaching order.
    decisions: tuple[Decision, ...] = ()

    @property
    def label(self) -> str:
        return self.who.label

    @property
    def person(self) -> Person:
        return self.who.person

    @property
    def group(self) -> str:
        return self.who.groups[0].name if self.who.groups else ""

    @property
    def absent(self) -> bool:
        """On the roster, and in no download."""
        return not self.who.attempts

    @property
    def page(self) -> Path:
        """Within the output folder."""
        return Path("feedback", f"{slug(self.label)}.html")

    def total(self, names: Iterable[str] | None = None) -> float | None:
        """None while a mark is open, since a partial sum would pass for a grade, and if all is excused."""
        scores = [mark.score for mark in self._counted(names)]
        return None if None in scores or not scores else round(sum(filter(None, scores)), 6)

    def maximum(self, names: Iterable[str] | None = None) -> float:
        return round(sum(mark.max_score for mark in self._counted(names)), 6)

    def attempts(self, exercise: str) -> list[Attempt]:
        return [attempt for attempt in self.who.attempts if attempt.exercise == exercise]

    def _counted(self, names: Iterable[str] | None) -> list[Mark]:
        marks = [self.marks[name] for name in (self.marks if names is None else names)]
        return [mark for mark in marks if mark.status != "excused"]


@dataclass(frozen=True)
class Book:
    records: Records
    policy: Policy
    exercises: dict[str, Sheet]  # The assignment's, in teaching order.
    students: list[Student]
    decisions: Sequence[Decision] = ()
    unplaced: Sequence[Decision] = ()  # Those that fit no student, or no exercise.
    everyone: Sequence[Identity] = ()  # With those whose only upload was withdrawn.

    @property
    def uncertain(self) -> list[str]:
        return [name for name, sheet in self.exercises.items() if not sheet.certain]

    def counted(self, wanted: Sequence[str] = ()) -> list[str]:
        """The exercises to add up. Raises UsageError where that would be a guess."""
        for name in wanted:
            if name not in self.exercises:
                has = ", ".join(self.exercises)
                raise UsageError(f"This assignment holds no grades for {name}. It has: {has}.")
        if self.uncertain and not wanted:
            raise UsageError(
                f"It is not clear whether the assignment includes {', '.join(self.uncertain)}. "
                "Name its exercises with -e, here or once with numgrade assignment."
            )
        return [name for name in self.exercises if name in wanted or not wanted]

    def find(self, name: str) -> tuple[Person, list[Student]]:
        """The one student or group that goes by `name`, and whom that means."""
        found = self._directory.named(name)
        if len(found) != 1:
            labels = ", ".join(sorted(self._by_label[label].label for _, some in found for label in some))
            cure = f"Say which: {labels}." if found else "Give a name as grades.csv has it."
            raise UsageError(f"{'More than one' if found else 'No'} student is called {name}. {cure}")
        return found[0][0], [self._by_label[label] for label in found[0][1]]

    @cached_property
    def _directory(self) -> "_Directory":
        return _Directory([student.who for student in self.students])

    @cached_property
    def _by_label(self) -> dict[str, Student]:
        return {student.label: student for student in self.students}


def read_marks(out: Path) -> Book:
    """Writes nothing, and reads neither work nor findings."""
    store = Store(out)
    store.require_results()
    return make_book(store.load(), read_decisions(out))


def make_book(records: Records, decisions: Sequence[Decision], earlier: Book | None = None) -> Book:
    """An `earlier` book only saves time: a decision about one student leaves the others' marks alone."""
    given = [(name, getattr(decision, name)) for decision in decisions for name in SETTINGS]
    policy = Policy(**{name: value for name, value in given if value not in (None, "")})
    sheets = dict(sorted(records.sheets.items(), key=lambda item: (item[1].order, item[0])))
    if policy.exercises:
        sheets = {n: replace(sheet, belongs="named") for n, sheet in sheets.items() if n in policy.exercises}

    same = earlier if earlier and earlier.records is records and earlier.policy == policy else None
    everyone = same.everyone if same else identities(records.attempts, records.roster)
    known = {(student.label, student.decisions): student for student in same.students} if same else {}
    directory = _Directory(everyone)
    theirs: dict[str, list[Decision]] = defaultdict(list)
    unplaced = []
    for decision in (decision for decision in decisions if decision.student):
        labels, sheet = directory.meant_by(decision), records.sheets.get(decision.exercise)
        if not labels or (decision.exercise and not (sheet and decision.part in ("", *sheet.written))):
            unplaced.append(decision)
        for label in labels:
            theirs[label].append(decision)

    students = [
        known.get((who.label, tuple(theirs[who.label])))
        or _student(who, theirs[who.label], sheets, policy, records)
        for who in everyone
        if theirs[who.label] or not who.attempts or not all(attempt.withdrawn for attempt in who.attempts)
    ]
    return Book(records, policy, sheets, students, decisions, unplaced, everyone)


def slug(label: str) -> str:
    """A file name for a student. A name that is not plain gets a hash, so that no two share a file."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_]{0,59}", label):
        return label
    readable = "_".join(re.findall(r"\w+", label))[:40] or "student"
    return f"{readable}-{hashlib.sha256(label.encode()).hexdigest()[:8]}"


def _student(
    who: Identity, decisions: list[Decision], sheets: dict[str, Sheet], policy: Policy, records: Records
) -> Student:
    marks = {}
    for name, sheet in sheets.items():
        attempts = [attempt for attempt in who.attempts if attempt.exercise == name]
        relevant = [decision for decision in decisions if decision.exercise in ("", name)]
        marks[name] = mark(sheet, attempts, relevant, policy, records.downloads)
        if not who.attempts and marks[name].status == "missing" and policy.absent != "zero":
            marks[name] = replace(marks[name], score=None)
    return Student(who, marks, tuple(decisions))


class _Directory:
    """Whom a name or an id means: a person or a group, with the labels of those who get its marks."""

    def __init__(self, everyone: Sequence[Identity]) -> None:
        self._labels = {who.label: who.person for who in everyone}
        self._ids: dict[str, dict[str, None]] = defaultdict(dict)
        self._groups: dict[str, dict[str, None]] = defaultdict(dict)
        self._names: dict[str, dict[str, None]] = defaultdict(dict)
        self._logins: dict[str, dict[str, None]] = defaultdict(dict)
        self._group: dict[str, Person] = {}
        for who in everyone:
            self._names[folded(who.label)][who.label] = None
            for person in who.aliases:
                self._ids[key(person)][who.label] = self._names[folded(person.name)][who.label] = None
                for login in filter(None, (person.lms_id, *person.logins)):
                    self._logins[folded(login)][who.label] = None
            for group in who.groups:
                self._group[folded(group.name)] = group
                self._groups[folded(group.name)][who.label] = self._groups[key(group)][who.label] = None

    def named(self, name: str) -> list[tuple[Person, list[str]]]:
        if name in self._labels:
            return [(self._labels[name], [name])]
        if (name := folded(name.strip())) in self._group:
            return [(self._group[name], list(self._groups[name]))]
        return [
            (self._labels[label], [label]) for label in self._names.get(name) or self._logins.get(name, {})
        ]

    def meant_by(self, decision: Decision) -> list[str]:
        if not decision.id:
            found = self.named(decision.student)
            return found[0][1] if len(found) == 1 else []
        # A Canvas group goes by the id of one of its members, so the name tells which is meant.
        members = self._groups.get(decision.id, {})
        if members and folded(decision.student) in self._group:
            return list(members)
        return list(self._ids.get(decision.id, members))
