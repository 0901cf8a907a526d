"""Reading `course.toml` and `exercise.toml`, so that a mistake names its line."""

import dataclasses
import keyword
import math
import re
import secrets
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NoReturn, TypeVar

import msgspec

from numgrade.model.errors import CourseError
from numgrade.model.findings import CODES
from numgrade.model.limits import Limits
from numgrade.model.messages import LANGUAGES

T = TypeVar("T")


class CourseSettings(msgspec.Struct, forbid_unknown_fields=True):
    seed: int = 0
    language: Literal[LANGUAGES] = "en"  # type: ignore[valid-type]
    # The sample class: for each student, the known solutions that they hand in, as "exercise/solution".
    demo: dict[str, list[str]] = {}


@dataclass(frozen=True)
class Written:
    """A question whose answer a person marks."""

    question: str
    points: float
    answer: str = ""  # The model answer. It is Markdown, as the question and the scheme are.
    scheme: str = ""  # How its points are given.


@dataclass(frozen=True)
class ExerciseSettings:
    title: str
    order: int = 1000
    # By finding code, or by "name.code" for one function, class, `Class.method` or variable.
    hints: dict[str, str] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    written: dict[str, Written] = field(default_factory=dict)


def new_seed() -> int:
    """A random seed, too large to guess, and small enough to be exact in any reader of JSON."""
    return secrets.choice(range(10**15, 2**53))


def read_course_settings(file: Path) -> CourseSettings:
    return _convert(file, _parse(file), CourseSettings) if file.exists() else CourseSettings()


def read_exercise_settings(
    file: Path, callables: list[str], variables: list[str], title: str = ""
) -> ExerciseSettings:
    """`callables` and `variables` are the names that the stub defines. With a `title`, the file is optional."""
    if title and not file.exists():
        return ExerciseSettings(title)
    if not file.exists():
        raise CourseError(f'{file} does not exist. Create it, with the line: title = "..."')
    table: dict = ({"title": title} if title else {}) | _parse(file)
    if isinstance(table.get("hints"), dict):
        table["hints"] = dict(_dotted(table["hints"]))
    if isinstance(table.get("written"), dict):
        for part, entry in table["written"].items():
            _require_sound_part(file, part, entry, callables)
    settings = _convert(file, table, ExerciseSettings)
    _refuse_unknown(file, list(table), [f.name for f in dataclasses.fields(ExerciseSettings)])
    _refuse_unknown(file, list(table.get("limits", {})), [f.name for f in dataclasses.fields(Limits)])
    _refuse_unknown(file, [key.rpartition(".")[2] for key in settings.hints], list(CODES))
    owners = [key.rpartition(".")[0] for key in settings.hints if "." in key]
    _refuse_unknown(file, owners, callables + variables)
    for key, value in dataclasses.asdict(settings.limits).items():
        if not value > 0:
            raise CourseError.at(file, _line_of(file, key), f"{key} is {value}. Give a positive limit.")
    return settings


def _require_sound_part(file: Path, part: str, entry: object, callables: list[str]) -> None:
    heading = _line_of(file, f"written.{part}", _line_of(file, "written"))

    def refuse(problem: str, key: str = part) -> NoReturn:
        raise CourseError.at(file, _line_of(file, key, heading), problem)

    if not isinstance(entry, dict):
        refuse("a written part needs a name. Begin it with a line such as [written.why].")
    # The name is that of a variable in a script, and part of a cell's id in a notebook.
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,49}", part) or keyword.iskeyword(part):
        refuse(f"{part!r} cannot name a variable. Use up to 50 letters, digits and underscores.")
    if part in callables:
        refuse(f"the stub defines {part} too. Give the written part another name.")
    for key in entry.keys() - {"question", "points", "answer", "scheme"}:
        refuse(f"unknown key {key}. Use one of: question, points, answer, scheme.", key)
    question, points = entry.get("question"), entry.get("points")
    if not (isinstance(question, str) and question.strip()):
        refuse(f'{part} has no question. Add question = "...".', part if question is None else "question")
    if not (type(points) in (int, float) and 0 < entry["points"] < math.inf):
        refuse(
            f"{part} needs a positive number of points, as in points = 2.",
            part if points is None else "points",
        )


def _parse(file: Path) -> dict:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        line = re.search(r"line (\d+)", str(error))
        raise CourseError.at(file, line and int(line[1]), f"{error}. Save valid TOML, in UTF-8.") from None


def _dotted(hints: dict) -> Iterator[tuple[str, object]]:
    """TOML reads `function.code`, where it has no quotes, as a table within the table."""
    for key, value in hints.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{rest}", hint) for rest, hint in _dotted(value))
        else:
            yield key, value


def _convert(file: Path, table: dict, kind: type[T]) -> T:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        key = re.findall(r"\w+", str(error))[-1]
        raise CourseError.at(file, _line_of(file, key), f"{error}. Correct that setting.") from None


def _refuse_unknown(file: Path, keys: list[str], known: list[str]) -> None:
    for key in keys:
        if key not in known:
            raise CourseError.at(
                file, _line_of(file, key), f"unknown key {key}. Use one of: {', '.join(known)}."
            )


def _line_of(file: Path, key: str, start: int = 1) -> int:
    lines = file.read_text(encoding="utf-8-sig").splitlines()[start - 1 :]
    return next((n for n, line in enumerate(lines, start) if key in re.split("[=#]", line)[0]), start)
