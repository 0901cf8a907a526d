"""Courses and their exercises, loaded from a folder."""

import ast
import keyword
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from numgrade.course.catalogs import load_catalog
from numgrade.course.paths import BUNDLED
from numgrade.course.settings import read_course_settings, read_exercise_settings
from numgrade.course.templates import environment, render
from numgrade.course.translations import require_sound_translations
from numgrade.errors import CourseError, UsageError
from numgrade.limits import Limits
from numgrade.messages import Catalog

# What a handout holds or imports, beside the standard library.
_MODULES = "conftest experiment hypothesis matplotlib numgrade numpy pandas pytest scipy sklearn"


@dataclass(frozen=True)
class Exercise:
    name: str
    root: Path  # Of its course.
    title: str
    order: int
    hints: dict[str, str]
    limits: Limits
    functions: dict[str, tuple[str, ...]]  # The stub's functions, each with its parameters.

    @property
    def folder(self) -> Path:
        return self.root / "exercises" / self.name

    @property
    def reference(self) -> Path:
        return self.root / "reference" / f"{self.name}.py"


@dataclass(frozen=True)
class Course:
    root: Path
    seed: int
    language: str
    names: tuple[str, ...]
    demo: dict[str, list[str]] = field(default_factory=dict, compare=False)

    def exercises(self, names: Sequence[str] = ()) -> list[Exercise]:
        """The named exercises, or all of them, in teaching order."""
        for name in names:
            if name not in self.names:
                raise UsageError(f"No exercise is named {name}. The course has: {', '.join(self.names)}.")
        loaded = [_load_exercise(self.root, name) for name in set(names or self.names)]
        return sorted(loaded, key=lambda exercise: (exercise.order, exercise.name))

    def catalog(self, lang: str) -> Catalog:
        """Every translation, hidden checks' titles among them: not for a handout."""
        return load_catalog(lang, *(self.root / "exercises" / name for name in self.names))


def is_course(folder: Path) -> bool:
    return (folder / "exercises").is_dir() and (folder / "reference").is_dir()


def is_reserved(name: str) -> bool:
    """Whether a student's `<name>.py` would hide a module, or be taken for a file of tests."""
    taken = {*keyword.kwlist, *sys.stdlib_module_names, *_MODULES.split()}
    return name in taken or name.startswith("test_") or name.endswith("_test")


def load_course(folder: Path | None = None) -> Course:
    """The course in `folder`; without one, the current folder if it is a course, else the bundled one."""
    root = (folder or (Path.cwd() if is_course(Path.cwd()) else BUNDLED)).resolve()
    if not is_course(root):
        raise UsageError(f"{folder} is not a course: it needs the folders exercises/ and reference/.")
    settings = read_course_settings(root / "course.toml")
    names = sorted(p.name for p in (root / "exercises").iterdir() if p.is_dir() and p.name[0] not in "._")
    return Course(root, settings.seed, settings.language, tuple(names), settings.demo)


def _load_exercise(root: Path, name: str) -> Exercise:
    folder = root / "exercises" / name
    if not name.isidentifier():
        raise CourseError(f"{folder} cannot name a Python module. Use letters, digits and underscores.")
    if is_reserved(name):
        raise CourseError(
            f"{folder}: {name} already means something to Python or pytest. Rename the exercise."
        )
    stub = render(environment(root, {}), f"exercises/{name}/stub.py.j2")
    functions = _signatures(stub, folder / "stub.py.j2")
    settings = read_exercise_settings(folder / "exercise.toml", list(functions))
    require_sound_translations(folder)
    return Exercise(name, root, settings.title, settings.order, settings.hints, settings.limits, functions)


def _signatures(stub: str, file: Path) -> dict[str, tuple[str, ...]]:
    try:
        definitions = [node for node in ast.parse(stub).body if isinstance(node, ast.FunctionDef)]
    except SyntaxError as error:
        problem = f"{error.msg}. The stub must render to valid Python."
        raise CourseError.at(file, _line_in(file, stub, error.lineno or 1), problem) from None
    for node in definitions:
        if node.args.kwonlyargs or node.args.vararg or node.args.kwarg:
            problem = f"{node.name} is called by position. Name each parameter, and use no *."
            raise CourseError.at(file, _line_in(file, stub, node.lineno), problem)
    if not definitions:
        raise CourseError.at(
            file, 1, "the stub defines no function. Add one that raises NotImplementedError."
        )
    return {node.name: tuple(a.arg for a in node.args.posonlyargs + node.args.args) for node in definitions}


def _line_in(template: Path, rendered: str, line: int) -> int:
    """Where a rendered line comes from: Jinja2's tags take up lines that the result lacks."""
    text = rendered.split("\n")[line - 1]
    lines = template.read_text(encoding="utf-8-sig").split("\n")
    return next((n for n, written in enumerate(lines, 1) if written == text and n >= line), line)
