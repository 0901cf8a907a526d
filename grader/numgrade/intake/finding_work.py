"""The work in one upload. An exercise is missing only where everything was read and it is not there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from numgrade.course.model import Exercise
from numgrade.intake.astray import Sighting, astray, sightings
from numgrade.intake.choosing import LIKE_WORK, Batch, batches, choose
from numgrade.intake.contents import File, list_files
from numgrade.intake.data import data_files, edited_supplies, read_data
from numgrade.intake.entries import Unreadable
from numgrade.intake.names import Kind
from numgrade.intake.readings import Reading, could_not_read, read_files
from numgrade.intake.sources import NOT_PYTHON, Source
from numgrade.intake.uploads import Upload
from numgrade.intake.versions import Version
from numgrade.intake.written import answer_cells, answers, prose_answer
from numgrade.model.messages import Message, say
from numgrade.model.people import Stamp
from numgrade.model.work import Work


@dataclass(frozen=True)
class Found:
    """What an upload holds for one exercise."""

    works: tuple[Work, ...] = ()  # The candidates, best first. There is exactly one unless we are `unsure`.
    unsure: Message | None = None  # Why a person must look.
    stamp: Stamp = Stamp()
    stray: bool = False  # The only sign of it is a file that was not handed in for this exercise alone.

    @property
    def work(self) -> Work | None:
        """The work that can be graded without asking anyone."""
        return None if self.unsure else self.works[0]


@dataclass(frozen=True)
class _Search:
    """One upload, read."""

    files: list[File]
    batches: list[Batch]  # The latest first.
    seen: dict[str, list[Sighting]]
    helpers: set[str]  # A function whose name is also a parameter's, like `cv_error`, is often a helper.

    def outcome(self, exercise: Exercise) -> Found | None:
        """From the latest attempt that holds anything for the exercise."""
        for batch in self.batches:
            chosen = choose(exercise, batch, self.helpers)
            if isinstance(chosen, list):
                each = [self._work(version, batch) for version in chosen]
                files = ", ".join(version.source.path for version in chosen)
                unsure = say(
                    "These files hold different solutions: %(files)s. Keep the one that counts.", files=files
                )
                works = tuple(work for found in each for work in found.works)
                return Found(works, unsure, _latest([found.stamp for found in each]))
            if isinstance(chosen, Message):
                named = [reading for reading in batch.readings if exercise.name in reading.names]
                return Found((), chosen, _latest([reading.file.stamp for reading in named or batch.readings]))
            seen, age = self.seen[exercise.name], batch.readings[0].file.age
            if not chosen:
                seen = [s for s in seen if s.is_plain_attempt and s.reading.file.age <= age]
            if sighting := astray(exercise, seen, chosen, self.helpers):
                stamps = [sighting.reading.file.stamp, chosen.source.stamp if chosen else Stamp()]
                return Found((), sighting.reason, _latest(stamps))
            if chosen:
                return self._work(chosen, batch)
        return None

    def doubt(self, exercise: Exercise) -> Message | None:
        if sighting := astray(exercise, self.seen[exercise.name], None, self.helpers):
            return sighting.reason
        notes = (r for batch in self.batches for r in _notes(exercise, batch) if prose_answer(exercise, r))
        return next((could_not_read(note.file.path, NOT_PYTHON) for note in notes), None)

    def _work(self, version: Version, batch: Batch) -> Found:
        source, exercise = version.source, version.exercise
        files = data_files(version, self.files)
        parts: list[Source | File] = [source, *version.modules.values(), *files.values()]
        latest = _latest([part.stamp for part in parts])
        stamp = replace(latest, attachment=source.stamp.attachment, file=source.stamp.file)
        try:
            data = read_data(version, files)
        except Unreadable as error:
            return Found((), could_not_read(source.path, error.cause), stamp)
        modules = {path: module.code for path, module in sorted(version.modules.items())}
        written: dict[str, str] = {}
        # Some systems make an attempt of each file, so a lacking answer may be in another.
        for other in dict.fromkeys((batch, *self.batches)) if exercise.written else ():
            if len(written) < len(exercise.written):
                notes = [note for note in _notes(exercise, other) if note.file not in files.values()]
                written = answers(exercise, source, notes) | written
        edited = edited_supplies(version, self.files)
        cells = {part: answer_cells(exercise, part, source) for part in written}
        work = Work(source.path, source.cells, modules, data, written, edited, source.original, cells)
        return Found((work,), None, stamp)


def find_work(upload: Upload, exercises: Sequence[Exercise]) -> dict[str, Found]:
    """By exercise. One that is left out is missing: nothing in the upload could be its work."""
    files = list_files(upload)
    readings = read_files(files, exercises, upload.limits)
    helpers = {name for e in exercises for parameters in e.functions.values() for name in parameters}
    search = _Search(files, batches(readings), sightings(readings, exercises), helpers)
    outcomes = {e.name: outcome for e in exercises if (outcome := search.outcome(e))}
    strays = [stray.problem for batch in search.batches[-1:] for stray in batch.strays]
    stray = strays[0] if strays else None if outcomes else _last_hope(readings)
    latest = _latest([part.stamp for part in upload.parts])
    doubts = {e.name: search.doubt(e) or stray for e in exercises if e.name not in outcomes}
    return outcomes | {name: Found((), doubt, latest, stray=True) for name, doubt in doubts.items() if doubt}


def _notes(exercise: Exercise, batch: Batch) -> list[Reading]:
    """The files that may hold one of its written answers."""
    readings = (reading for reading in batch.readings if reading.file.kind is not Kind.DATA)
    return [reading for reading in readings if exercise.name in reading.names or not reading.names]


def _last_hope(readings: list[Reading]) -> Message | None:
    """In an upload with no work at all, what would otherwise be passed over."""
    for reading in readings:
        if reading.problem and reading.file.kind in (*LIKE_WORK, Kind.IMAGE):
            return reading.problem
        if re.search(r"https?://\w", reading.prose + reading.code):
            return say("%(file)s holds no work, but a link that may lead to it.", file=reading.file.path)
    return None


def _latest(stamps: list[Stamp]) -> Stamp:
    return max(stamps, key=lambda stamp: stamp.rank, default=Stamp())
