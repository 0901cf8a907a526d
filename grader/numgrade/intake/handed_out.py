"""What the course gave out for an exercise, and so is not the student's own."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from numgrade.course.model import Exercise, files_in
from numgrade.course.notebook.structure import Role
from numgrade.course.stubs import notebook_text, readme_text, render_module
from numgrade.course.texts import own_catalog, rules_text
from numgrade.intake.alignment import Alignment, Release, aligned
from numgrade.model.errors import CourseError
from numgrade.model.messages import LANGUAGES
from numgrade.source.notebooks import NotebookCell
from numgrade.source.statements import Statement, split_statements

_CELL_MARK = re.compile(r"<!--\s*(?:answer:\s*\w+|replace this line)\s*-->")


@dataclass(frozen=True)
class HandedOut:
    """The handout's texts. Each is rendered on first use, since most uploads need none."""

    exercise: Exercise

    @cached_property
    def supplied(self) -> set[str]:
        return {name for name, _ in files_in(self.exercise.folder / "files")}

    @cached_property
    def stub(self) -> list[Statement]:
        return split_statements(render_module(self.exercise, "en"))

    @cached_property
    def release(self) -> Release:
        assert self.exercise.notebook
        return Release(self.exercise.notebook, tuple(own_catalog(self.exercise, lang) for lang in LANGUAGES))

    def aligned(self, notebook: tuple[NotebookCell, ...]) -> Alignment:
        return aligned(self.release, notebook)

    def resemblance(self, text: str) -> float:
        """The share of a notebook exercise's release that `text` has too, from 0 to 1."""
        ours = self._fixed_lines
        return sum(map(len, ours & _bare_lines([text]))) / max(sum(map(len, ours)), 1)

    @cached_property
    def _fixed_lines(self) -> set[str]:
        """The lines that students leave as they are. With translations, only the code is the same for all."""
        assert self.exercise.notebook
        # otter releases its tests in another form than we do.
        roles = {Role.GIVEN, Role.LOCKED} | (
            {Role.TEST} if self.exercise.notebook.tool == "nbgrader" else set()
        )
        cells = [cell for cell in self.exercise.notebook.cells if cell.role in roles]
        if (self.exercise.folder / "locale").is_dir():
            return _bare_lines(re.sub(r"(?m)^\s*#.*", "", cell.released) for cell in cells if cell.is_code)
        return _bare_lines(cell.released for cell in cells)

    def own_text(self, text: str) -> str:
        """The lines of `text` that no handout has, in any language."""
        return _without(text, self._lines)

    def without_placeholder(self, answer: str) -> str:
        return _without(answer, self._placeholders)

    @cached_property
    def _cells(self) -> list[tuple[str, str]]:
        notebooks = map(json.loads, self._rendered(notebook_text))
        return [(cell["id"], "".join(cell["source"])) for notebook in notebooks for cell in notebook["cells"]]

    @cached_property
    def _placeholders(self) -> set[str]:
        ours = [text for label, text in self._cells if label.startswith("written-")]
        return _bare_lines([*ours, "YOUR ANSWER HERE"])  # What nbgrader puts in their place.

    @cached_property
    def _lines(self) -> set[str]:
        files = [*self.exercise.folder.glob("public_checks.py"), *self.exercise.supplied.values()]
        texts = [file.read_text("utf-8-sig", "replace") for file in files if file.suffix in (".py", ".md")]
        if not self.exercise.notebook:
            texts += self._rendered(render_module) + self._rendered(rules_text)
            texts += self._rendered(readme_text, "py") + self._rendered(readme_text, "notebook")
        return _bare_lines([*texts, *(text for _, text in self._cells)])

    def _rendered(self, render: Callable[..., str], *more: str) -> list[str]:
        try:
            return [render(self.exercise, lang, *more) for lang in LANGUAGES]
        except CourseError:  # An exercise with no statement can be graded, but this was never handed out.
            return []


_KEPT: dict[str, HandedOut] = {}


def handed_out(exercise: Exercise) -> HandedOut:
    """Cached for a whole class, until the exercise is loaded again."""
    kept = _KEPT.get(exercise.name)
    if kept is None or kept.exercise is not exercise:
        kept = _KEPT[exercise.name] = HandedOut(exercise)
    return kept


def _without(text: str, known: set[str]) -> str:
    lines = _CELL_MARK.sub("", text).splitlines()
    return "\n".join(line for line in lines if not line.strip() or _bare(line) not in known).strip()


def _bare_lines(texts: Iterable[str]) -> set[str]:
    return {"", *(_bare(line) for text in texts for line in _CELL_MARK.sub("", text).splitlines())}


def _bare(line: str) -> str:
    """Without the marks that an export puts around prose, as a comment or a string."""
    return line.strip(" \t#*_\"'")
