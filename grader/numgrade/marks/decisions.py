"""decisions.toml: all that a person has decided. They may edit it, and their text and comments are kept."""

import datetime as dt
import math
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from numgrade.grading.records import digest
from numgrade.marks.deadlines import iso_deadline, local_zone, zone_named
from numgrade.marks.rubric import RubricItem
from numgrade.model.errors import UsageError
from numgrade.model.messages import printable
from numgrade.model.writing import append_durably, write_durably

FILE = "decisions.toml"
_HEADING = (
    "# What a person has decided. A later entry overrules an earlier one. After an edit: numgrade adjust .\n"
)
_ENTRY = re.compile(r"^(?=[ \t]*\[\[[ \t]*decision[ \t]*\]\])", re.M)

Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]
SETTINGS = ("exercises", "due", "zone", "late_penalty", "daily_penalty", "absent", "attempts")
# What can be decided about a student, and the other keys that each kind takes.
_KINDS = {
    "score": {"exercise", "part", "check", "about", "out_of", "table"},
    "items": {"exercise", "part", "about", "out_of"},
    "bonus": {"exercise"},
    "excused": {"exercise", "about"},
    "extension": {"exercise"},
    "counts": {"exercise", "about"},
    "days_late": {"exercise", "about"},
    "accept": {"exercise"},
    "same_as": set(),
}


