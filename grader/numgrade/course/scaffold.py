"""Starting a course of one's own, and a new exercise in it."""

import importlib.util
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from numgrade.course.model import Course, Exercise, files_in, is_course, is_reserved, load_course
from numgrade.course.paths import BUNDLED, PACKAGE
from numgrade.course.settings import new_seed
from numgrade.course.templates import environment, render
from numgrade.model.errors import UsageError
from numgrade.model.writing import require_room_for, write_whole

# Where in an exercise's folder a template of `templates/new/` goes, unless it just loses its `.j2`.
_PLACES = {
    "statement.md.j2": "statement.en.md",
    "stub.py.j2": "stub.py.j2",
    "plain_python.py.j2": "solutions/right/plain_python.py",
    "median.py.j2": "solutions/wrong/median.py",
    "in_place.py.j2": "solutions/wrong/in_place.py",
}
_FUNCTION = ["exercise.toml.j2", "public_checks.py.j2", "hidden_checks.py.j2", "reference.py.j2", *_PLACES]


def start_course(folder: Path, source: Course, names: Sequence[str]) -> None:
    """Make `folder` a course that only its owner can read, with copies of the named exercises of `source`."""
    require_room_for(folder)
    if folder.is_dir() and any(folder.iterdir()):
        raise UsageError(f"{folder} holds files already. Choose a new or empty folder.")
    env = environment(source.root, {})
    settings = render(env, "new/course.toml.j2", seed=new_seed(), language=source.language)
    files = {
        "course.toml": settings.encode(),
        ".gitignore": render(env, "new/gitignore.j2").encode(),
        # Git keeps no empty folder.
        "exercises/.gitkeep": b"",
        "reference/.gitkeep": b"",
    }
    copied = _files_of(source, source.exercises(names)) if names else []
    folder.mkdir(0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    _write(folder, files)
    for file in copied:
        copy = folder / file.relative_to(source.root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def own_course(folder: Path | None) -> Course:
    """The course in `folder`, or in the current one, to which exercises can be added."""
    if folder is None and not is_course(Path.cwd()):
        raise UsageError(
            "This folder is not a course. Start one with numgrade init DIR, or give --course DIR."
        )
    course = load_course(folder)
    if course.root.is_relative_to(PACKAGE):
        raise UsageError("The bundled course is part of the package. Start your own with numgrade init DIR.")
    return course


def add_exercise(folder: Path | None, name: str, kind: str = "function") -> list[Path]:
    """Write a small working exercise into the course in `folder`, or in the current one. Returns its files."""
    course = own_course(folder)
    _require_free(course, name)
    env = environment(course.root, {})
    values = {"name": name, "title": name.replace("_", " ").capitalize()}
    prefix = "new/" if kind == "function" else f"new/{kind}/"
    found = [t.removeprefix(prefix) for t in env.list_templates(["j2"]) if t.startswith(prefix)]
    files = {
        _place(template, name): render(env, prefix + template, **values).encode()
        for template in (_FUNCTION if kind == "function" else found)
    }
    _write(course.root, files)
    return [(folder or Path()) / path for path in files]


def _place(template: str, name: str) -> str:
    if template == "reference.py.j2":
        return f"reference/{name}.py"
    if template == "source.ipynb.j2":
        return f"exercises/{name}/{name}.ipynb"
    return f"exercises/{name}/{_PLACES.get(template, template.removesuffix('.j2'))}"


def _require_free(course: Course, name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", name):
        raise UsageError(
            f"{name!r} cannot name an exercise. "
            "Use up to 60 small letters, digits and underscores, and begin with a letter."
        )
    for path in (course.root / "exercises" / name, course.root / "reference" / f"{name}.py"):
        if path.exists() or path.is_symlink():
            raise UsageError(f"{path} exists already. Choose another name.")
    # The name is also that of the first function, where np means numpy.
    if is_reserved(name) or name == "np" or importlib.util.find_spec(name):
        raise UsageError(
            f"{name} already means something to Python, pytest or a library. Choose another name."
        )


def _files_of(course: Course, exercises: Sequence[Exercise]) -> list[Path]:
    folders = [exercise.folder for exercise in exercises]
    if course.root != BUNDLED:  # Its stubs may include them. Ours are found without a copy.
        folders.append(course.root / "templates")
    files = [file for folder in folders for _, file in files_in(folder)]
    # Any check may import the modules, and any statement may rely on the rules.
    shared = sorted([*course.root.glob("exercises/*.py"), *course.root.glob("exercises/rules.*.md")])
    return [*filter(Path.is_file, [*files, *(exercise.reference for exercise in exercises)]), *shared]


def _write(root: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        write_whole(root / name, content)
