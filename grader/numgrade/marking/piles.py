"""The class's answers to each written part, in the order of marking. Identical answers lie in one pile."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field

from numgrade.grading.records import digest
from numgrade.grading.store import Store
from numgrade.marks.book import Book
from numgrade.marks.hand_scores import WrittenMark
from numgrade.reports.tables import WrittenAnswer, written_answers

_CLAIM_SECONDS = 300


@dataclass(eq=False)
class Pile:
    """Answers that have the same text and the same mark, and so are marked once."""

    position: int
    answers: list[WrittenAnswer]
    mark: WrittenMark

    @property
    def key(self) -> str:
        return key_of(self.answers[0].label)

    @property
    def version(self) -> str:
        """Changes with the answer, its maximum or its mark. A form that names an older one is refused."""
        return digest(len(self.answers), self.mark.answer, self.mark.asked.points, _given(self.mark))


@dataclass(eq=False)
class Queue:
    """The piles of one written part. Nothing here takes longer in a larger class."""

    exercise: str
    part: str
    piles: list[Pile] = field(default_factory=list)
    by_key: dict[str, Pile] = field(default_factory=dict)  # Under each of its students' keys.
    unmarked: dict[Pile, None] = field(default_factory=dict)  # The next one first.

    def set_mark(self, pile: Pile, mark: WrittenMark) -> None:
        pile.mark = mark
        if mark.score is None:
            self.unmarked[pile] = None
        else:
            self.unmarked.pop(pile, None)

    def next_unmarked(self, current: Pile | None, taken: Collection[Pile | None]) -> Pile | None:
        """The first unmarked pile that is not `taken` by a colleague, or else any. `current` moves to the end."""
        if current in self.unmarked:
            self.unmarked[current] = self.unmarked.pop(current)
        free = (pile for pile in self.unmarked if pile not in taken)
        return next(free, None) or next(iter(self.unmarked), None)


class Claims:
    """Which answer each browser has open, so that two markers are not given the same one."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[str, str, str, float]] = {}

    def claim(self, browser: str, queue: Queue, pile: Pile) -> None:
        self._open[browser] = queue.exercise, queue.part, pile.key, time.monotonic()

    def of_others(self, browser: str, queue: Queue) -> list[Pile | None]:
        since = time.monotonic() - _CLAIM_SECONDS
        return [
            queue.by_key.get(key)
            for other, (exercise, part, key, when) in self._open.items()
            if other != browser and (exercise, part) == (queue.exercise, queue.part) and when > since
        ]


def key_of(label: str) -> str:
    """Stands for a student in an address, and on a page that hides names."""
    return digest(label)[:12]


def make_queues(
    book: Book, store: Store, apart: Collection[tuple[str, str, str]]
) -> dict[tuple[str, str], Queue]:
    """By exercise and part. `apart` has the exercise, part and digest of the answers not to pile up."""
    queues = {
        (name, part): Queue(name, part) for name, each in book.exercises.items() for part in each.written
    }
    piles: dict[tuple, Pile] = {}
    # Not by name, so that the order gives no name away.
    for answer in sorted(written_answers(book, store), key=lambda answer: key_of(answer.label)):
        mark = answer.mark
        queue = queues[answer.exercise, mark.part]
        own = answer.label if (queue.exercise, queue.part, mark.answer) in apart else ""
        if (same := (queue, answer.text, _given(mark), own)) not in piles:
            piles[same] = Pile(len(queue.piles), [], mark)
            queue.piles.append(piles[same])
            queue.set_mark(piles[same], mark)
        piles[same].answers.append(answer)
        queue.by_key[key_of(answer.label)] = piles[same]
    return queues


def _given(mark: WrittenMark) -> tuple:
    """The items' names or the typed score, and the comment. Changing an item's points does not change it."""
    return tuple(item.name for item in mark.items) or mark.score, mark.comment