class Decision(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """About a student or a group, or with no `student` about the whole assignment."""

    student: str = ""
    id: str = ""  # Which of those of that name it is, where an LMS says so.
    exercise: str = ""  # Empty for all.
    part: str = ""
    check: str = ""  # The score is for this check alone.
    score: Annotated[float, msgspec.Meta(ge=0)] | None = None
    items: tuple[str, ...] | None = None  # The rubric's items that apply. With none, there is no mark.
    bonus: Annotated[float, msgspec.Meta(ge=0)] | None = None
    out_of: float | None = None
    excused: bool = False
    extension: str = ""
    counts: str = ""  # The attempt that counts.
    days_late: Annotated[int, msgspec.Meta(ge=0)] | None = None
    accept: str = ""  # A cause that is no longer asked about.
    same_as: str = ""  # The student whose work this is.
    about: str = ""  # The latest attempts when it was made, or the answer that was marked, or "nothing".
    exercises: tuple[str, ...] | None = None
    due: str = ""
    zone: str = ""
    late_penalty: Percent | None = None
    daily_penalty: Percent | None = None
    absent: Literal["zero", "blank"] | None = None
    attempts: Literal["ask", "better", "last"] | None = None
    item: str = ""  # It sets this item of a part's rubric to `points`, with the `reason` as its comment.
    points: float | None = None
    reason: str = ""
    marker: str = ""
    table: str = ""  # The CSV file that it was entered from.
    date: str = ""

    def __post_init__(self) -> None:
        for deadline in filter(None, (self.extension, self.due)):
            iso_deadline(deadline)
        if self.zone:
            zone_named(self.zone)
        given = self.fields.keys() - {"reason", "marker", "date"}
        if self.item:
            if given != {"item", "exercise", "part", "points"}:
                raise ValueError("an item of a rubric takes an exercise, a part, points and a reason")
        elif not self.student:
            if others := given - {*SETTINGS, "accept"}:
                raise ValueError(f"{min(others)} needs a student, and a setting holds for all the exercises")
        elif len(given & _KINDS.keys()) != 1:
            raise ValueError(f"give a student one of {', '.join(_KINDS)}")
        elif others := given - {"student", "id", self.kind, *_KINDS[self.kind]}:
            raise ValueError(f"{min(others)} does not go with a student's {self.kind}")
        for key in given & {"score", "bonus", "points"}:
            if not (self.exercise and math.isfinite(getattr(self, key))):
                raise ValueError(f"a {key} needs an exercise, and must be a number")
        if (self.part and self.check) or (self.items is not None and not self.part):
            raise ValueError("a check has no part, and items need one")

    @property
    def is_whole_score(self) -> bool:
        return self.score is not None and not (self.part or self.check)

    @property
    def fields(self) -> dict[str, object]:
        """Those that are given."""
        return msgspec.to_builtins(self)

    @property
    def kind(self) -> str:
        """The key that says what is decided about the student. Empty for a setting."""
        return next((key for key in self.fields if key in _KINDS), "")

    @property
    def code(self) -> str:
        """What `--undo` calls it. Not its position, which an undo that is run twice would get wrong."""
        return digest(self.fields)[:6]


@dataclass(frozen=True)
class Policy:
    """What holds for everyone. By default lateness costs nothing, and nobody absent gets a zero."""

    exercises: tuple[str, ...] | None = None
    due: str = ""
    zone: str = ""  # Empty for this machine's.
    late_penalty: float = 0
    daily_penalty: float = 0
    absent: Literal["zero", "blank"] = "blank"
    attempts: Literal["ask", "better", "last"] = "ask"  # Which counts, where nothing says which is later.
    accepted: frozenset[str] = frozenset()
    rubric: dict[str, RubricItem] = field(default_factory=dict)  # Those of all written parts, by name.

    @classmethod
    def of(cls, decisions: Sequence[Decision]) -> "Policy":
        general = [decision for decision in decisions if not decision.student]
        settings = {key: getattr(d, key) for d in general for key in d.fields if key in SETTINGS}
        rubric = {d.item: rubric_item(d) for d in general if d.item}
        return cls(**settings, accepted=frozenset(d.accept for d in general if d.accept), rubric=rubric)

    @property
    def zone_name(self) -> str:
        return self.zone or local_zone()

    @property
    def has_penalty(self) -> bool:
        return bool(self.late_penalty or self.daily_penalty)


def decision(**fields: object) -> Decision:
    """Made today, and checked as one in the file is."""
    clean = {key: printable(value) if isinstance(value, str) else value for key, value in fields.items()}
    try:
        for key in clean.keys() & {"due", "extension"}:
            clean[key] = clean[key] and iso_deadline(str(clean[key]))
        return msgspec.convert(clean | {"date": dt.date.today().isoformat()}, Decision)
    except (ValueError, msgspec.ValidationError) as error:
        raise UsageError(f"{error}.".replace("`$.", "`")) from None


def rubric_item(entry: Decision) -> RubricItem:
    return RubricItem(entry.item, entry.exercise, entry.part, entry.points or 0, entry.reason)


def read_decisions(out: Path) -> list[Decision]:
    return _parse(out / FILE, _text(out / FILE))


def add_decisions(out: Path, new: Sequence[Decision]) -> None:
    if new:
        text = (_text(out / FILE) or _HEADING) + as_toml(new)
        _parse(out / FILE, text)
        write_durably(out / FILE, text.encode())


def append_decisions(out: Path, new: Sequence[Decision]) -> None:
    """The same without reading the file, for one that `require_appendable` has seen."""
    if not (out / FILE).exists():
        add_decisions(out, new)
    elif new:
        append_durably(out / FILE, as_toml(new).encode())


def require_appendable(out: Path) -> None:
    """TOML has a way to write the entries as a list, to which none can be added."""
    _parse(out / FILE, f"{_text(out / FILE)}\n[[decision]]")


def replace_decisions(out: Path, changed: Mapping[Decision, Decision | None]) -> None:
    """Removes each entry that is mapped to None, and gives the others the keys that they lack."""
    if changed:
        import tomlkit

        document = tomlkit.parse(_text(out / FILE))
        entries: list = document["decision"]
        for position, old in reversed(list(enumerate(read_decisions(out)))):
            if (new := changed.get(old, old)) is None:
                del entries[position]
            else:
                entries[position].update(
                    {key: new.fields[key] for key in new.fields if key not in old.fields}
                )
        write_durably(out / FILE, tomlkit.dumps(document).encode())


def as_toml(decisions: Sequence[Decision]) -> str:
    import tomlkit

    return "\n" + tomlkit.dumps({"decision": [each.fields for each in decisions]})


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
