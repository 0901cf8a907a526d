"""Courses and their exercises, loaded from a folder."""

import ast
import inspect
import keyword
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from numgrade.course.catalogs import load_catalog, require_sound_translations
from numgrade.course.notebook.files import is_handed_out
from numgrade.course.notebook.reading import read_source_notebook
from numgrade.course.notebook.structure import Role, SourceNotebook
from numgrade.course.paths import BUNDLED
from numgrade.course.settings import Written, read_course_settings, read_exercise_settings
from numgrade.course.templates import environment, render
from numgrade.model.errors import CourseError, UsageError
from numgrade.model.limits import Limits
from numgrade.model.messages import Catalog
from numgrade.model.work import MORE
from numgrade.source.statements import bound_by, is_placeholder

# What a handout holds or imports, beside the standard library.
_MODULES = "conftest experiment hypothesis matplotlib numgrade numpy pandas pytest scipy sklearn"

_NEEDS_NUMGRADE = re.compile(r"\b(?:from|import) numgrade\b|\bprobes\.assert_")

# What opening a folder, or running code in it, leaves behind.
_LITTER = {"__pycache__", ".pytest_cache", ".hypothesis", ".ipynb_checkpoints", ".DS_Store", "Thumbs.db"}


@dataclass(frozen=True)
class Exercise:
    name: str
    root: Path  # Of its course.
    title: str
    order: int
    hints: dict[str, str]
    limits: Limits
    functions: dict[str, tuple[str, ...]]  # The stub's functions, each with its parameters.
    classes: dict[str, dict[str, tuple[str, ...]]]  # Its classes, each with its methods' parameters.
    variables: tuple[str, ...]  # What it sets to the placeholder `...`.
    written: dict[str, Written]
    notebook: SourceNotebook | None = None  # Its source, if that is one notebook. It then has no stub.

    @property
    def names(self) -> tuple[str, ...]:
        """All that the student's code must define."""
        return (*self.functions, *self.classes, *self.variables)

    @property
    def answers(self) -> tuple[str, ...]:
        """What students fill in: those names, or a notebook's answer cells."""
        return tuple(self.notebook.answers) if self.notebook else self.names

    @property
    def has_selfcheck(self) -> bool:
        """Whether students get a self-check zip. A notebook needs one only if its visible code imports numgrade."""
        cells = self.notebook.cells if self.notebook else ()
        return not cells or any(cell.is_code and _NEEDS_NUMGRADE.search(cell.released) for cell in cells)

    @property
    def written_points(self) -> float:
        return sum(part.points for part in self.written.values())

    @property
    def files(self) -> Path | None:
        """The folder of data and modules that the course supplies."""
        return folder if (folder := self.folder / "files").is_dir() else None

    @property
    def supplied(self) -> dict[str, Path]:
        """Each file of that folder that students get, by its path within it."""
        files = files_in(self.folder / "files")
        return {name: file for name, file in files if not self.notebook or is_handed_out(self.notebook, name)}

    @property
    def folder(self) -> Path:
        return self.root / "exercises" / self.name

    @property
    def reference(self) -> Path:
        """The file with its solution."""
        return (
            self.folder / f"{self.name}.ipynb"
            if self.notebook
            else self.root / "reference" / f"{self.name}.py"
        )


@dataclass(frozen=True)
class Course:
    root: Path
    seed: int
    language: str
    names: tuple[str, ...]
    demo: dict[str, list[str]] = field(default_factory=dict, compare=False)

    @property
    def secrets(self) -> list[Path]:
        """The folders that students' code must not read."""
        return [self.root / "exercises", self.root / "reference"]

    def exercises(self, names: Sequence[str] = ()) -> list[Exercise]:
        """The named exercises, or all of them, in teaching order."""
        exercises = self.outline(names)
        for exercise in exercises:
            require_sound_translations(exercise.folder)
        return exercises

    def outline(self, names: Sequence[str] = ()) -> list[Exercise]:
        """Like `exercises`, but far quicker, since it does not check their translations."""
        for name in names:
            if name not in self.names:
                raise UsageError(f"No exercise is named {name}. The course has: {', '.join(self.names)}.")
        loaded = [_load_exercise(self.root, name) for name in set(names or self.names)]
        return sorted(loaded, key=lambda exercise: (exercise.order, exercise.name))

    def sound_exercises(self, but: Sequence[str] = ()) -> list[Exercise]:
        """Like `outline` for all exercises `but` these, and leaving out any that fails to load."""
        exercises = []
        for name in sorted(set(self.names) - set(but)):
            with suppress(CourseError):
                exercises += self.outline([name])
        return exercises

    def catalog(self, lang: str) -> Catalog:
        """Every translation, hidden checks' titles among them: not for a handout."""
        return load_catalog(lang, *(self.root / "exercises" / name for name in self.names))


def is_course(folder: Path) -> bool:
    return (folder / "exercises").is_dir() and (folder / "reference").is_dir()


