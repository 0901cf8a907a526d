"""Lining a student's notebook up with the source: which cell is which, where each test stands, and what was written.

A cell is known by its id, or else by its exact text. No cell is ever taken for another because it looks alike.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from numgrade.course.notebook import nbgrader_source, otter_master
from numgrade.course.notebook.release import cell_ids, translated
from numgrade.course.notebook.structure import Role, SourceNotebook
from numgrade.model.messages import Catalog
from numgrade.model.work import Cell, Work
from numgrade.source.magics import cell_to_python
from numgrade.source.notebooks import NotebookCell, text_at

_STUBS = [*nbgrader_source.CODE_STUB.split("\n"), nbgrader_source.TEXT_STUB, otter_master.TEXT_STUB, "..."]
# What the two tools add to a release.
_ADDED = re.compile(
    r"<!--\s*(?:BEGIN|END) QUESTION(?s:.{0,2000}?)-->|^_Points:_ .*|^#+ Submission$|^---$"
    r"|^(?:Make sure you have run all cells in your notebook|To double-check your work, the cell below).*"
    rf"|^[ \t]*(?:{'|'.join(map(re.escape, _STUBS))})[ \t]*$",
    re.M,
)
_OTTER_CHECK = re.compile(r"""(?m)^\w+\.check\(\s*["']([^"']+)""")
# The cells that otter adds, once normalised.
_OTTER_CELL = re.compile(
    r"(?:# (?:Initialize Otter|Save your notebook first[\w ,]*\.) )?"
    r"(?:import otter )?grader(?:\.\w+| = otter\.Notebook)\([^()]*\)"
)

_python = lru_cache(256)(cell_to_python)  # A whole class has many cells in common.


def defined_names(code: str) -> set[str]:
    """The functions, classes and variables that its unindented lines define."""
    return set(re.findall(r"(?m)^(?:def |class |(?=\w+ *=)) *(\w+)", code))


def normalised(text: str) -> str:
    """A cell's text without placeholders, the tools' additions and layout."""
    return " ".join(_ADDED.sub("", text).split())


@dataclass(frozen=True, eq=False)
class Release:
    """What students were given, by us or by the notebook's own tool."""

    source: SourceNotebook
    catalogs: tuple[Catalog, ...]

    @cached_property
    def texts(self) -> list[set[str]]:
        """The normalised text of each cell, in each language."""
        return [{normalised(translated(cell, each)) for each in self.catalogs} for cell in self.source.cells]

    @cached_property
    def ids(self) -> list[str]:
        return cell_ids(self.source)

    @cached_property
    def by_label(self) -> dict[str, int]:
        names = {cell.name: i for i, cell in enumerate(self.source.cells) if cell.name}
        return {id: i for i, id in enumerate(self.ids)} | names

    @cached_property
    def by_text(self) -> dict[str, int]:
        """The texts that only one cell has."""
        counts = Counter(text for texts in self.texts for text in texts)
        return {text: i for i, texts in enumerate(self.texts) for text in texts if text and counts[text] == 1}


class Alignment:
    """One student's `cells`, matched to the release. `i` indexes the source's cells, and `j` the student's."""

    def __init__(self, release: Release, cells: tuple[NotebookCell, ...]) -> None:
        self._release, self._source, self._cells = release, release.source.cells, cells
        self._texts = [normalised(cell.text) for cell in cells]
        # For a source cell, all the student's cells that stand for it.
        self._copies: dict[int, list[int]] = {}
        self._calls: dict[int, int] = {}  # For a test, the last cell after which otter would run it.
        for j, cell in enumerate(cells):
            self._recognise(j, cell)
        self._places = {i: self._chosen(i, copies) for i, copies in self._copies.items()} | self._calls
        self._match_repeated_texts()
        self._known = {j: i for i, copies in self._copies.items() for j in copies}

    def _recognise(self, j: int, cell: NotebookCell) -> None:
        by_label = self._release.by_label
        labelled = (by_label[label] for label in reversed(cell.labels) if label in by_label)
        i = next(labelled, self._release.by_text.get(self._texts[j]))
        # A written answer may have been turned from Markdown into code, or back.
        if i is not None and (self._source[i].is_code == cell.is_code or self._source[i].part):
            self._copies.setdefault(i, []).append(j)
        questions = _OTTER_CHECK.findall(cell.text) if cell.is_code else []
        for question in filter(None, [*questions, text_at(cell.metadata, "otter", "tests")]):
            if (test := by_label.get(otter_master.check_cell_name(question))) is not None:
                self._calls[test] = j

    def _chosen(self, i: int, copies: list[int]) -> int:
        """Which of its copies counts as the source cell. Students write in copies, so an unchanged one is preferred."""
        unchanged = [j for j in copies if self._is_unchanged(i, j)] or copies
        originals = [j for j in unchanged if self._cells[j].id == self._release.ids[i]] or unchanged
        return {Role.ANSWER: copies[-1], Role.TEST: originals[-1]}.get(self._source[i].role, originals[0])

    def _match_repeated_texts(self) -> None:
        """A text that several cells have is looked for between the cell's neighbours."""
        for i, texts in enumerate(self._release.texts):
            if i not in self._places:
                for j in self._gap(i):
                    if (
                        self._texts[j]
                        and self._texts[j] in texts
                        and self._cells[j].is_code == self._source[i].is_code
                    ):
                        self._places[i], self._copies[i] = j, [j]
                        break

    def _is_unchanged(self, i: int, j: int) -> bool:
        return self._texts[j] in self._release.texts[i]

    def _gap(self, first: int, last: int | None = None) -> range:
        """Where the source cells `first` to `last` must lie in the copy: between their nearest known neighbours."""
        start = next((self._places[i] + 1 for i in reversed(range(first)) if i in self._places), 0)
        later = (self._places.get(i, -1) for i in range((last or first) + 1, len(self._source)))
        return range(start, next((j for j in later if j >= start), len(self._cells)))

    def _has_own_code(self, among: range) -> bool:
        return any(self._cells[j].is_code and self._texts[j] and not self._is_a_test(j) for j in among)

    def _is_a_test(self, j: int) -> bool:
        i = self._known.get(j)
        return (
            i is not None
            and self._source[i].role is Role.TEST
            and (self._places[i] == j or self._is_unchanged(i, j))
        )

    def _is_superseded_stub(self, j: int) -> bool:
        """An untouched answer cell would undo the solution that the student put in a cell just above it."""
        i = self._known.get(j)
        if i is None or self._source[i].role is not Role.ANSWER or not self._is_unchanged(i, j):
            return False
        above = (k for k in range(self._gap(i).start, j) if self._cells[k].is_code and self._is_own(k))
        return any(defined_names(self._cells[k].text) & defined_names(self._cells[j].text) for k in above)

    def program(self) -> tuple[tuple[Cell, ...], dict[str, int]]:
        """The cells to run, and how many of them run before each check.

        Test cells are taken out, and read-only cells are put back as the instructor wrote them.
        """
        # The keys sort: the student's cell j is (j, 0, 0), and the source cell i that follows it is (j, 1, i).
        ordered = {
            (j, 0, 0): Cell(cell.text, _python(cell.text), cell.number)
            for j, cell in enumerate(self._cells)
            if cell.is_code and not (self._is_a_test(j) or self._is_superseded_stub(j) or cell.is_skipped)
        }
        tests = {}
        for i, source in enumerate(self._source):
            if source.role is Role.TEST:
                tests[i] = (self._places[i] if i in self._places else self._gap(i).stop - 1, 1, i)
            elif source.role is Role.LOCKED and source.is_code:
                number = self._places[i] + 1 if i in self._places else None
                at = (number - 1, 0, 0) if number else (self._gap(i).start - 1, 1, i)
                ordered[at] = Cell(source.released, _python(source.released), number)
        positions = {
            check.name: sum(place < at for place in ordered)
            for i, at in tests.items()
            for check in self._source[i].checks
        }
        return tuple(ordered[place] for place in sorted(ordered)), positions

    def guessed(self) -> tuple[str, ...]:
        """The checks that could as well stand elsewhere. All of them, if a read-only cell could."""
        unclear = any(map(self._is_unplaced_read_only, range(len(self._source))))
        return tuple(
            check.name
            for i, source in enumerate(self._source)
            for check in source.checks
            if unclear or self._is_guess(i)
        )

    def _is_unplaced_read_only(self, i: int) -> bool:
        """Whether a read-only cell stands twice, or was not found and may be among the student's own code."""
        if self._source[i].role is not Role.LOCKED or not self._source[i].is_code:
            return False
        if i in self._places:
            return sum(self._is_unchanged(i, j) for j in self._copies[i]) > 1
        return any(self._cells[j].is_code and j not in self._known and self._is_own(j) for j in self._gap(i))

    def _is_guess(self, test: int) -> bool:
        if test in self._places:
            copies = [j for j in self._copies.get(test, ()) if self._is_a_test(j)]
            return bool(copies) and self._has_own_code(range(copies[0], copies[-1]))
        # It runs just before the next cell that is known. Code up to there may belong to later questions.
        following = next((i for i in range(test, len(self._source)) if i in self._places), len(self._source))
        return any(source.is_code and source.role is not Role.TEST for source in self._source[test:following])

    def written(self, part: str) -> list[NotebookCell]:
        """The cells of a written part that the student changed, and those that they added around them."""
        own = [i for i, source in enumerate(self._source) if source.part == part]
        first, last = own[0], own[-1]
        # A task is answered in the cells below it.
        if all(self._source[i].role is not Role.ANSWER for i in own):
            while last + 1 < len(self._source) and not self._source[last + 1].name:
                last += 1
        gap = self._gap(first, last)
        start = gap.start if self._source[first].role is Role.ANSWER else self._places.get(first, gap.start)
        copies = {j for i in range(first, last + 1) for j in self._copies.get(i, ())}
        added = {j for j in range(start, gap.stop) if j not in self._known}
        return [self._cells[j] for j in sorted(copies | added) if self._is_own(j) or self._has_own_picture(j)]

    def _has_own_picture(self, j: int) -> bool:
        """Code that was given may draw the answer, so that the cell's text is as it was released."""
        pictures = self._cells[j].pictures
        if j not in self._known:
            return bool(pictures)
        source = self._source[self._known[j]]
        return (
            source.role is Role.ANSWER and bool(pictures) and (source.is_code or not source.saved.attachments)
        )

    def loose(self) -> list[NotebookCell]:
        """The cells that the student added or changed outside the answers. What precedes the first is a header."""
        start = min(self._places.values(), default=0)
        free = (
            j
            for j in range(start, len(self._cells))
            if j not in self._known or self._source[self._known[j]].role is Role.GIVEN
        )
        taken = {cell for part in self._release.source.written for cell in self.written(part)}
        return [self._cells[j] for j in free if self._is_own(j) and self._cells[j] not in taken]

    def changed_answers(self) -> set[str]:
        """The names of the answers that the student has touched, and "" if they added any cell."""
        changed = (j for j in range(len(self._cells)) if self._is_own(j))
        return {self._source[self._known[j]].name if j in self._known else "" for j in changed}

    def _is_own(self, j: int) -> bool:
        """Whether the student wrote or changed the cell."""
        if j in self._known:
            return bool(self._texts[j]) and not self._is_unchanged(self._known[j], j)
        return bool(self._texts[j]) and not _OTTER_CELL.fullmatch(self._texts[j])


aligned = lru_cache(4)(Alignment)  # Each question about one upload asks for it.


def lined_up(work: Work, release: Release, notebook: tuple[NotebookCell, ...]) -> Work:
    """`work` with the cells of its `notebook` as they are run, and the tests' positions: guesses, in a script."""
    if not notebook:
        return replace(work, positions={}, guessed=tuple(check.name for check in release.source.checks))
    alignment = aligned(release, notebook)
    cells, positions = alignment.program()
    return replace(work, cells=cells, positions=positions, guessed=alignment.guessed())
