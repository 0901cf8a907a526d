"""The uploaded data files that a student's code may read."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from numgrade.intake.candidates import Candidate
from numgrade.intake.contents import File
from numgrade.intake.handed_out import handed_out
from numgrade.intake.names import CODE, Kind, without_copy_marks
from numgrade.model.errors import Unreadable
from numgrade.model.limits import MIB
from numgrade.model.messages import say

_STRING = re.compile(r""""([^"\n]{1,255})"|'([^'\n]{1,255})'""")
# An ending with no name of its own, as in "*.csv", f"{year}.csv" or name + ".csv".
_ANY_NAME = re.compile(r"(?:^|[*?}%][^./]*)(\.\w+)$")


def data_files(candidate: Candidate, files: Sequence[File]) -> dict[str, File]:
    """The student's own data files that the code may read, by the path that each must have beside it."""
    folder = candidate.document.file.folder
    usable = [file for file in files if file.kind not in CODE and not file.set_aside]
    usable.sort(key=lambda file: (file.age, not file.path.startswith(folder), len(file.path)))
    code = (
        "\n".join(each.code for each in (candidate.document, *candidate.modules.values())) if usable else ""
    )
    strings = {PurePosixPath(re.sub(r"\\+", "/", a or b)) for a, b in _STRING.findall(code)}
    placed: dict[str, File] = {}
    for path, file in (*_in_place(usable, folder, strings), *_moved(usable, strings)):
        if path not in handed_out(candidate.exercise).supplied:
            placed.setdefault(path, file)
    return placed


def edited_supplies(candidate: Candidate, files: Sequence[File]) -> tuple[str, ...]:
    """The supplied files that the code names, and that the student handed in changed."""
    folder = candidate.document.file.folder
    beside = [file for file in files if file.path.startswith(folder) and not file.set_aside]
    beside.sort(key=lambda file: (file.age, len(file.path)))
    edited = []
    for path, ours in candidate.exercise.supplied.items() if len(beside) > 1 else ():
        name = PurePosixPath(path)
        copy = next((file for file in beside if name.name in _spellings(file)), None)
        if copy and name.stem in candidate.document.code:
            with suppress(Unreadable), ours.open("rb") as original:
                theirs = copy.entry.read(candidate.exercise.limits.file_mib)
                # Only their line endings may differ, which at most doubles the size.
                if theirs.splitlines() != original.read(2 * len(theirs) + 3).splitlines():
                    edited.append(path)
    return tuple(edited)


def read_data(candidate: Candidate, files: dict[str, File]) -> dict[str, bytes]:
    """Within the limit, smallest first. Raises if the graded code names a file that has to be left out."""
    limit = candidate.exercise.limits.file_mib
    data, left = {}, limit * MIB
    for path, file in sorted(files.items(), key=lambda pair: (pair[1].entry.size, pair[0])):
        try:
            if file.entry.size > left:
                raise Unreadable(say("the data that it reads are larger than %(limit)s MiB", limit=limit))
            data[path] = file.entry.read(limit)
            left -= len(data[path])
        except Unreadable as error:
            if _is_needed(candidate, PurePosixPath(path).name):
                raise Unreadable(
                    say("it needs %(file)s (%(cause)s)", file=file.path, cause=error.cause)
                ) from None
    return dict(sorted(data.items()))


def _in_place(files: list[File], folder: str, strings: set[PurePosixPath]) -> Iterator[tuple[str, File]]:
    """The files in the code's folder that it names, or whose stem, ending or folder it names."""
    names = {string.name for string in strings}
    endings = {found[1] for name in names if (found := _ANY_NAME.search(name))}
    for file in files:
        path = PurePosixPath(file.path.removeprefix(folder))
        hinted = path.suffix in endings or names.intersection([path.stem, *path.parts[:-1]])
        if file.path.startswith(folder) and (
            path.name in names or (hinted and file.kind in (Kind.DATA, Kind.TEXT))
        ):
            yield str(path), file


def _moved(files: list[File], strings: set[PurePosixPath]) -> Iterator[tuple[str, File]]:
    """An LMS flattens folders and renames copies, so a file also goes where the code looks for it."""
    wanted: dict[str, list[str]] = {}
    for string in strings:
        if (
            string.suffix
            and not string.is_absolute()
            and ".." not in string.parts
            and str(string).isprintable()
        ):
            wanted.setdefault(string.name, []).append(str(string))
    for file in files:
        for spelling in _spellings(file):
            yield from ((path, file) for path in wanted.get(spelling, ()))


def _spellings(file: File) -> tuple[str, str]:
    name = PurePosixPath(file.name)
    return file.name, without_copy_marks(name.stem) + name.suffix


def _is_needed(candidate: Candidate, name: str) -> bool:
    """Whether the graded code names the file, and not only some trial beside it."""
    used = candidate.graded_code(candidate.exercise.names)
    return any(name in code for code in (*used, *(module.code for module in candidate.modules.values())))
