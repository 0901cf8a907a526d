"""An output folder while it is being marked.

The marks are kept in memory. Saving one appends to decisions.toml and derives that student's marks again, so it
takes no longer in a larger class. Where anything else has changed the folder, all is read afresh.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from numgrade.course.settings import Written
from numgrade.grading.folder import claim, locked, require_results
from numgrade.grading.records import digest
from numgrade.grading.store import Store
from numgrade.marking.piles import Claims, Pile, Queue, key_of, make_queues
from numgrade.marks.adjustments import Adjustment, decide
from numgrade.marks.book import Book, Student, derive_student, weightiest_last
from numgrade.marks.decisions import (
    FILE,
    Decision,
    append_decisions,
    decision,
    require_appendable,
    rubric_item,
)
from numgrade.marks.rubric import RubricItem
from numgrade.model.errors import UsageError
from numgrade.workflow.courses import course_to_show_with
from numgrade.workflow.report import read_book

_PATIENCE = 20  # Seconds that saving waits for a command that is running.


class LiveBook:
    """The marks, the rubric and the piles of answers. Only one thread at a time may use it."""

    book: Book  # As last read, but for its policy. `students` has the marks as they are now.
    students: dict[str, Student]  # By key.
    queues: dict[tuple[str, str], Queue]
    lost: list[Decision]  # Saved here, and no longer in the file: an editor may have held an older copy.

    def __init__(self, out: Path) -> None:
        require_results(out)
        with claim(out) as store:  # It converts a folder of an earlier format.
            self.store: Store = store
        self.course = course_to_show_with(out)
        self.claims = Claims()
        self._apart: set[tuple[str, str, str]] = set()
        self._files: list | None = None
        self._saved: dict[tuple, Decision] = {}  # The last on each subject.
        self._book_is_behind = False
        self.refresh()

    def refresh(self) -> None:
        """Reads the folder again if anyone else has changed it."""
        if (files := self._state_of_files()) != self._files:
            self.book = read_book(self.store, preview=True)
            require_appendable(self.store.folder)
            self.students = {key_of(student.label): student for student in self.book.students}
            self.queues = make_queues(self.book, self.store, self._apart)
            self._files, self._book_is_behind = files, False
            in_file = set(self.book.decisions)
            self.lost = [each for each in self._saved.values() if each not in in_file]
            self._written: dict[str, dict[str, Written]] = {}

    def whole_book(self) -> Book:
        """The book with every saved mark, which takes reading the whole folder."""
        if self._book_is_behind:
            self._read_again()
        return self.book

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Within this, nobody else writes to the folder, and all that they have written is known."""
        with locked(self.store, _PATIENCE):
            self.refresh()
            yield

    def rubric(self, queue: Queue) -> list[RubricItem]:
        items = self.book.policy.rubric.values()
        return [item for item in items if (item.exercise, item.part) == (queue.exercise, queue.part)]

    def guidance(self, exercise: str, part: str) -> Written:
        """The course's model answer and marking scheme. They are empty if it no longer asks that question."""
        if exercise not in self._written:
            self._written[exercise] = {}
            with suppress(UsageError):
                self._written[exercise] = self.course.outline([exercise])[0].written
        asked, now = self.book.exercises[exercise].written[part], self._written[exercise].get(part)
        return now if now and now.question == asked.text.text else Written(asked.text.text, asked.points)

    def mark(self, queue: Queue, pile: Pile, asked: Adjustment) -> None:
        """Gives every answer of the pile the score or the items, and the comment, that are `asked` for."""
        about = replace(asked, exercise=queue.exercise, part=queue.part, about=pile.mark.answer)
        self.adjust([replace(about, student=answer.student) for answer in pile.answers])
        self._update_pile(queue, pile)

    def adjust(self, asked: Sequence[Adjustment]) -> None:
        made: list[tuple[list[Student], list[Decision]]] = []
        for each in asked:
            members = [self.students[key_of(label)] for label in self.book.find(each.student).labels]
            made.append((members, decide(each, replace(self.book, students=members))))
        self._append([new for _, decisions in made for new in decisions])
        for members, decisions in made:
            for member in members:
                self._derive(self.students[key_of(member.label)], decisions)

    def set_item(self, queue: Queue, name: str, points: float, comment: str, marker: str) -> str:
        """Changes the rubric's item of this `name`, or adds one if that is empty. Returns its name."""
        is_new, rubric = not name, self.book.policy.rubric
        name = name or digest(queue.exercise, queue.part, points, comment, len(rubric))[:6]
        about = {"exercise": queue.exercise, "part": queue.part, "marker": marker}
        self._append([made := decision(item=name, points=points, reason=comment.strip(), **about)])
        self.book = replace(
            self.book, policy=replace(self.book.policy, rubric=rubric | {name: rubric_item(made)})
        )
        if not is_new:
            self._read_again()
        return name

    def set_apart(self, queue: Queue, pile: Pile) -> None:
        self._apart.add((queue.exercise, queue.part, pile.mark.answer))
        self._read_again()

    def settle_lost(self, restore: bool) -> None:
        """Saves the lost decisions again, or forgets them."""
        if restore:
            self._append(self.lost)
        else:
            self._saved = {subject: each for subject, each in self._saved.items() if each not in self.lost}
        self._read_again()

    def _append(self, decisions: Sequence[Decision]) -> None:
        append_decisions(self.store.folder, decisions)
        self._files, self._book_is_behind = self._state_of_files(), True
        self._saved |= {_subject(each): each for each in decisions}
        self.lost = [each for each in self.lost if each is self._saved[_subject(each)]]

    def _derive(self, student: Student, added: Sequence[Decision]) -> None:
        decisions = weightiest_last([*student.decisions, *added], self.book.directory)
        self.students[key_of(student.label)] = derive_student(
            student.who, [d for d, _ in decisions], self.book
        )

    def _update_pile(self, queue: Queue, pile: Pile) -> None:
        """Gives the pile its new mark. If that made another attempt count, the piles are made again."""
        marks = (self.students[key_of(answer.label)].marks[queue.exercise] for answer in pile.answers)
        written = [part for mark in marks for part in mark.written if part.part == queue.part]
        if len(written) == len(pile.answers) and all(part.answer == pile.mark.answer for part in written):
            queue.set_mark(pile, written[0])
        else:
            self._read_again()

    def _read_again(self) -> None:
        self._files = None
        self.refresh()

    def _state_of_files(self) -> list:
        files = self.store.folder / FILE, self.store.private / "run.json"
        return [(s.st_ino, s.st_size, s.st_mtime_ns) for s in map(Path.stat, filter(Path.exists, files))]


def _subject(entry: Decision) -> tuple:
    """What a later decision must also be about, to take this one's place."""
    return entry.student, entry.id, entry.exercise, entry.part, entry.check, entry.item
