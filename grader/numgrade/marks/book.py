"""Everyone's marks. They are derived each time, so every page, table and gradebook shows the same."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from numgrade.grading.records import GradedExercise, Records, digest
from numgrade.marks import questions
from numgrade.marks.addressees import Addressee, Directory
from numgrade.marks.decisions import Decision, Policy
from numgrade.marks.identity import Identity, identities
from numgrade.marks.mark import Evidence, Mark, maximum, total
from numgrade.marks.questions import Question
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
    def absent(self) -> bool:
        """On the roster, and in no download."""
        return not self.who.hand_ins

    @property
    def page(self) -> Path:
        """Within the output folder."""
        return Path("feedback", f"{slug(self.label)}.html")

    def credited(self, exercise: str) -> str:
        """Whom to give points for this work: their group if it is the group's, unless they are marked alone."""
        attempt = self.marks[exercise].attempt
        if not attempt or attempt.person not in self.who.groups:
            return self.label
        alone = any((d.part or d.check) and d.student != attempt.person.name for d in self.decisions)
        return self.label if alone else attempt.person.name

    def total(self, names: Iterable[str] | None = None) -> float | None:
        return total(self.marks[name] for name in names or self.marks)

    def maximum(self, names: Iterable[str] | None = None) -> float:
        return maximum(self.marks[name] for name in names or self.marks)


@dataclass(frozen=True)
class Book:
    records: Records
    policy: Policy
    exercises: dict[str, GradedExercise]  # The assignment's, in teaching order.
    students: list[Student] = field(default_factory=list)
    decisions: Sequence[Decision] = ()
    directory: Directory = Directory([])
    unplaced: Sequence[Decision] = ()  # Those that may be about anyone.

    @property
    def uncertain(self) -> list[str]:
        return [name for name, exercise in self.exercises.items() if not exercise.certain]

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

    def find(self, name: str) -> Addressee:
        """The one student or group that goes by `name`."""
        found = [each for each in self.directory.named(name) if self.members(each)]
        if len(found) != 1:
            labels = ", ".join(sorted(label for each in found for label in each.labels))
            cure = f"Say which: {labels}." if found else "Give a name as grades.csv has it."
            raise UsageError(f"{'More than one' if found else 'No'} student is called {name}. {cure}")
        return found[0]

    def members(self, addressee: Addressee) -> list[Student]:
        return [self._by_label[label] for label in addressee.labels if label in self._by_label]

    @cached_property
    def _by_label(self) -> dict[str, Student]:
        return {student.label: student for student in self.students}


def make_book(records: Records, decisions: Sequence[Decision]) -> Book:
    policy = Policy.of(decisions)
    exercises = dict(sorted(records.exercises.items(), key=lambda item: (item[1].order, item[0])))
    if policy.exercises:
        exercises = {
            n: replace(each, belongs="named") for n, each in exercises.items() if n in policy.exercises
        }
    everyone, joins = _with_same_as(identities(records), decisions)
    book = Book(records, policy, exercises, [], decisions, Directory(everyone))

    theirs: dict[str, list[Decision]] = defaultdict(list)
    asked = {(label, ""): question for label, question in _doubts_of_identity(everyone, policy)}
    unplaced = []
    for decision, meant in weightiest_last([d for d in decisions if d not in joins], book.directory):
        if meant and _fits(decision, book):
            for label in meant.labels:
                theirs[label].append(decision)
        elif concerned := meant.labels if meant else book.directory.concerned_by(decision):
            exercise = decision.exercise if decision.exercise in exercises else ""
            asked |= {(label, exercise): questions.unplaced(decision) for label in concerned}
        else:
            unplaced.append(decision)

    students = [
        _with_questions(derive_student(who, theirs[who.label], book), asked)
        for who in everyone
        if theirs[who.label] or not who.is_withdrawn
    ]
    return replace(book, students=students, unplaced=unplaced)


def weightiest_last(
    decisions: Sequence[Decision], directory: Directory
) -> list[tuple[Decision, Addressee | None]]:
    """Each with whom it means. What is decided about a member outweighs what is decided about their group."""
    placed = [(decision, directory.meant_by(decision)) for decision in decisions if decision.student]
    return sorted(placed, key=lambda pair: not (pair[1] and pair[1].is_group))


def derive_student(who: Identity, decisions: Sequence[Decision], book: Book) -> Student:
    marks = {}
    for name, exercise in book.exercises.items():
        relevant = [decision for decision in decisions if decision.exercise in ("", name)]
        mark = Evidence(who, name, exercise, relevant, book.policy, book.records).mark()
        if not who.hand_ins and mark.status == "missing" and book.policy.absent != "zero":
            mark = replace(mark, score=None)
        marks[name] = mark
    return Student(who, marks, tuple(decisions))


def slug(label: str) -> str:
    """A file name for a student. A name that is not plain gets a hash, so that no two share a file."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_]{0,59}", label):
        return label
    readable = "_".join(re.findall(r"\w+", label))[:40] or "student"
    return f"{readable}-{hashlib.sha256(label.encode()).hexdigest()[:8]}"


def _with_same_as(
    everyone: list[Identity], decisions: Sequence[Decision]
) -> tuple[list[Identity], list[Decision]]:
    """Everyone, once the work that a person has given to another student is theirs, and those decisions."""
    joins = []
    for decision in (decision for decision in decisions if decision.same_as):
        directory, people = Directory(everyone), {who.label: who for who in everyone}
        one, others = directory.meant_by(decision), directory.named(decision.same_as)
        if one and len(others) == 1 and not (one.is_group or others[0].is_group):
            joins.append(decision)
            if one != others[0]:
                label = others[0].labels[0]
                people[label] = people[label].joined_by(people.pop(one.labels[0]))
                everyone = list(people.values())
    return everyone, joins


def _fits(decision: Decision, book: Book) -> bool:
    if decision.same_as:
        return False
    exercise = book.exercises.get(decision.exercise)
    if not exercise:
        return not decision.exercise
    items = [book.policy.rubric.get(name) for name in decision.items or ()]
    return (
        decision.part in ("", *exercise.written)
        and decision.check in ("", *exercise.checks)
        and all(item and (item.exercise, item.part) == (decision.exercise, decision.part) for item in items)
    )


def _doubts_of_identity(everyone: Sequence[Identity], policy: Policy) -> Iterator[tuple[str, Question]]:
    """Work that fits no one row of the roster may be an absent student's, or that of any of its namesakes."""
    strangers = [who for who in everyone if who.stranger and not who.is_withdrawn]
    names = [who.label for who in strangers]
    cause = f"absent {digest(names)[:6]}"
    if policy.absent == "zero" and strangers and cause not in policy.accepted:
        question = questions.maybe_not_absent(names, cause)
        yield from ((who.label, question) for who in everyone if not who.hand_ins)
    for stranger in (who for who in strangers if who.namesakes):
        labels = [who.label for who in everyone if set(who.aliases) & set(stranger.namesakes)]
        yield from ((label, questions.whose(stranger.label, labels)) for label in (stranger.label, *labels))


def _with_questions(student: Student, asked: Mapping[tuple[str, str], Question]) -> Student:
    """With the questions that come from outside their own attempts, by label and exercise, or "" for all."""
    marks = {
        name: mark.opened(question)
        for name, mark in student.marks.items()
        if (question := asked.get((student.label, name)) or asked.get((student.label, "")))
    }
    return replace(student, marks=student.marks | marks) if marks else student
