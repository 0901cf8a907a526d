"""Reading `course.toml` and `exercise.toml`, so that a mistake names its line."""

import dataclasses
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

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


@dataclass(frozen=True)
class ExerciseSettings:
    title: str
    order: int = 1000
    # By finding code, or by "function.code" where the functions need different hints.
    hints: dict[str, str] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    written: dict[str, Written] = field(default_factory=dict)


def read_course_settings(file: Path) -> CourseSettings:
    return _convert(file, _parse(file), CourseSettings) if file.exists() else CourseSettings()


def read_exercise_settings(file: Path, functions: list[str]) -> ExerciseSettings:
    if not file.exists():
        raise CourseError(f'{file} does not exist. Create it, with the line: title = "..."')
    table = _parse(file)
    if isinstance(table.get("hints"), dict):
        table["hints"] = dict(_dotted(table["hints"]))
    settings = _convert(file, table, ExerciseSettings)
    _refuse_unknown(file, list(table), [f.name for f in dataclasses.fields(ExerciseSettings)])
    _refuse_unknown(file, list(table.get("limits", {})), [f.name for f in dataclasses.fields(Limits)])
    _refuse_unknown(file, [key.rpartition(".")[2] for key in settings.hints], list(CODES))
    _refuse_unknown(file, [key.rpartition(".")[0] for key in settings.hints if "." in key], functions)
    for key, value in dataclasses.asdict(settings.limits).items():
        if not value > 0:
            raise CourseError.at(file, _line_of(file, key), f"{key} is {value}. Give a positive limit.")
    return settings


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
            yield from ((f"{key}.{code}", hint) for code, hint in value.items())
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


def _line_of(file: Path, key: str) -> int:
    lines = file.read_text(encoding="utf-8-sig").splitlines()
    return next((n for n, line in enumerate(lines, 1) if key in re.split("[=#]", line)[0]), 1)
