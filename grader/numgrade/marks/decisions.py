"""decisions.toml: all that a person has decided. They may edit it; we only add to it, or undo on request."""

import datetime as dt
import json
import math
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from numgrade.grading.records import digest
from numgrade.model.errors import UsageError
from numgrade.model.files import write_durably
from numgrade.model.messages import printable

FILE = "decisions.toml"
_HEADING = (
    "# What a person has decided. A later entry overrules an earlier one. After an edit: numgrade adjust .\n"
)
_ENTRY = re.compile(r"^(?=[ \t]*\[\[[ \t]*decision[ \t]*\]\])", re.M)

Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]
# Without an offset, a time is on the clock of whatever it is compared with. A date lasts until midnight.
Deadline = str


class Decision(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """About a student, or with no `student` about the whole assignment."""

    student: str = ""
    id: str = ""  # Who that is, where an LMS says so: a name can change, and gain a namesake.
    exercise: str = ""  # Empty for all.
    part: str = ""
    score: Annotated[float, msgspec.Meta(ge=0)] | None = None
    out_of: float | None = None
    excused: bool = False
    extension: Deadline = ""
    counts: str = ""  # The attempt that counts.
    about: str = ""  # The latest attempts when it was made, or the answer that was marked, or "nothing".
    exercises: tuple[str, ...] | None = None
    due: Deadline = ""
    late_penalty: Percent | None = None
    daily_penalty: Percent | None = None
    absent: Literal["zero", "blank"] | None = None
    reason: str = ""
    date: str = ""

    def __post_init__(self) -> None:
        for deadline in filter(None, (self.extension, self.due)):
            moment(deadline)
        given = [self.score is not None, self.excused, bool(self.extension), bool(self.counts)]
        if sum(given) != bool(self.student):
            raise ValueError("give a student, and one of score, excused, extension and counts")
        if self.student and any(getattr(self, key) not in (None, "") for key in SETTINGS):
            raise ValueError(f"{', '.join(SETTINGS)} hold for everyone, so they take no student")
        if self.score is not None and not (self.exercise and math.isfinite(self.score)):
            raise ValueError("a score needs an exercise, and must be a number")

    @property
    def code(self) -> str:
        """What `--undo` calls it. Not its position, which an undo that is run twice would get wrong."""
        return digest(self)[:6]

    @property
    def fields(self) -> dict[str, object]:
        return msgspec.to_builtins(self)


SETTINGS = ("exercises", "due", "late_penalty", "daily_penalty", "absent")


def moment(deadline: Deadline) -> dt.datetime:
    try:
        return dt.datetime.fromisoformat(deadline if ":" in deadline else f"{deadline}T23:59:59.999")
    except ValueError:
        raise ValueError(f"{deadline} is no date. Write 2026-03-01, or 2026-03-01T17:00") from None


def decision(**fields: object) -> Decision:
    """Made today, and checked as one in the file is."""
    clean = {key: printable(value) if isinstance(value, str) else value for key, value in fields.items()}
    try:
        return msgspec.convert(clean | {"date": dt.date.today().isoformat()}, Decision)
    except msgspec.ValidationError as error:
        raise UsageError(f"{error}.".replace("`$.", "`")) from None


def read_decisions(out: Path) -> list[Decision]:
    return _parse(out / FILE, _text(out / FILE))


def add_decisions(out: Path, new: Sequence[Decision]) -> None:
    """The file's own text is kept, with its comments."""
    text = _text(out / FILE) or _HEADING
    for entry in new:
        # JSON's strings, numbers and lists are TOML's too.
        lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in entry.fields.items()]
        text += "".join(["\n[[decision]]\n", *lines])
    if new:
        _parse(out / FILE, text)
        write_durably(out / FILE, text.encode())


def remove_decisions(out: Path, codes: Sequence[str]) -> None:
    file = out / FILE
    before, (heading, *entries) = read_decisions(out), _ENTRY.split(_text(file))
    kept = [text for text, entry in zip(entries, before) if entry.code not in codes]
    text = "".join([heading, *kept])
    if len(entries) != len(before):
        raise UsageError(f"{file} is laid out in a way that --undo cannot follow. Delete the entry there.")
    if len(kept) < len(entries):
        write_durably(file, text.encode())


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig") if file.exists() else ""
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8. Save it as UTF-8.") from None


def _parse(file: Path, text: str) -> list[Decision]:
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{file}: {error}. Correct that line.") from None
    entries = table.pop("decision", [])
    if table or not isinstance(entries, list):
        raise UsageError(f"{file}: every entry must begin with the line [[decision]].")
    decisions = []
    for position, entry in enumerate(entries):
        try:
            # TOML reads a date without quotes as a date; to_builtins makes it text again.
            decisions.append(msgspec.convert(msgspec.to_builtins(entry), Decision))
        except msgspec.ValidationError as error:
            line = "".join(_ENTRY.split(text)[: position + 1]).count("\n") + 1
            raise UsageError(f"{file}:{line}: {error}. Correct that entry.".replace("`$.", "`")) from None
    return decisions
