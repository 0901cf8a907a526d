"""Digests of what a grade or a page depends on, so that a second run redoes only what changed."""

import hashlib
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from numgrade.course.model import Course, Exercise, files_in
from numgrade.course.paths import BUNDLED, PACKAGE
from numgrade.grading.records import digest


@cache
def of_numgrade() -> str:
    """Of the code itself, since a checkout changes without its version number."""
    return _of_files(PACKAGE, (f for f in PACKAGE.rglob("*.py") if not f.is_relative_to(PACKAGE / "bundled")))


def of_installation() -> str:
    """Of this Python and its packages, whose folders bear their versions."""
    folders = (Path(folder) for folder in sys.path if folder.endswith("-packages"))
    return digest(sys.version, sorted(file.name for folder in folders for file in folder.glob("[!_]*")))


def of_outline(exercises: Iterable[Exercise]) -> str:
    """Of what finding the work depends on. Sizes and dates must do, since it covers the whole course."""
    described = []
    for exercise in exercises:
        files = [*sorted(exercise.folder.glob("*.*")), *exercise.supplied.values()]
        stats = (file.stat() for file in files if file.is_file())
        described.append((exercise, [(stat.st_size, stat.st_mtime_ns) for stat in stats]))
    return digest(of_numgrade(), described)


def of_exercise(exercise: Exercise) -> str:
    """Of every file but the prose, so that data files count too, and of the modules that checks share."""
    root = exercise.root
    own = [file for _, file in files_in(exercise.folder) if file.suffix not in (".md", ".po")]
    own += exercise.supplied.values()
    shared = [f for pattern in ("*.py", "exercises/*.py", "exercises/_*/**/*.py") for f in root.glob(pattern)]
    shared += [f for f in root.glob("reference/*.py") if not (root / "exercises" / f.stem).is_dir()]
    files = filter(Path.is_file, {*own, *shared, exercise.reference})
    return digest(of_numgrade(), of_installation(), _of_files(root, files))


def of_pages(course: Course, lang: str) -> str:
    templates = [
        _of_files(root, filter(Path.is_file, root.glob("templates/*"))) for root in (course.root, BUNDLED)
    ]
    catalogs = (
        _of_files(PACKAGE, PACKAGE.glob(f"locale/{lang}/*")),
        _of_files(course.root, course.root.glob(f"exercises/*/locale/{lang}.po")),
    )
    return digest(of_numgrade(), lang, templates, catalogs)


def _of_files(root: Path, files: Iterable[Path]) -> str:
    return digest([(file.relative_to(root).as_posix(), _of_file(file)) for file in sorted(files)])


def _of_file(file: Path) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
