"""Which file of an upload is the work on which exercise.

A file named for an exercise belongs to that exercise alone. Other files are placed by what they define.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from numgrade.course.model import Exercise
from numgrade.intake.names import Kind, named_for
from numgrade.intake.readings import Reading, read_attempts
from numgrade.intake.uploads import Upload
from numgrade.intake.versions import Version, distinct_versions
from numgrade.model.messages import Message, say
from numgrade.model.people import Stamp
from numgrade.model.work import Work

_CODE = (Kind.NOTEBOOK, Kind.SCRIPT)
_CONTAINERS = (Kind.ARCHIVE, Kind.OTHER_ARCHIVE)


@dataclass(frozen=True)
class Found:
    """An exercise is in `works`, in `problems` or in neither. `stray` is a file that may hold any of them."""

    works: dict[str, Work] = field(default_factory=dict)
    problems: dict[str, Message] = field(default_factory=dict)
    stray: Message | None = None
    doubts: dict[str, Message] = field(default_factory=dict)  # Like `stray`, for one exercise.
    stamps: dict[str, Stamp] = field(default_factory=dict)  # For each exercise with work or a reason.
    latest: Stamp = Stamp()

    def reason(self, exercise: str) -> Message | None:
        """Why an exercise without work needs attention. With no reason, it is missing."""
        return self.problems.get(exercise) or self.doubts.get(exercise) or self.stray


def find_work(upload: Upload, exercises: Sequence[Exercise]) -> Found:
    """Each exercise comes from the latest attempt that holds anything for it."""
    attempts = read_attempts(upload, exercises)
    # A function whose name is also a parameter's, like `cv_error`, is often just a student's helper.
    helper_names = {name for e in exercises for parameters in e.functions.values() for name in parameters}
    works: dict[str, Work] = {}
    problems: dict[str, Message] = {}
    strays: list[Reading] = []
    stamps: dict[str, Stamp] = {}
    for attempt in attempts:
        strays += _strays(attempt)
        for exercise in exercises:
            if exercise.name not in works and exercise.name not in problems:
                outcome = _choose(exercise, attempt, strays, helper_names)
                if isinstance(outcome, Work):
                    works[exercise.name] = outcome
                elif outcome:
                    problems[exercise.name] = outcome
                if outcome:
                    own = [r for r in attempt if isinstance(outcome, Work) and r.file.path == outcome.file]
                    stamps[exercise.name] = max((r.file.stamp for r in own or attempt), key=lambda s: s.rank)
        if any(stray.file.kind in _CODE + _CONTAINERS for stray in strays):
            break  # What we cannot read may replace everything in earlier attempts.
    if not works:
        strays += [r for attempt in attempts for r in attempt if r.file.kind is Kind.IMAGE and not r.names]
    latest = max((part.stamp for part in upload.parts), key=lambda stamp: stamp.rank)
    if strays:
        stamps = {exercise.name: latest for exercise in exercises} | stamps
    return Found(works, problems, strays[0].problem if strays else None, {}, stamps, latest)


def _choose(
    exercise: Exercise, readings: list[Reading], strays: list[Reading], helper_names: set[str]
) -> Work | Message | None:
    named = [reading for reading in readings if exercise.name in reading.names]
    unreadable = [reading for reading in named if reading.problem]
    if code := [reading for reading in unreadable if reading.file.kind in _CODE]:
        return code[0].problem
    by_name = [version for reading in named for version in reading.versions]
    if len(by_name) == 1 and _is_plainly_solved(by_name[0], exercise):
        return by_name[0].work
    by_functions = [
        version
        for reading in readings
        if not reading.names
        for version in reading.versions
        if _holds(version, exercise, helper_names)
    ]
    # Beside a stub, an archive or a document may hold the real work. A picture or a data file does not.
    doubts = [r for r in unreadable if not by_name or r.file.kind in (*_CONTAINERS, Kind.DOCUMENT)]
    if len(by_name) == 1 and not (by_functions or doubts or strays):
        return by_name[0].work
    in_its_folder = [version for version in by_functions if named_for(version.source.path, [exercise.name])]
    groups = (
        distinct_versions(group, exercise.functions) for group in (by_name, in_its_folder, by_functions)
    )
    solved = next(filter(None, groups), [])
    if len(solved) > 1:
        files = ", ".join(version.source.path for version in solved[:5])
        return say("These files hold different solutions: %(files)s. Keep the one that counts.", files=files)
    if solved:
        return solved[0].work
    stubs = by_name + by_functions
    if doubts or (stubs and strays):
        return (doubts + strays)[0].problem
    return stubs[0].work if stubs else None


def _is_plainly_solved(version: Version, exercise: Exercise) -> bool:
    """Settles most work without parsing it: some cell defines a function and has no stub's body."""
    definition = rf"(?m)^def (?:{'|'.join(exercise.functions)})\("
    return any(
        re.search(definition, cell.code) and not re.search(r"NotImplementedError|\bpass\b|\.\.\.", cell.code)
        for cell in version.source.cells
    )


def _holds(version: Version, exercise: Exercise, helper_names: set[str]) -> bool:
    names = "|".join(exercise.functions)
    # Without a definition of its own, a file counts only where it gathers the functions from several modules.
    if not re.search(rf"(?:def\s+(?:{names})\b|\b(?:{names})\s*=)", version.source.code) and (
        len(version.modules) < 2
    ):
        return False
    return bool((version.solved & exercise.functions.keys()) - helper_names) or any(
        found.name not in helper_names or found.parameters == exercise.functions[found.name]
        for found in version.definitions
        if found.name in exercise.functions
    )


def _strays(readings: list[Reading]) -> list[Reading]:
    """The unreadable files that may hold any exercise, the likeliest first."""
    kinds = (*_CODE, *_CONTAINERS, Kind.DOCUMENT)
    return [r for kind in kinds for r in readings if r.file.kind is kind and r.problem and not r.names]
