"""The files of an upload, each read once: as code, as mere text, or not at all and with the reason."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from numgrade.course.model import Exercise
from numgrade.intake.contents import File
from numgrade.intake.handed_out import handed_out
from numgrade.intake.names import CODE, Kind, named_for, split_name, without_exercises
from numgrade.intake.scripts import script_cell, script_text
from numgrade.model.errors import Unreadable
from numgrade.model.limits import MIB, Limits
from numgrade.model.messages import Message, say
from numgrade.model.work import Cell
from numgrade.source.magics import cell_to_python, file_written, written_modules
from numgrade.source.notebooks import JSON_NOTEBOOK, NotebookCell, read_notebook
from numgrade.source.statements import Statement, split_statements

MOST_CANDIDATES = 200
NOT_PYTHON = say("it is not a Python file or a notebook")
# A web page, rich text, a PDF, a zip (so a Word file too) or a Git LFS pointer, saved under another name.
_DISGUISED = re.compile(rb"\s*<(?i:!doctype|html|\?xml)|\{\\rtf|%PDF-|PK\x03\x04|version https://git-lfs")
_PLOT = re.compile(r"(?:plot|fig|curve|graph|chart|result|output).*\.(?:png|svg)$", re.I)


@dataclass(frozen=True, eq=False)
class Document:
    file: File
    cells: tuple[Cell, ...] = ()  # Its code.
    made: dict[str, str] = field(default_factory=dict)  # The modules that its `%%writefile` cells leave.
    notebook: tuple[NotebookCell, ...] = ()
    prose: str = ""  # All its text that never runs.
    original: bytes = b""
    unread: Message | None = None  # Why it could not be read.
    named_for: frozenset[str] = frozenset()  # It belongs to these exercises alone.
    mentions: frozenset[str] = frozenset()  # The exercises of which a name stands in its code.
    is_plot: bool = False  # Any other picture may be a photograph of the work.

    @cached_property
    def code(self) -> str:
        return "\n".join(cell.code for cell in self.cells)

    @cached_property
    def text(self) -> str:
        return "\n".join([self.prose, *(cell.text for cell in self.cells)])

    @cached_property
    def all_code(self) -> str:
        return "\n".join([self.code, *self.made.values()])

    @cached_property
    def statements_by_cell(self) -> dict[Cell, list[Statement]]:
        """A syntax tree takes a hundred times the memory of its text, so a very large file stays text."""
        is_large = len(self.code) > MIB
        return {c: [Statement(1, c.code)] if is_large else split_statements(c.code) for c in self.cells}

    @cached_property
    def statements(self) -> list[Statement]:
        return [statement for statements in self.statements_by_cell.values() for statement in statements]

    def may_be_for(self, exercise: Exercise) -> bool:
        return exercise.name in self.named_for or not self.named_for

    def made_module(self, name: str) -> "Document":
        others = {other: text for other, text in self.made.items() if other != name}
        cells = (Cell(self.made[name], self.made[name]),)
        return replace(self, file=replace(self.file, path=self.file.folder + name), cells=cells, made=others)


def read_documents(files: list[File], exercises: Sequence[Exercise], limits: Limits) -> list[Document]:
    """The latest attempt's first. Of copies, the notebook and then the plainest name come first."""
    reader = _Reader(exercises, limits)
    ordered = sorted(
        files, key=lambda f: (f.set_aside, f.age, f.kind is not Kind.NOTEBOOK, len(f.path), f.path)
    )
    documents = [document for file in ordered if (document := reader.document(file))]
    code = "\n".join(document.code for document in documents)
    return [replace(d, is_plot=True) if code and _is_plot(d, code) else d for d in documents]


def could_not_read(path: str, cause: Message) -> Message:
    return say("%(file)s could not be read: %(cause)s.", file=path, cause=cause)


