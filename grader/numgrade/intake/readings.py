"""Reading those files of an upload that may hold work, each once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from numgrade.course.model import Exercise
from numgrade.intake.contents import File, list_files
from numgrade.intake.entries import Unreadable
from numgrade.intake.modules import Modules, written_source
from numgrade.intake.names import Kind, named_for, split_name, without_exercises
from numgrade.intake.sources import Source, read_source
from numgrade.intake.uploads import Upload
from numgrade.intake.versions import Version
from numgrade.model.limits import MIB
from numgrade.model.messages import Message, say

MOST_CANDIDATES = 200


@dataclass(frozen=True)
class Reading:
    file: File
    names: set[str]  # The exercises that it is named for.
    versions: tuple[Version, ...] = ()  # The file itself, and those that it writes.
    problem: Message | None = None


def read_attempts(upload: Upload, exercises: Sequence[Exercise]) -> list[list[Reading]]:
    """The latest attempt first. A checkpoint outside its folder counts as an earlier attempt."""
    files = [file for file in list_files(upload) if not file.set_aside]
    reader = _Reader(upload, files, exercises)
    attempts: dict[tuple[int, bool], list[Reading]] = {}
    # Of copies, the notebook and then the plainest name will stand for all.
    for file in sorted(files, key=lambda file: (file.kind is not Kind.NOTEBOOK, len(file.path), file.path)):
        if reading := reader.reading(file):
            attempts.setdefault((file.age, "-checkpoint." in file.path), []).append(reading)
    return [attempts[age] for age in sorted(attempts)]


class _Reader:
    def __init__(self, upload: Upload, files: list[File], exercises: Sequence[Exercise]) -> None:
        self._limits = upload.limits
        self._functions = {exercise.name: exercise.functions for exercise in exercises}
        self._modules = Modules(files, self._module)
        self._sources: dict[File, Source] = {}
        self._bytes_read = 0
        self._candidates = 0

    def reading(self, file: File) -> Reading | None:
        name = file.path.rpartition("/")[2]
        # The handout's test_<name>.py is named for an exercise without being the work on it.
        names = set() if re.match(r"test_.*\.py$", name) else named_for(name, self._functions)
        if file.kind in (Kind.DATA, Kind.PROSE) and not names:
            return None
        try:
            if file.kind is Kind.TEXT:
                file = replace(file, kind=Kind.ARCHIVE) if file.entry.is_link else file
                if not self._is_code(file):
                    return None
                file = replace(file, kind=Kind.SCRIPT)
            source = self._source(file)
            mentioned = self._mentioned("\n".join([source.code, *source.written.values()]))
            # "lasso_and_ridge_homework.py" only names a topic, if it has none of that exercise's functions.
            if mentioned and not mentioned & names and len(without_exercises(split_name(name)[0], names)) > 3:
                names = set()
            return Reading(file, names, self._versions(source)) if names or mentioned else None
        except Unreadable as error:
            problem = say("%(file)s could not be read: %(cause)s.", file=file.path, cause=error.cause)
            return Reading(file, names, problem=problem)

    def _mentioned(self, code: str) -> set[str]:
        return {name for name, functions in self._functions.items() if any(f in code for f in functions)}

    def _is_code(self, file: File) -> bool:
        defined = re.findall(rb"def +(\w+)", file.entry.read(self._limits.file_mib))
        return bool(self._mentioned(b" ".join(defined).decode()))

    def _versions(self, source: Source) -> tuple[Version, ...]:
        self._candidates += 1 + len(source.written)
        if self._candidates > MOST_CANDIDATES:
            raise Unreadable(
                say("over %(limit)s files of the upload could be the work", limit=MOST_CANDIDATES)
            )
        sources = [source, *(written_source(source, name) for name in source.written)]
        return tuple(Version(each, self._modules.imported_by(each)) for each in sources)

    def _source(self, file: File) -> Source:
        if file not in self._sources:
            self._count(file)
            self._sources[file] = read_source(file, self._limits)
        return self._sources[file]

    def _module(self, file: File) -> Source:
        try:
            return self._source(file)
        except Unreadable as error:
            cause = say("it imports %(file)s (%(cause)s)", file=file.path, cause=error.cause)
            raise Unreadable(cause) from None

    def _count(self, file: File) -> None:
        """Loose files are read up to the same total as those of an archive."""
        if file.kind in (Kind.NOTEBOOK, Kind.SCRIPT) and file.entry.size <= self._limits.file_mib * MIB:
            self._bytes_read += file.entry.size
            if self._bytes_read > self._limits.archive_mib * MIB:
                limit = self._limits.archive_mib
                raise Unreadable(say("the upload holds more than %(limit)s MiB of code", limit=limit))
