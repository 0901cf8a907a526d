"""Which file of an upload is the work on which exercise.

A file named for an exercise belongs to that exercise alone. Other files are placed by what they define.
An exercise is missing only where everything was read and it is not there.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from numgrade.course.model import Exercise
from numgrade.intake.astray import Sighting, astray, sightings
from numgrade.intake.contents import File, list_files
from numgrade.intake.data import data_files, read_data
from numgrade.intake.entries import Unreadable
from numgrade.intake.names import CODE, Kind, named_for
from numgrade.intake.readings import Reading, could_not_read, read_files
from numgrade.intake.sources import NOT_PYTHON
from numgrade.intake.uploads import Upload
from numgrade.intake.versions import Version, distinct_versions
from numgrade.intake.written import answers, given_answers, prose_answer
from numgrade.model.messages import Message, say
from numgrade.model.people import Stamp
from numgrade.model.work import Work

# Unread files that may hold any exercise, the likeliest first. The first few may also replace older work.
_LIKE_WORK = (*CODE, Kind.ARCHIVE, Kind.OTHER_ARCHIVE)
_MAY_HOLD_WORK = (*_LIKE_WORK, Kind.TEXT, Kind.PROSE, Kind.DOCUMENT, Kind.IMAGE)
_NOT_FINAL = re.compile(
    r"(?<![a-z])(?:old|older|backup|bak|draft|scratch|te?mp|tests?|debug|playground)(?![a-z])"
    r"|[旧舊]|草稿|备份|備份",
    re.I,
)
_PLOT = re.compile(r"(?:plot|fig|curve|graph|chart|result|output).*\.(?:png|svg)$", re.I)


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


@dataclass(frozen=True)
class _Attempt:
    readings: list[Reading]
    strays: list[Reading]  # Unread and named for no exercise, in this attempt or a later one.


@dataclass(frozen=True)
class _Search:
    """One upload, read."""

    files: list[File]
    attempts: list[_Attempt]  # The latest first.
    seen: dict[str, list[Sighting]]
    helpers: set[str]  # A function whose name is also a parameter's, like `cv_error`, is often a helper.

    def outcome(self, exercise: Exercise) -> tuple[Work | Message, Stamp] | None:
        """From the latest attempt that holds anything for the exercise."""
        for attempt in self.attempts:
            chosen = _choose(exercise, attempt, self.helpers)
            if not isinstance(chosen, Message):
                seen = [
                    s for s in self.seen[exercise.name] if s.reading.file.age <= attempt.readings[0].file.age
                ]
                sighting = astray(exercise, seen, chosen, self.helpers)
                if sighting and (chosen or sighting.is_plain_attempt):
                    return sighting.reason, sighting.reading.file.stamp
            if isinstance(chosen, Version):
                return self._work(chosen, attempt)
            if chosen:
                named = [reading for reading in attempt.readings if exercise.name in reading.names]
                return chosen, _latest([reading.file.stamp for reading in named or attempt.readings])
        return None

    def doubt(self, exercise: Exercise) -> Message | None:
        if sighting := astray(exercise, self.seen[exercise.name], None, self.helpers):
            return sighting.reason
        notes = (
            r for attempt in self.attempts for r in _notes(exercise, attempt) if prose_answer(exercise, r)
        )
        return next((could_not_read(note.file.path, NOT_PYTHON) for note in notes), None)

    def _work(self, version: Version, attempt: _Attempt) -> tuple[Work | Message, Stamp]:
        source, exercise = version.source, version.exercise
        files = data_files(version, self.files)
        latest = _latest(
            [part.stamp for part in (source, *version.modules.values())] + [f.stamp for f in files.values()]
        )
        stamp = replace(latest, attachment=source.stamp.attachment, file=source.stamp.file)
        try:
            data = read_data(version, files)
        except Unreadable as error:
            return could_not_read(source.path, error.cause), stamp
        modules = {path: module.code for path, module in sorted(version.modules.items())}
        written = {}
        if exercise.written:
            notes = _notes(exercise, attempt)
            sources = [
                source,
                *(other for note in notes for other, _ in note.candidates if other is not source),
            ]
            unused = [
                note for note in notes if note.file not in files.values() and note.file.kind is not Kind.DATA
            ]
            written = answers(exercise, sources, unused)
        return Work(source.path, source.cells, modules, data, written), stamp


def find_work(upload: Upload, exercises: Sequence[Exercise]) -> Found:
    files = list_files(upload)
    readings = read_files(files, exercises, upload.limits)
    helpers = {name for e in exercises for parameters in e.functions.values() for name in parameters}
    search = _Search(files, _attempts(readings), sightings(readings, exercises), helpers)
    outcomes = {e.name: outcome for e in exercises if (outcome := search.outcome(e))}
    works = {name: work for name, (work, _) in outcomes.items() if isinstance(work, Work)}
    problems = {name: problem for name, (problem, _) in outcomes.items() if isinstance(problem, Message)}
    doubts = {e.name: doubt for e in exercises if e.name not in outcomes and (doubt := search.doubt(e))}
    strays = [stray.problem for attempt in search.attempts[-1:] for stray in attempt.strays]
    stray = strays[0] if strays else None if outcomes else _last_hope(readings)
    latest = _latest([part.stamp for part in upload.parts])
    stamps = {e.name: latest for e in exercises if stray or e.name in doubts}
    stamps |= {name: stamp for name, (_, stamp) in outcomes.items()}
    return Found(works, problems, stray, doubts, stamps, latest)


def _attempts(readings: list[Reading]) -> list[_Attempt]:
    """A checkpoint outside its folder counts as an earlier attempt."""
    by_age: dict[tuple[int, bool], list[Reading]] = {}
    code = "\n".join(reading.code for reading in readings if reading.candidates)
    for reading in readings:
        if not reading.file.set_aside and not (code and _is_plot(reading, code)):
            by_age.setdefault((reading.file.age, "-checkpoint." in reading.file.name), []).append(reading)
    attempts: list[_Attempt] = []
    strays: list[Reading] = []
    for _, theirs in sorted(by_age.items()):
        unread = [reading for reading in theirs if reading.problem and not reading.names]
        strays = strays + [r for kind in _MAY_HOLD_WORK for r in unread if r.file.kind is kind]
        attempts.append(_Attempt(theirs, strays))
        if any(stray.file.kind in _LIKE_WORK for stray in strays):
            break
    return attempts


def _is_plot(reading: Reading, code: str) -> bool:
    """Any other picture may be a photograph of the work."""
    file = reading.file
    return file.kind is Kind.IMAGE and (
        file.name == f"{''.join(reading.names)}.png" or bool(_PLOT.search(file.path)) or file.name in code
    )


def _choose(exercise: Exercise, attempt: _Attempt, helpers: set[str]) -> Version | Message | None:
    named = [reading for reading in attempt.readings if exercise.name in reading.names]
    if code := [reading for reading in named if reading.problem and reading.file.kind in CODE]:
        return code[0].problem
    by_name = [version for reading in named for version in reading.versions(exercise)]
    by_content = [
        version
        for reading in attempt.readings
        if not reading.names
        for version in reading.versions(exercise)
        if _holds(version, helpers)
    ]
    unread = [reading for reading in named if reading.problem and reading.file.kind is not Kind.DATA]
    unread += attempt.strays
    if len(by_name + by_content) == 1 and not unread:
        return (by_name + by_content)[0]
    solved = _solutions(exercise, by_name, by_content)
    if len(solved) > 1:
        files = ", ".join(version.source.path for version in solved[:5])
        return say("These files hold different solutions: %(files)s. Keep the one that counts.", files=files)
    if solved:
        # Beside half a solution, a damaged notebook or archive may hold the whole. A report does not.
        rest = [reading.problem for reading in unread if reading.file.kind in _LIKE_WORK]
        return rest[0] if rest and _is_unfinished(solved[0]) else solved[0]
    if stubs := by_name + by_content:
        return unread[0].problem if unread else stubs[0]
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


def _notes(exercise: Exercise, attempt: _Attempt) -> list[Reading]:
    """The files that may hold one of its written answers."""
    return [reading for reading in attempt.readings if exercise.name in reading.names or not reading.names]


def _last_hope(readings: list[Reading]) -> Message | None:
    """In an upload with no work at all, what would otherwise be passed over."""
    for reading in readings:
        if reading.problem and reading.file.kind in (*_LIKE_WORK, Kind.IMAGE):
            return reading.problem
        if re.search(r"https?://\w", reading.prose + reading.code):
            return say("%(file)s holds no work, but a link that may lead to it.", file=reading.file.path)
    return None


def _latest(stamps: list[Stamp]) -> Stamp:
    return max(stamps, key=lambda stamp: stamp.rank, default=Stamp())
