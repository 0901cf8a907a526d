"""Which of the files that were handed in together is the work on an exercise.

A file named for an exercise belongs to that exercise alone. Other files are placed by what they define.
"""

import re
from dataclasses import dataclass

from numgrade.course.model import Exercise
from numgrade.intake.names import CODE, Kind, named_for
from numgrade.intake.readings import Reading, could_not_read
from numgrade.intake.sources import NOT_PYTHON
from numgrade.intake.versions import Version, distinct_versions
from numgrade.intake.written import given_answers
from numgrade.model.messages import Message

# Unread files that may hold any exercise, the likeliest first. The first few may also replace older work.
LIKE_WORK = (*CODE, Kind.ARCHIVE, Kind.OTHER_ARCHIVE)
_MAY_HOLD_WORK = (*LIKE_WORK, Kind.TEXT, Kind.PROSE, Kind.DOCUMENT, Kind.IMAGE)
_NOT_FINAL = re.compile(
    r"(?<![a-z])(?:old|older|backup|bak|draft|scratch|te?mp|tests?|debug|playground)(?![a-z])"
    r"|[旧舊]|草稿|备份|備份",
    re.I,
)
_PLOT = re.compile(r"(?:plot|fig|curve|graph|chart|result|output).*\.(?:png|svg)$", re.I)


@dataclass(frozen=True, eq=False)
class Batch:
    """The files of one attempt."""

    readings: list[Reading]
    strays: list[Reading]  # Unread and named for no exercise, in this attempt or a later one.


def batches(readings: list[Reading]) -> list[Batch]:
    """A checkpoint outside its folder counts as an earlier attempt."""
    by_age: dict[tuple[int, bool], list[Reading]] = {}
    code = "\n".join(reading.code for reading in readings if reading.candidates)
    for reading in readings:
        if not reading.file.set_aside and not (code and _is_plot(reading, code)):
            by_age.setdefault((reading.file.age, "-checkpoint." in reading.file.name), []).append(reading)
    found: list[Batch] = []
    strays: list[Reading] = []
    for _, theirs in sorted(by_age.items()):
        unread = [reading for reading in theirs if reading.problem and not reading.names]
        strays = strays + [r for kind in _MAY_HOLD_WORK for r in unread if r.file.kind is kind]
        found.append(Batch(theirs, strays))
        if any(stray.file.kind in LIKE_WORK for stray in strays):
            break
    return found


def _is_plot(reading: Reading, code: str) -> bool:
    """Any other picture may be a photograph of the work."""
    file = reading.file
    return file.kind is Kind.IMAGE and (
        file.name == f"{''.join(reading.names)}.png" or bool(_PLOT.search(file.path)) or file.name in code
    )


def choose(exercise: Exercise, batch: Batch, helpers: set[str]) -> Version | list[Version] | Message | None:
    named = [reading for reading in batch.readings if exercise.name in reading.names]
    if code := [reading for reading in named if reading.problem and reading.file.kind in CODE]:
        return code[0].problem
    by_name = [version for reading in named for version in reading.versions(exercise)]
    by_content = [
        version
        for reading in batch.readings
        if not reading.names
        for version in reading.versions(exercise)
        if _holds(version, helpers)
    ]
    unread = [reading for reading in named if reading.problem and reading.file.kind is not Kind.DATA]
    unread += batch.strays
    if len(by_name + by_content) == 1 and not unread:
        return (by_name + by_content)[0]
    solved = _solutions(exercise, by_name, by_content)
    if len(solved) > 1:
        return solved[:5]
    if solved:
        # Beside half a solution, a damaged notebook or archive may hold the whole. A report does not.
        rest = [reading.problem for reading in unread if reading.file.kind in LIKE_WORK]
        return rest[0] if rest and _is_unfinished(solved[0]) else solved[0]
    if stubs := by_name + by_content:
        return unread[0].problem if unread and exercise.names else stubs[0]
    return (named[0].problem or could_not_read(named[0].file.path, NOT_PYTHON)) if named else None


def _solutions(exercise: Exercise, by_name: list[Version], by_content: list[Version]) -> list[Version]:
    """The different ones. A file named for the exercise, or in its folder, outweighs only a draft or a note."""
    in_folder = [version for version in by_content if named_for(version.source.path, [exercise.name])]
    preferred = [v for v in by_name if v.solved] or [v for v in in_folder if v.solved]
    if not preferred or all(_NOT_FINAL.search(version.source.path) for version in preferred):
        return distinct_versions(list(dict.fromkeys(by_name + by_content)))
    if not any(version.solved_here for version in preferred):  # It imports the file that counts.
        return distinct_versions(preferred)
    rivals = [version for version in by_content if version not in preferred and not _is_draft(version)]
    return distinct_versions(preferred + rivals)


def _is_draft(version: Version) -> bool:
    path = version.source.path
    return bool(_NOT_FINAL.search(path)) or (path.endswith(".txt") and not path.endswith(".py.txt"))


def _is_unfinished(version: Version) -> bool:
    return any(d.is_stub and d.name not in version.solved for d in version.definitions) or any(
        name not in version.source.code for name in version.exercise.names if name not in version.solved
    )


def _holds(version: Version, helpers: set[str]) -> bool:
    """A variable's name is too common to tell, unless the exercise asks for nothing else."""
    exercise, source = version.exercise, version.source
    if any(given_answers(exercise, part, source) for part in exercise.written):
        return True
    telling = {*exercise.functions, *exercise.classes} or set(exercise.variables)
    # Without a definition of its own, a file counts only where it gathers the functions from several modules.
    names = "|".join(telling)
    defining = rf"(?:def|class)\s+(?:{names})\b|(?:{names})\s*(?:[,:][^=\n]{{0,200}})?="
    if not re.search(defining, source.code) and len(version.modules) < 2:
        return False
    solved = version.solved if len(version.modules) > 1 else version.solved_here
    return bool(solved & telling - helpers) or any(
        found.name not in helpers or found.parameters == exercise.functions.get(found.name, ())
        for found in version.definitions
        if found.name in telling
    )
