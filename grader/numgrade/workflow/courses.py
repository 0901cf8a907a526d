"""Finding the course that an output folder was graded with."""

from pathlib import Path

import msgspec

from numgrade.course.model import Course, is_course, load_course
from numgrade.course.paths import BUNDLED
from numgrade.grading.folder import has_results
from numgrade.grading.store import Store
from numgrade.model.errors import UsageError


class _Origin(msgspec.Struct):
    """These fields of `Records`, without the cost of loading the others."""

    course: str = ""
    course_from_here: str = ""


def course_to_grade_with(out: Path, given: Path | None) -> Course:
    """The course that was given, else the current folder's, else the one that `out` was graded with."""
    if given or is_course(Path.cwd()) or not (places := _places(out)):
        return load_course(given)
    if not (found := list(filter(is_course, places))):
        raise UsageError(f"{out} was graded with the course {places[-1]}, which is gone. Give --course.")
    if len(found) > 1:
        raise UsageError(f"{out} has moved, and its course may be {found[0]} or {found[1]}. Give --course.")
    return load_course(found[0])


def course_to_show_with(out: Path) -> Course:
    """For its templates and translations. Where it is gone, they are missed until the next grading."""
    return load_course(next(filter(is_course, _places(out)), BUNDLED))


def _places(out: Path) -> list[Path]:
    """Where the course is if it has moved with `out`, and where it was. None for the bundled course."""
    origin = Store(out).decode("run.json", _Origin) if has_results(out) else None
    paths = (origin.course_from_here, origin.course) if origin else ()
    return list(dict.fromkeys((out.resolve() / path).resolve() for path in paths if path))
