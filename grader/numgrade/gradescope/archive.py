"""Writing the zip that an instructor uploads: two scripts, this numgrade, and the chosen part of the course."""

import secrets
import sys
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from numgrade.course.model import Course, Exercise, files_in
from numgrade.course.paths import BUNDLED, PACKAGE
from numgrade.course.templates import environment, render
from numgrade.gradescope.metadata import Metadata
from numgrade.gradescope.requirements import pinned
from numgrade.gradescope.results import results_json
from numgrade.gradescope.settings import (
    SETTINGS_FILE,
    AutograderSettings,
    ExerciseSummary,
    Options,
    measure_pace,
)
from numgrade.grading.notebook_plan import notebook_plan
from numgrade.grading.planning import make_plan
from numgrade.model.errors import UsageError
from numgrade.model.writing import replacing


def write_autograder(
    out: Path, course: Course, exercises: Sequence[Exercise], options: Options
) -> AutograderSettings:
    secret = _earlier_secret(out) if out.exists() else secrets.token_hex()
    summaries = tuple(_summary(exercise, course.seed) for exercise in exercises)
    settings = AutograderSettings(options, summaries, secret, measure_pace())
    taught = {f"course/{name}": file for name, file in _course_files(course, exercises)}
    files = taught | {f"lib/numgrade/{name}": file for name, file in _package_files()}
    values = {"python": "{}.{}".format(*sys.version_info), "seconds": options.minutes * 60}
    env = environment(course.root, {})
    texts = {
        "setup.sh": render(env, "gradescope/setup.sh.j2", **values).encode(),
        "run_autograder": render(env, "gradescope/run_autograder.j2", **values).encode(),
        "requirements.txt": "".join(
            f"{pin}\n" for pin in pinned(taught.values(), _notebook_code(exercises))
        ).encode(),
        SETTINGS_FILE: msgspec.json.format(msgspec.json.encode(settings)),
        "unfinished.json": results_json(settings, Metadata(id=""), {}, course.catalog(options.lang)),
    }
    with (
        replacing(out) as stream,
        zipfile.ZipFile(
            stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive,
    ):
        for name, content in texts.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content)
        archive.mkdir("course/reference", 0o755)  # Even where it is empty, it makes the folder a course.
        for name, file in files.items():
            archive.write(file, name)
    return settings


def _earlier_secret(out: Path) -> str:
    """The secret in an existing zip. Keeping it gives an attempt the same cases when it is graded again."""
    try:
        with zipfile.ZipFile(out) as archive:
            return msgspec.json.decode(archive.read(SETTINGS_FILE))["secret"]
    except (OSError, KeyError, TypeError, zipfile.BadZipFile, msgspec.MsgspecError):
        raise UsageError(f"{out} exists, and is not an autograder of ours. Choose another name.") from None


def _summary(exercise: Exercise, seed: int) -> ExerciseSummary:
    points = make_plan(exercise, seed).max_score
    return ExerciseSummary(exercise.name, exercise.title, points, exercise.written_points)


def _notebook_code(exercises: Sequence[Exercise]) -> Iterator[str]:
    for plan in (notebook_plan(exercise) for exercise in exercises if exercise.notebook):
        yield from (cell.code for cell in (plan.solution.cells if plan.solution else ()))
        yield from (test.cell.code.replace(">>> ", "") for check in plan.checks for test in check.tests)


def _package_files() -> Iterator[tuple[str, Path]]:
    """numgrade's own files, and of the bundled course only the templates."""
    yield from ((name, file) for name, file in files_in(PACKAGE) if not name.startswith("bundled/"))
    yield from ((f"bundled/templates/{name}", file) for name, file in files_in(BUNDLED / "templates"))


def _course_files(course: Course, chosen: Sequence[Exercise]) -> Iterator[tuple[str, Path]]:
    others = set(course.names) - {exercise.name for exercise in chosen}
    left_out = {f"exercises/{name}" for name in others} | {f"reference/{name}.py" for name in others}
    paths = [*course.root.glob("course.toml"), *course.root.glob("templates")]
    paths += [path for folder in ("exercises", "reference") for path in (course.root / folder).glob("[!.]*")]
    for path in sorted(paths):
        if (name := path.relative_to(course.root).as_posix()) in left_out or path.name == "__pycache__":
            continue
        if path.is_dir():
            yield from ((f"{name}/{inner}", file) for inner, file in files_in(path))
        else:
            yield name, path
    # A file named for another exercise belongs to that one, so intake must know their names and stubs.
    # A notebook has no stub, and its one file holds its solutions.
    for other in course.sound_exercises(but=[exercise.name for exercise in chosen]):
        for file in () if other.notebook else (other.folder / "exercise.toml", *other.folder.glob("*.j2")):
            yield file.relative_to(course.root).as_posix(), file
