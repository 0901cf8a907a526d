"""Reading every file of an upload that may hold work, each once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from numgrade.course.model import Exercise
from numgrade.intake.contents import File
from numgrade.intake.entries import Unreadable
from numgrade.intake.handed_out import handed_out
from numgrade.intake.modules import Modules
from numgrade.intake.names import CODE, Kind, named_for, split_name, without_exercises
from numgrade.intake.sources import DISGUISED, JSON_NOTEBOOK, NOT_PYTHON, Source, read_source, written_modules
from numgrade.intake.versions import Version
from numgrade.model.limits import MIB, Limits
from numgrade.model.messages import Message, say

MOST_CANDIDATES = 200


@dataclass(frozen=True, eq=False)
class Reading:
    """A file as code, as mere text, or with the reason why it could not be read."""

    file: File
    names: set[str] = field(default_factory=set)  # The exercises that it is named for.
    # The file itself and those that it writes, each with the modules that it imports. Only if it may be work.
    candidates: tuple[tuple[Source, dict[str, Source]], ...] = ()
    code: str = ""
    prose: str = ""  # All its text that never runs.
    problem: Message | None = None

    def versions(self, exercise: Exercise) -> list[Version]:
        """Without the modules that the course supplies: its own copies count."""
        supplied = handed_out(exercise).supplied
        return [
            Version(exercise, source, {path: own for path, own in modules.items() if path not in supplied})
            for source, modules in self.candidates
            if source.path.rpartition("/")[2] not in supplied
        ]


def read_files(files: list[File], exercises: Sequence[Exercise], limits: Limits) -> list[Reading]:
    """Of copies, the notebook and then the plainest name come first, and will stand for all."""
    reader = _Reader(files, exercises, limits)
    ordered = sorted(files, key=lambda f: (f.set_aside, f.kind is not Kind.NOTEBOOK, len(f.path), f.path))
    return [reading for file in ordered if (reading := reader.reading(file))]


def could_not_read(path: str, cause: Message) -> Message:
    return say("%(file)s could not be read: %(cause)s.", file=path, cause=cause)


class _Reader:
    def __init__(self, files: list[File], exercises: Sequence[Exercise], limits: Limits) -> None:
        self._limits = limits
        self._asked = {exercise.name: (*exercise.names, *exercise.written) for exercise in exercises}
        self._supplied = {path.rpartition("/")[2] for e in exercises for path in handed_out(e).supplied}
        self._modules = Modules([file for file in files if not file.set_aside], self._module)
        self._sources: dict[File, Source] = {}
        self._bytes_read = 0
        self._candidates = 0

    def reading(self, file: File) -> Reading | None:
        # The handout's test_<name>.py is named for an exercise without being the work on it.
        is_ours = re.match(r"test_.*\.py$", file.name) or file.name in self._supplied
        names = set() if is_ours or file.set_aside else named_for(file.name, self._asked)
        if (file.kind is Kind.DATA and not names) or (is_ours and file.kind not in CODE):
            return None
        try:
            if file.kind in CODE:
                return self._as_code(file, names, self._source(file))
            if file.kind in (Kind.TEXT, Kind.PROSE):
                return self._as_text(file, names)
            if file.kind is Kind.ARCHIVE:
                file.entry.read(self._limits.file_mib)  # Says why it could not be listed.
            if file.kind is Kind.OTHER_ARCHIVE:
                raise Unreadable(say("only complete zip and tar archives can be opened"))
            raise Unreadable(NOT_PYTHON)
        except Unreadable as error:
            if file.entry.is_link and file.kind is Kind.TEXT:  # It may stand for a folder.
                file = replace(file, kind=Kind.ARCHIVE)
            return Reading(file, names, problem=could_not_read(file.path, error.cause))

    def _as_text(self, file: File, names: set[str]) -> Reading:
        content = self._read(file)
        text = content.decode(errors="replace")
        defined = " ".join(re.findall(r"\b(?:def|class) +(\w+)", text))
        if file.kind is Kind.TEXT and (JSON_NOTEBOOK.match(content) or self._mentioned(defined)):
            return self._as_code(file, names, read_source(file, content))
        if "\0" in text or (file.kind is Kind.TEXT and DISGUISED.match(content)):
            raise Unreadable(NOT_PYTHON)
        return Reading(file, names, prose=text)

    def _as_code(self, file: File, names: set[str], source: Source) -> Reading:
        code = "\n".join([source.code, *source.made.values()])
        # Under a magic such as %%bash, nothing of a cell runs.
        unrun = [cell for cell in source.cells if not cell.code.strip() and not written_modules([cell])]
        prose = "\n".join(cell.text for cell in (*source.prose, *unrun))
        mentioned = self._mentioned(code)
        # "lasso_and_ridge_homework.py" only names a topic, if it has none of that exercise's functions.
        if (
            mentioned
            and not mentioned & names
            and len(without_exercises(split_name(file.name)[0], names)) > 3
        ):
            names = set()
        may_be_work = not file.set_aside and (names or mentioned or source.prose)
        return Reading(file, names, self._with_modules(source) if may_be_work else (), code, prose)

    def _mentioned(self, code: str) -> set[str]:
        return {exercise for exercise, names in self._asked.items() if any(name in code for name in names)}

    def _with_modules(self, source: Source) -> tuple[tuple[Source, dict[str, Source]], ...]:
        self._candidates += 1 + len(source.made)
        if self._candidates > MOST_CANDIDATES:
            raise Unreadable(
                say("over %(limit)s files of the upload could be the work", limit=MOST_CANDIDATES)
            )
        sources = [source, *map(source.made_module, source.made)]
        return tuple((each, self._modules.imported_by(each)) for each in sources)

    def _source(self, file: File) -> Source:
        if file not in self._sources:
            self._sources[file] = read_source(file, self._read(file))
        return self._sources[file]

    def _module(self, file: File) -> Source:
        try:
            return self._source(file)
        except Unreadable as error:
            cause = say("it imports %(file)s (%(cause)s)", file=file.path, cause=error.cause)
            raise Unreadable(cause) from None

    def _read(self, file: File) -> bytes:
        """Loose files are read up to the same total as those of an archive."""
        if file.entry.size <= self._limits.file_mib * MIB:
            self._bytes_read += file.entry.size
            if self._bytes_read > self._limits.archive_mib * MIB:
                limit = self._limits.archive_mib
                raise Unreadable(say("the upload holds more than %(limit)s MiB of code", limit=limit))
        return file.entry.read(self._limits.file_mib)
