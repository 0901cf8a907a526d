"""Digests of what a grade or a page depends on, so that a second run redoes only what changed."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from numgrade.course.model import Course, Exercise
from numgrade.course.paths import BUNDLED, PACKAGE
from numgrade.grading.records import digest


@cache
def of_numgrade() -> str:
    """Of the code itself, since a checkout changes without its version number."""
    return _of_files(PACKAGE, (f for f in PACKAGE.rglob("*.py") if not f.is_relative_to(PACKAGE / "bundled")))


def of_exercise(exercise: Exercise) -> str:
    """Of every file but the prose, so that data files count too, and of the modules that checks share."""
    root = exercise.root
    own = [f for f in exercise.folder.rglob("*") if f.suffix not in (".md", ".po", ".pyc")]
    shared = [f for pattern in ("*.py", "exercises/*.py", "exercises/_*/**/*.py") for f in root.glob(pattern)]
    shared += [f for f in root.glob("reference/*.py") if not (root / "exercises" / f.stem).is_dir()]
    return digest(of_numgrade(), _of_files(root, filter(Path.is_file, [*own, *shared, exercise.reference])))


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
