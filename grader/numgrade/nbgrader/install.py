"""`numgrade nbgrader`: adding an assignment to an nbgrader course, beside all that is there."""

import filecmp
import os
import re
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbgrader.coursedir import CourseDirectory

from numgrade.course.handout import require_fit_files
from numgrade.course.manifest import Manifest
from numgrade.course.model import Course, Exercise, is_course
from numgrade.course.paths import BUNDLED
from numgrade.course.selfcheck_zip import selfcheck_zip
from numgrade.course.settings import new_seed
from numgrade.grading.planning import make_plan
from numgrade.model.errors import UsageError
from numgrade.model.writing import require_room_for
from numgrade.nbgrader import configuration
from numgrade.nbgrader.cells import exercise_of
from numgrade.nbgrader.settings import AssignmentSettings, read_settings, write_settings
from numgrade.nbgrader.source_notebook import source_notebook


def install(
    course: Course,
    exercises: Sequence[Exercise],
    course_dir: Path,
    assignment: str,
    lang: str,
    confined: bool,
) -> list[Path]:
    """Returns the source notebooks that were edited since an earlier run, and so stay as they are."""
    if not re.fullmatch(r"\w([\w .-]*\w)?", assignment):
        raise UsageError(f"{assignment!r} cannot name an assignment. Use letters, digits, - and _.")
    config = configuration.read_configuration(course_dir)
    added = configuration.lines_to_add(course, course_dir, config)
    layout = CourseDirectory(config=config)
    root = Path(layout.root)
    folder = Path(layout.format_path(layout.source_directory, ".", assignment))
    require_room_for(folder)
    if course.root.is_relative_to(folder.resolve()):
        raise UsageError(f"nbgrader releases all of {folder}, the solutions too. Move the course out of it.")
    settings, manifest = read_settings(root), Manifest.read(root)

    def listed(file: Path) -> str:
        return Path(os.path.relpath(file, root)).as_posix()

    present = _our_notebooks(folder)
    # A forgotten --course must not swap the checks and the seed under an assignment. A course may move.
    earlier = settings[assignment].root if present and assignment in settings else course.root
    if earlier != course.root and is_course(earlier):
        raise UsageError(f"{assignment} is graded by the course {earlier}. Give it as --course.")
    # One self-check serves the assignment, so it keeps the exercises that an earlier run put there.
    exercises = course.exercises([*(exercise.name for exercise in exercises), *present])
    files: dict[Path, bytes | Path] = {
        folder / name: file for name, file in _supplied(exercises, layout).items()
    }
    if checked := [exercise for exercise in exercises if exercise.has_selfcheck]:
        files[folder / "selfcheck.zip"] = selfcheck_zip(checked, lang)
    kept = []
    for exercise in exercises:
        if not exercise.name.isascii():
            raise UsageError(f"nbgrader allows only ASCII in the ids of cells. Rename {exercise.name}.")
        points = make_plan(exercise, course.seed).max_score
        file = present.get(exercise.name, folder / f"{exercise.name}.ipynb")
        if exercise.name in present and not manifest.untouched(listed(file)):
            kept.append(file)
        else:
            files[file] = (nbformat.writes(source_notebook(exercise, lang, points, config)) + "\n").encode()
    for file, content in files.items():
        if file.exists() and not (manifest.untouched(listed(file)) or _holds(file, content)):
            raise UsageError(f"{file} is not numgrade's. Move it away, or choose another assignment.")

    # The configuration comes first: a notebook of ours must never be there without it.
    if added:
        course_dir.mkdir(parents=True, exist_ok=True)
        with (course_dir / configuration.FILE).open("ab") as stream:
            stream.write(("\n\n" if stream.tell() else "").encode() + added.encode())
    seed = settings[assignment].seed if assignment in settings else new_seed()
    settings[assignment] = AssignmentSettings(
        None if course.root == BUNDLED else str(course.root), lang, confined, seed
    )
    write_settings(root, settings)
    manifest.write({listed(file): content for file, content in files.items()})
    return kept


def _supplied(exercises: Sequence[Exercise], layout: CourseDirectory) -> dict[str, Path]:
    """The exercises' files, which share the assignment's one folder."""
    found: dict[str, Path] = {}
    for exercise in exercises:
        require_fit_files(exercise)
        for name, file in exercise.supplied.items():
            if not _holds(found.setdefault(name, file), file):
                raise UsageError(f"{found[name]} and {file} differ. Rename one, or use two assignments.")
    # nbgrader counts in units of 1000 bytes, and would release the assignment without a larger file.
    needed = sum(file.stat().st_size for file in found.values()) // 1000
    if needed > min(layout.max_file_size, layout.max_dir_size):
        raise UsageError(
            "The supplied files are more than nbgrader will copy. In nbgrader_config.py, yours and your students', "
            f"set c.CourseDirectory.max_file_size and c.CourseDirectory.max_dir_size to {needed + 100_000}."
        )
    return found


def _holds(file: Path, content: bytes | Path) -> bool:
    if isinstance(content, Path):
        return filecmp.cmp(file, content)
    return file.is_file() and file.read_bytes() == content


def _our_notebooks(folder: Path) -> dict[str, Path]:
    """The source notebooks that we wrote, by exercise. The instructor may have renamed them."""
    found: dict[str, Path] = {}
    for file in sorted(folder.glob("*.ipynb")):
        try:
            cells = nbformat.reads(file.read_text(encoding="utf-8-sig"), as_version=4).cells
        except (ValueError, OSError, nbformat.ValidationError):
            continue  # If it has the name of one of ours, it is refused as someone else's.
        found |= {name: file for name in map(exercise_of, cells) if name}
    return found
