"""Digests of what a grade or a page depends on, so that a second run redoes only what changed."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from numgrade.course.model import Course, Exercise
from numgrade.course.paths import BUNDLED, PACKAGE


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


@cache
def of_numgrade() -> str:
    """Of the code itself, since a checkout changes without its version number."""
    return _of_files(PACKAGE, (f for f in PACKAGE.rglob("*.py") if not f.is_relative_to(PACKAGE / "bundled")))


def of_exercise(exercise: Exercise) -> str:
    """Of every file but the prose, so that data files count too."""
    files = [f for f in exercise.folder.rglob("*") if f.is_file() and f.suffix not in (".md", ".po", ".pyc")]
    return digest(
        of_numgrade(), _of_files(exercise.root, [*files, *filter(Path.exists, [exercise.reference])])
    )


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
    return digest(
        [(f.relative_to(root).as_posix(), hashlib.sha256(f.read_bytes()).digest()) for f in sorted(files)]
    )