def files_in(folder: Path) -> Iterator[tuple[str, Path]]:
    """Each file but litter, with its path within `folder`. Links are followed: large data often are one."""
    for parent, folders, files in os.walk(folder, followlinks=True):
        folders[:] = sorted(set(folders) - _LITTER)
        for name in sorted(set(files) - _LITTER):
            yield Path(parent, name).relative_to(folder).as_posix(), Path(parent, name)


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
    if (folder / f"{name}.ipynb").is_file() and not (folder / "stub.py.j2").exists():
        return _load_notebook_exercise(root, name)
    if not name.isidentifier():
        raise CourseError(f"{folder} cannot name a Python module. Use letters, digits and underscores.")
    if is_reserved(name):
        raise CourseError(
            f"{folder}: {name} already means something to Python or pytest. Rename the exercise."
        )
    stub = folder / "stub.py.j2"
    body = _parse_stub(render(environment(root, {}), f"exercises/{name}/{stub.name}"), stub)
    functions = _signatures(body)
    classes = {
        node.name: _signatures(node.body, skip=1)
        for node in body
        if isinstance(node, ast.ClassDef) and _is_asked_for(node, root / "reference" / f"{name}.py")
    }
    placeholders = dict.fromkeys(name for node in body if is_placeholder(node) for name in bound_by(node))
    methods = [f"{owner}.{method}" for owner in classes for method in classes[owner]]
    settings = read_exercise_settings(
        folder / "exercise.toml", [*functions, *classes, *methods], [*placeholders]
    )
    variables = tuple(variable for variable in placeholders if variable not in settings.written)
    if not (functions or classes or variables or settings.written):
        cure = "Add one: a function that raises NotImplementedError, a class, or a line such as answer = ..."
        raise CourseError.at(stub, 1, f"the stub asks for no answer. {cure}")
    asked = functions, classes, variables, _with_answers(settings.written, root / "reference" / f"{name}.py")
    return Exercise(name, root, settings.title, settings.order, settings.hints, settings.limits, *asked)


def _load_notebook_exercise(root: Path, name: str) -> Exercise:
    folder = root / "exercises" / name
    notebook = read_source_notebook(folder / f"{name}.ipynb", folder / "files")
    answers = "\n".join(cell.solved for cell in notebook.cells if cell.role is Role.ANSWER)
    names = re.findall(r"\w+", answers)  # Any of them may have a hint.
    settings = read_exercise_settings(folder / "exercise.toml", [], names, notebook.title or name)
    if settings.written:
        cure = "Make it a manually graded answer in the notebook."
        raise CourseError(f"{folder / 'exercise.toml'} has a written part. {cure}")
    described = settings.title, settings.order, settings.hints, settings.limits
    return Exercise(name, root, *described, {}, {}, (), notebook.written, notebook)


def _with_answers(written: dict[str, Written], reference: Path) -> dict[str, Written]:
    """The parts with their model answers: the strings that the reference assigns to their variables."""
    written = dict(written)
    with suppress(OSError, SyntaxError, ValueError):  # Making its plan reports these.
        for node in ast.parse(reference.read_bytes()).body if written else ():
            match node:
                case ast.Assign([ast.Name(part)], ast.Constant(str(answer))) if part in written:
                    written[part] = replace(
                        written[part], answer=written[part].answer or inspect.cleandoc(answer)
                    )
    return written


def _parse_stub(stub: str, file: Path) -> list[ast.stmt]:
    try:
        return ast.parse(stub).body
    except SyntaxError as error:
        problem = f"{error.msg}. The stub must render to valid Python."
        raise CourseError.at(file, _line_in(file, stub, error.lineno or 1), problem) from None


def _is_asked_for(node: ast.ClassDef, reference: Path) -> bool:
    """Whether students must write the class. One that is finished, and not in the reference, is only given."""
    if "NotImplementedError" in ast.unparse(node) or not reference.is_file():
        return True
    return bool(re.search(rf"\b{node.name}\b".encode(), reference.read_bytes()))


def _signatures(body: list[ast.stmt], skip: int = 0) -> dict[str, tuple[str, ...]]:
    """The parameters that are given by position, after `skip` for a method's own object."""
    signatures = {}
    for node in body:
        if isinstance(node, ast.FunctionDef):
            static = "staticmethod" in map(ast.unparse, node.decorator_list)
            names = tuple(a.arg for a in node.args.posonlyargs + node.args.args)
            names += (MORE,) * bool(node.args.vararg or node.args.kwonlyargs or node.args.kwarg)
            signatures[node.name] = names if static else names[skip:]
    return signatures


def _line_in(template: Path, rendered: str, line: int) -> int:
    """Where a rendered line comes from: Jinja2's tags take up lines that the result lacks."""
    text = rendered.split("\n")[line - 1]
    lines = template.read_text(encoding="utf-8-sig").split("\n")
    return next((n for n, written in enumerate(lines, 1) if written == text and n >= line), line)