class _Reader:
    """Reads files up to the limits of one upload."""

    def __init__(self, exercises: Sequence[Exercise], limits: Limits) -> None:
        self._limits = limits
        self._asked = {exercise.name: (*exercise.names, *exercise.written) for exercise in exercises}
        self._supplied = {path.rpartition("/")[2] for e in exercises for path in handed_out(e).supplied}
        self._bytes_read = 0
        self._candidates = 0

    def document(self, file: File) -> Document | None:
        """None for data, and for what the course supplied and is not code."""
        # The handout's test_<name>.py is named for an exercise without being the work on it.
        is_ours = re.match(r"test_.*\.py$", file.name) or file.name in self._supplied
        names = frozenset(() if is_ours else self._named_for(file))
        if (file.kind is Kind.DATA and not names) or (is_ours and file.kind not in CODE):
            return None
        try:
            document = self._open(file)
            mentions = self._mentioned(document.all_code)
            if document.cells and (names or mentions or document.prose) and not file.set_aside:
                self._count(1 + len(document.made))
        except Unreadable as error:
            if file.entry.is_link and file.kind is Kind.TEXT:  # It may stand for a folder.
                file = replace(file, kind=Kind.ARCHIVE)
            return Document(file, unread=error.cause, named_for=names)
        # "lasso_and_ridge_homework.py" only names a topic, if it has none of that exercise's functions.
        if mentions and not mentions & names and len(without_exercises(split_name(file.name)[0], names)) > 3:
            names = frozenset()
        return replace(document, named_for=names, mentions=mentions)

    def _named_for(self, file: File) -> set[str]:
        folder = file.path.rpartition("/")[0].rpartition("/")[2]
        # An import names ps1/p.ipynb and ps2/p.ipynb of an nbgrader course ps1_p and ps2_p.
        if (in_folder := f"{folder}_{split_name(file.name)[0]}") in self._asked:
            return {in_folder}
        is_page = file.name in ("README.md", "RULES.md")  # A handout's pages go by their folder's name.
        return named_for(folder if is_page else file.name, self._asked)

    def _open(self, file: File) -> Document:
        if file.kind is Kind.ARCHIVE:
            file.entry.read(self._limits.file_mib)  # Raises the reason why it could not be listed.
        if file.kind is Kind.OTHER_ARCHIVE:
            raise Unreadable(say("only complete zip and tar archives can be opened"))
        if file.kind not in (*CODE, Kind.TEXT, Kind.PROSE, Kind.WEB_PAGE):
            raise Unreadable(NOT_PYTHON)
        content = self._read(file)
        if file.kind is Kind.WEB_PAGE:
            return Document(file, prose=_page_text(content))
        if file.kind is not Kind.PROSE and _DISGUISED.match(content):
            raise Unreadable(NOT_PYTHON)
        if content.strip() and (file.kind is Kind.NOTEBOOK or JSON_NOTEBOOK.match(content)):
            return _notebook(file, content)
        text = content.decode(errors="replace")
        defined = " ".join(re.findall(r"\b(?:def|class) +(\w+)", text)) if file.kind is Kind.TEXT else ""
        if file.kind in CODE or self._mentioned(defined):
            cell, made = script_cell(script_text(content))
            return Document(file, (cell,), made, original=content)
        if "\0" in text:
            raise Unreadable(NOT_PYTHON)
        return Document(file, prose=text)

    def _mentioned(self, code: str) -> frozenset[str]:
        return frozenset(e for e, names in self._asked.items() if any(name in code for name in names))

    def _count(self, candidates: int) -> None:
        self._candidates += candidates
        if self._candidates > MOST_CANDIDATES:
            cause = say("over %(limit)s files of the upload could be the work", limit=MOST_CANDIDATES)
            raise Unreadable(cause)

    def _read(self, file: File) -> bytes:
        """Loose files are read up to the same total as those of an archive."""
        if file.entry.size <= self._limits.file_mib * MIB:
            self._bytes_read += file.entry.size
            if self._bytes_read > self._limits.archive_mib * MIB:
                limit = self._limits.archive_mib
                raise Unreadable(say("the upload holds more than %(limit)s MiB of code", limit=limit))
        return file.entry.read(self._limits.file_mib)


def _notebook(file: File, content: bytes) -> Document:
    notebook = read_notebook(content)
    cells = tuple(
        Cell(cell.text, cell_to_python(cell.text), cell.number) for cell in notebook if cell.is_code
    )
    # Under a magic such as %%bash, nothing of a cell runs.
    unrun = [cell.text for cell in cells if not cell.code.strip() and not file_written(cell.text)]
    prose = "\n".join([*(cell.text for cell in notebook if not cell.is_code), *unrun])
    return Document(file, cells, written_modules(cell.text for cell in cells), notebook, prose, content)


def _page_text(content: bytes) -> str:
    """An LMS saves what was typed into its text box as a web page. A picture in one may show anything."""
    from html2text import html2text

    if len(content) > MIB or re.search(rb"(?i)<(?:img|svg|iframe|embed|object|script)\b|\0", content):
        raise Unreadable(NOT_PYTHON)
    return html2text(content.decode(errors="replace"), bodywidth=0)


def _is_plot(document: Document, code: str) -> bool:
    file = document.file
    return file.kind is Kind.IMAGE and (
        file.name == f"{''.join(document.named_for)}.png"
        or bool(_PLOT.search(file.path))
        or file.name in code
    )
