"""Courses and their exercises, loaded from a folder."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from numgrade.course.catalogs import load_catalog
from numgrade.course.paths import BUNDLED
from numgrade.course.settings import read_course_settings, read_exercise_settings
from numgrade.course.templates import environment, render
from numgrade.errors import CourseError, UsageError
from numgrade.limits import Limits
from numgrade.messages import Catalog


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
    settings = read_exercise_settings(folder / "exercise.toml")
    stub = render(environment(root, {}), f"exercises/{name}/stub.py.j2")
    functions = _signatures(stub, folder / "stub.py.j2")
    return Exercise(name, root, settings.title, settings.order, settings.hints, settings.limits, functions)


def _signatures(stub: str, file: Path) -> dict[str, tuple[str, ...]]:
    try:
        definitions = [node for node in ast.parse(stub).body if isinstance(node, ast.FunctionDef)]
    except SyntaxError as error:
        raise CourseError.at(
            file, error.lineno, f"{error.msg}. The stub must render to valid Python."
        ) from None
    if not definitions:
        raise CourseError.at(
            file, 1, "the stub defines no function. Add one that raises NotImplementedError."
        )
    return {node.name: tuple(a.arg for a in node.args.posonlyargs + node.args.args) for node in definitions}
