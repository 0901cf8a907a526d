"""A student's file as a page shows it: its cells, each with what it had put out when it was saved."""

import base64
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from markupsafe import Markup

from numgrade.model.errors import Unreadable
from numgrade.model.messages import printable
from numgrade.model.work import Work
from numgrade.reports.safe_html import LONGEST, PICTURE, clean_html, markdown_html, shortened
from numgrade.source.notebooks import NotebookCell, output_data, read_notebook, text_at

_MOST_OUTPUTS = 100  # Of one cell.
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_DIGEST_LINE = re.compile(r"(?m)^\[(?:picture|output|notebook) \w+\]$")  # As intake.written adds them.
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


@dataclass(frozen=True)
class Output:
    kind: Literal["picture", "html", "text", "error", "unshown"]
    content: str = ""  # A picture's data address, safe HTML, or plain text.


@dataclass(frozen=True)
class ShownCell:
    number: int | None  # None for a script, which is one cell.
    text: str
    prose: Markup | None = None  # The text as HTML, unless it is code.
    outputs: tuple[Output, ...] = ()
    labels: tuple[str, ...] = ()

    @property
    def code(self) -> str:
        return self.text if self.prose is None else ""


def shown_cells(work: Work, numbers: tuple[int, ...] | None = None) -> list[ShownCell]:
    """All its cells, or those with these `numbers`."""
    try:
        cells = read_notebook(work.original)
    except Unreadable:  # It is a script, or was stored without its file.
        return [ShownCell(c.number, c.text) for c in work.cells if numbers is None or c.number in numbers]
    return [_shown(cell) for cell in cells if numbers is None or cell.number in numbers]


def answer_cells(work: Work, part: str) -> list[ShownCell]:
    """The cells that hold the answer. For a task that has none of its own, the whole notebook."""
    is_task = "[notebook " in work.written.get(part, "")
    return shown_cells(work, work.written_cells.get(part) or (None if is_task else ()))


def answer_beyond(cells: Iterable[ShownCell], work: Work, part: str) -> str:
    """What of the answer is not in its `cells`: a string in a script, a note beside the work, a file's name."""
    shown = "\n".join(cell.text for cell in cells if cell.number in work.written_cells.get(part, ()))
    lines = _DIGEST_LINE.sub("", work.written.get(part, "")).split("\n")
    return printable(shortened("\n".join(line for line in lines if not line or line not in shown).strip()))


def _shown(cell: NotebookCell) -> ShownCell:
    if cell.is_code:
        outputs = [_output(output) for output in cell.outputs[:_MOST_OUTPUTS]]
        outputs += [Output("unshown")] * (len(cell.outputs) > _MOST_OUTPUTS)
        return ShownCell(cell.number, cell.text, None, tuple(outputs), cell.labels)
    if cell.kind == "raw":
        return ShownCell(cell.number, cell.text, Markup(), (_text(cell.text),))
    attachments = {name: _picture(bundle) for name, bundle in cell.attachments.items()}
    return ShownCell(cell.number, cell.text, markdown_html(cell.text, attachments), (), cell.labels)


def _output(output: Mapping[str, Any]) -> Output:
    """The richest form of it that can be shown without running anything."""
    data = output_data(output)
    if "ename" in output:
        return _text(f"{text_at(output, 'ename')}: {text_at(output, 'evalue')}", "error")
    if picture := _picture(data):
        return Output("picture", picture)
    page = text_at(data, "text/html")
    if page and len(PICTURE.sub("", page)) <= 5 * LONGEST:
        safe = clean_html(page)
        if "<img" in safe or safe.striptags():  # Of an interactive plot, nothing is left.
            return Output("html", safe)
    if prose := text_at(data, "text/markdown") or text_at(data, "text/latex"):
        return Output("html", markdown_html(prose))
    text = text_at(output, "text") or text_at(data, "text/plain")
    return _text(text, "error" if output.get("name") == "stderr" else "text") if text else Output("unshown")


def _picture(bundle: object) -> str:
    """As a data address, or empty. An SVG that is shown as a picture runs no script and loads nothing."""
    for kind in _PICTURE_TYPES:
        content = text_at(bundle, kind)
        encoded = base64.b64encode(content.encode()).decode() if "<" in content else "".join(content.split())
        if content and PICTURE.fullmatch(address := f"data:{kind};base64,{encoded}"):
            return address
    return ""


def _text(text: str, kind: Literal["text", "error"] = "text") -> Output:
    return Output(kind, printable(_COLOURS.sub("", shortened(text))).rstrip())
