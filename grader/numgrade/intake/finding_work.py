"""Which file of an upload is the work on which exercise.

A file named for an exercise belongs to that exercise alone. Other files are placed by what they define.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from numgrade.course.model import Exercise
from numgrade.intake.contents import File, list_files
from numgrade.intake.entries import Unreadable
from numgrade.intake.modules import Modules, written_source
from numgrade.intake.names import Kind, named_for, split_name
from numgrade.intake.sources import Source, read_source
from numgrade.intake.uploads import Upload
from numgrade.intake.versions import Version, distinct_versions
from numgrade.limits import MIB, Limits
from numgrade.messages import Message, say
from numgrade.work import Work

_CODE = (Kind.NOTEBOOK, Kind.SCRIPT)
_CONTAINERS = (Kind.ARCHIVE, Kind.OTHER_ARCHIVE)


@dataclass(frozen=True)
class Found:
    """An exercise is in `works`, in `problems` or in neither. `stray` is a file that may hold any of them."""

    works: dict[str, Work] = field(default_factory=dict)
    problems: dict[str, Message] = field(default_factory=dict)
    stray: Message | None = None


@dataclass(frozen=True)
class _Reading:
    """What came of reading a file."""

    file: File
    names: set[str]  # The exercises that it is named for.
    versions: tuple[Version, ...] = ()  # The file itself, and those that it writes.
    problem: Message | None = None


def find_work(upload: Upload, exercises: Sequence[Exercise]) -> Found:
    """Each exercise comes from the latest attempt that holds anything for it."""
    reader = _Reader(list_files(upload), exercises, upload.limits)
    works: dict[str, Work] = {}
    problems: dict[str, Message] = {}
    strays: list[_Reading] = []
    for attempt in reader.attempts():
        strays += _strays(attempt)
        for exercise in exercises:
            if exercise.name not in works and exercise.name not in problems:
                outcome = _choose(exercise, attempt, strays, reader.helper_names)
                if isinstance(outcome, Work):
                    works[exercise.name] = outcome
                elif outcome:
                    problems[exercise.name] = outcome
        if any(stray.file.kind in _CODE + _CONTAINERS for stray in strays):
            break  # What we cannot read may replace everything in earlier attempts.
    if not works:
        strays += [r for r in reader.readings if r.file.kind is Kind.IMAGE and not r.names]
    return Found(works, problems, strays[0].problem if strays else None)


def _choose(
    exercise: Exercise, readings: list[_Reading], strays: list[_Reading], helper_names: set[str]
) -> Work | Message | None:
    named = [reading for reading in readings if exercise.name in reading.names]
    unreadable = [reading for reading in named if reading.problem]
    if code := [reading for reading in unreadable if reading.file.kind in _CODE]:
        return code[0].problem
    by_name = [version for reading in named for version in reading.versions]
    by_functions = [
        version
        for reading in readings
        if not reading.names
        for version in reading.versions
        if _holds(version, exercise, helper_names)
    ]
    # Beside a stub, a picture or a data file with the exercise's name is only something that the stub made.
    doubts = [r for r in unreadable if not by_name or r.file.kind in (*_CONTAINERS, Kind.DOCUMENT)]
    if len(by_name) == 1 and not (by_functions or doubts or strays):
        return by_name[0].work
    solved = distinct_versions(by_name, exercise.functions) or distinct_versions(
        [v for v in by_functions if named_for(v.source.path, [exercise.name])] or by_functions,
        exercise.functions,
    )
    solved = solved or distinct_versions(by_functions, exercise.functions)
    if len(solved) > 1:
        files = ", ".join(version.source.path for version in solved[:5])
        return say("These files hold different solutions: %(files)s. Keep the one that counts.", files=files)
    if solved:
        return solved[0].work
    stubs = by_name + by_functions
    if doubts or (stubs and strays):
        return (doubts + strays)[0].problem
    return stubs[0].work if stubs else None


def _holds(version: Version, exercise: Exercise, helper_names: set[str]) -> bool:
    if not any(name in version.source.code for name in exercise.functions) and not version.modules:
        return False
    return bool((version.solved & exercise.functions.keys()) - helper_names) or any(
        found.name not in helper_names or found.parameters == exercise.functions[found.name]
        for found in version.definitions
        if found.name in exercise.functions
    )


def _strays(readings: list[_Reading]) -> list[_Reading]:
    """The unreadable files that may hold any exercise, the likeliest first."""
    kinds = (*_CODE, *_CONTAINERS, Kind.DOCUMENT)
    return [r for kind in kinds for r in readings if r.file.kind is kind and r.problem and not r.names]


class _Reader:
    """Reads each file of one upload once, and keeps no more code than one archive may hold."""

    def __init__(self, files: list[File], exercises: Sequence[Exercise], limits: Limits) -> None:
        # Among copies, the plainest name comes first.
        self._files = sorted(files, key=lambda f: (f.kind is not Kind.NOTEBOOK, len(f.path), f.path))
        self._exercises = exercises
        self._limits = limits
        self._modules = Modules(files, self._module)
        self._sources: dict[File, Source] = {}
        self._bytes_read = 0

    @cached_property
    def helper_names(self) -> set[str]:
        """A function whose name is also a parameter's, like `cv_error`, is often just a student's helper."""
        return {name for e in self._exercises for parameters in e.functions.values() for name in parameters}

    @cached_property
    def readings(self) -> list[_Reading]:
        return [reading for file in self._files if (reading := self._reading(file))]

    def attempts(self) -> list[list[_Reading]]:
        """The latest first. A checkpoint outside its folder counts as an earlier attempt."""
        by_age: dict[tuple[int, bool], list[_Reading]] = {}
        for reading in self.readings:
            is_checkpoint = split_name(reading.file.path)[0].endswith("-checkpoint")
            by_age.setdefault((reading.file.age, is_checkpoint), []).append(reading)
        return [by_age[age] for age in sorted(by_age)]

    def _reading(self, file: File) -> _Reading | None:
        name = file.path.rpartition("/")[2]
        is_test = re.match(r"test_\w+(?: ?\(\d+\)|-\d+)?\.py$", name)
        names = set() if is_test else named_for(name, (exercise.name for exercise in self._exercises))
        if file.kind is Kind.OTHER and not names:
            return None
        try:
            source = self._source(file)
            if file.kind is Kind.TEXT and not self._defines_any(source):
                return None
            sources = [source, *(written_source(source, name) for name in source.written)]
            return _Reading(file, names, tuple(Version(s, self._modules.imported_by(s)) for s in sources))
        except Unreadable as error:
            problem = say("%(file)s could not be read: %(cause)s.", file=file.path, cause=error.cause)
            return _Reading(file, names, problem=problem)

    def _defines_any(self, source: Source) -> bool:
        return any(f"def {name}" in source.code for e in self._exercises for name in e.functions)

    def _source(self, file: File) -> Source:
        if file not in self._sources:
            if self._bytes_read > self._limits.archive_mib * MIB:
                raise Unreadable(
                    say("the upload holds more than %(limit)s MiB of code", limit=self._limits.archive_mib)
                )
            self._sources[file] = read_source(file, self._limits)
            self._bytes_read += file.entry.size
        return self._sources[file]

    def _module(self, file: File) -> Source:
        try:
            return self._source(file)
        except Unreadable as error:
            cause = say("it imports %(file)s, and %(cause)s", file=file.path, cause=error.cause)
            raise Unreadable(cause) from None
