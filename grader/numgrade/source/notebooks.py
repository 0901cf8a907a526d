"""The cells of a notebook file, whatever its version, and whether or not it follows the schema.

nbformat takes over a second to import, and refuses notebooks whose code is perfectly clear.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numgrade.model.errors import Unreadable
from numgrade.model.messages import say

JSON_NOTEBOOK = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat|worksheets)')
_PYTHON_LINE = re.compile(r"^[ \t]*+(?:def|import|from) \w", re.M)
_OTHER_LANGUAGE = re.compile(r"(?i)'language': '(?!python)\w|'name': '(?:i?r|julia|matlab|octave)\b")
_PROSE = ("markdown", "raw", "heading", "html", "text", "plaintext")


@dataclass(frozen=True, eq=False)
class NotebookCell:
    number: int  # Among all the cells, from 1.
    kind: str  # The file's own word, such as code, markdown or raw.
    text: str
    id: str = ""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    outputs: Sequence[Mapping[str, Any]] = ()
    attachments: Mapping[str, Any] = field(default_factory=dict)  # Pasted pictures, by name.

    @property
    def is_code(self) -> bool:
        return self.kind not in _PROSE

    @property
    def is_skipped(self) -> bool:
        """Whether it has the tag with which otter leaves a cell out of grading."""
        tags = self.metadata.get("tags")
        return isinstance(tags, list) and "otter_ignore" in tags

    @property
    def nbgrader(self) -> Mapping[str, Any]:
        """nbgrader's metadata: its flags, points and id."""
        return _object(self.metadata.get("nbgrader"))

    @property
    def grade_id(self) -> str:
        return text_at(self.nbgrader, "grade_id")

    @property
    def labels(self) -> tuple[str, ...]:
        """Its ids: Colab keeps one in the metadata. A written part is labelled "written-PART", as its id is."""
        part = text_at(self.metadata, "numgrade", "written")
        return self.id, text_at(self.metadata, "id"), self.grade_id, f"written-{part}"

    @property
    def printed(self) -> str:
        """Its outputs as text, without warnings and pictures."""
        outputs = [output for output in self.outputs if output.get("name") != "stderr"]
        plain = (output for output in outputs if not any(map(_is_picture, output_data(output))))
        return "".join(text_at(output, "text") or text_at(output, "data", "text/plain") for output in plain)

    @property
    def pictures(self) -> list[str]:
        """Those that it shows or has pasted into it, as the file encodes them."""
        bundles = [*map(_object, self.attachments.values()), *map(output_data, self.outputs)]
        return [text_at(bundle, kind) for bundle in bundles for kind in bundle if _is_picture(kind)]


def read_notebook(content: bytes) -> tuple[NotebookCell, ...]:
    """Raises `Unreadable` if it is no notebook, or not one in Python."""
    try:
        notebook = _object(json.loads(content, strict=False))
    except UnicodeDecodeError:
        raise Unreadable(say("the notebook is cut off, or not saved as UTF-8")) from None
    except (ValueError, RecursionError):
        raise Unreadable(say("the notebook is cut off or damaged, and is not valid JSON")) from None
    if not isinstance(notebook.get("cells", notebook.get("worksheets")), list):
        raise Unreadable(say("it is JSON, but has no notebook cells"))
    sheets = _objects(notebook.get("worksheets")) or [notebook]  # Versions 2 and 3 have worksheets.
    saved = [cell for sheet in sheets for cell in _objects(sheet.get("cells"))]
    cells = tuple(_cell(number, cell) for number, cell in enumerate(saved, 1))
    code = "\n".join(cell.text for cell in cells if cell.is_code)
    # Metadata is often wrong, so it counts only where the code does not look like Python either.
    if not _PYTHON_LINE.search(code) and (
        _OTHER_LANGUAGE.search(str(notebook.get("metadata"))) or "<- function" in code
    ):
        raise Unreadable(say("the notebook is in a language other than Python"))
    return cells


def output_data(output: Mapping[str, Any]) -> Mapping[str, Any]:
    """What an output shows, by media type. Version 3 has the pictures in the output itself."""
    old = {f"image/{kind}": output[kind] for kind in ("png", "jpeg") if kind in output}
    return _object(output.get("data")) or old


def text_at(value: object, *keys: str) -> str:
    """The text under these keys, which a notebook may store as a list of lines. Empty if there is none."""
    for key in keys:
        value = _object(value).get(key)
    text = "".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return text.encode(errors="replace").decode()  # JSON can hold lone surrogates, and no file or pipe can.


def _cell(number: int, saved: Mapping[str, Any]) -> NotebookCell:
    return NotebookCell(
        number,
        kind=text_at(saved, "cell_type"),
        text=_source(saved),
        id=text_at(saved, "id"),
        metadata=_object(saved.get("metadata")),
        outputs=_objects(saved.get("outputs")),
        attachments=_object(saved.get("attachments")),
    )


def _source(cell: Mapping[str, Any]) -> str:
    key = next((key for key in ("source", "input", "code") if cell.get(key)), "source")
    lines = cell.get(key)
    # The oldest versions store lines without their ends.
    if key != "source" and isinstance(lines, list) and not any(str(line).endswith("\n") for line in lines):
        lines = "\n".join(map(str, lines))
    return re.sub(r"\r\n?", "\n", text_at(lines).removeprefix("\ufeff"))


def _is_picture(media_type: str) -> bool:
    """Plotly, Altair and Bokeh save a plot under a type of their own."""
    return bool(re.match(r"image/|application/(?:pdf|vnd\.(?:plotly|vega|bokeh))", media_type))


def _object(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _objects(value: object) -> list[Mapping[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
