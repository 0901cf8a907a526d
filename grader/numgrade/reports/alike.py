"""Work that is the same apart from names, comments and layout, where it is too long or too oddly wrong for chance.

Only the instructor sees it, and it changes no score.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from numgrade.grading.store import Store
from numgrade.marks.book import Book, Student
from numgrade.marks.mark import Mark
from numgrade.reports.tables import WrittenAnswer

# Statements and expressions. A line has about ten, and the shortest right solutions have 40 to 100.
_LONG, _SHORTEST = 150, 40
_LONG_ANSWER = 30  # Words of prose. Two Chinese characters count as one.
_WORD = re.compile(r"\b[^\W\d_]{2,20}[,.]? (?=[^\W\d_])|[\u3040-\u9fff]{2}")
_SIDE_BY_SIDE = 3


@dataclass(frozen=True)
class Alike:
    exercise: str
    students: list[Student]
    texts: list[str]  # The code of the first few, or the one written answer.
    part: str = ""
    is_oddly_wrong: bool = False


def alike_code(book: Book, store: Store) -> Iterator[Alike]:
    for name, exercise in book.exercises.items():
        handed_out = sum(shape.size for shape in exercise.known_shapes[:1])
        known = {shape.digest for shape in exercise.known_shapes}
        # The members of a group share one attempt.
        authors = {id(m.attempt): s for s in book.students if (m := s.marks[name]).attempt and m.checked}
        failures = Counter(_failures(student.marks[name]) for student in authors.values())
        by_shape: dict[tuple[str, int], list[Student]] = defaultdict(list)
        for student in authors.values():
            if (
                (checked := student.marks[name].checked)
                and (shape := checked.shape)
                and shape.digest not in known
            ):
                by_shape[shape.digest, shape.size - handed_out].append(student)
        for (_, size), students in by_shape.items():
            if len(students) > 1 and size >= _SHORTEST:
                marks = [student.marks[name] for student in students]
                is_odd = failures[_failures(marks[0])] < 2 * len(students) and _is_unfamiliar(marks[0], store)
                if is_odd or size >= _LONG:
                    yield Alike(name, students, [_code(m, store) for m in marks[:_SIDE_BY_SIDE]], "", is_odd)


def alike_answers(answers: Sequence[WrittenAnswer], book: Book) -> Iterator[Alike]:
    by_words: dict[tuple[str, ...], dict[int, WrittenAnswer]] = defaultdict(dict)
    students = {student.label: student for student in book.students}
    for answer in answers:
        attempt = students[answer.label].marks[answer.exercise].attempt
        by_words[answer.exercise, answer.mark.part, "".join(answer.text.lower().split())][id(attempt)] = (
            answer
        )
    for (exercise, part, _), same in by_words.items():
        first, *others = same.values()
        if others and len(_WORD.findall(first.text)) >= _LONG_ANSWER:
            yield Alike(exercise, [students[answer.label] for answer in same.values()], [first.text], part)


def _failures(mark: Mark) -> tuple[str, ...]:
    return tuple(mark.checked and mark.checked.lost or ())


def _is_unfamiliar(mark: Mark, store: Store) -> bool:
    """Whether it fails in a way that the course knows no name for."""
    verdict = store.verdict(mark.checked.verdict) if mark.checked and mark.checked.lost else None
    findings = verdict.findings if verdict else ()
    return any(finding.code in ("wrong-result", "error") and not finding.near_miss for finding in findings)


def _code(mark: Mark, store: Store) -> str:
    assert mark.attempt and mark.checked and mark.checked.shape
    cells = store.work(mark.attempt.work, with_data=False).cells
    return "\n\n".join(cells[at].text for at in mark.checked.shape.cells)
