"""Classes to grade. About 40% of the work is right, and no two students hand in the same program."""

import ast
import copy
import random
import re
from functools import cache
from pathlib import Path

import nbformat

from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.course.solutions import known_solutions
from numgrade.course.stubs import notebook_text
from numgrade.verify.mutations import mutants_of

CORE = ["ridge_qr", "time_series_cv", "fold_preprocessing", "choose_lambda"]
EXERCISES = {exercise.name: exercise for exercise in load_course(BUNDLED).exercises()}
RIGHT_SHARE = 0.4
_STUB = re.compile(r"raise NotImplementedError|= \.\.\.")
_WORDS = [
    "value",
    "data",
    "rows",
    "cols",
    "total",
    "part",
    "temp",
    "result",
    "vec",
    "mat",
    "block",
    "step",
    "current",
    "new",
    "my",
    "the",
]


@cache
def solutions(name: str, right: bool, heavy: bool = False) -> list[str]:
    """The known ones. The `heavy` ones use pandas or scikit-learn, and the others numpy and scipy alone."""
    exercise = EXERCISES[name]
    sources = [s.source for s in known_solutions(exercise) if (s.finding is None) == right]
    sources += [exercise.reference.read_text(encoding="utf-8")] * right
    return [source for source in sources if ("sklearn" in source or "pandas" in source) == heavy]


@cache
def slips(name: str) -> list[str]:
    """Each right solution with one small change. Those that could loop for ever are timed apart."""
    sound = [source for source in solutions(name, True) if "while" not in source]
    return [mutant.source for source in sound for mutant in mutants_of(source)]


def source_of(name: str, student: int, heavy: bool = False) -> str:
    """Of the wrong work, half has a familiar mistake and half a slip of its own."""
    rng = random.Random(f"{name} {student}")
    right = rng.random() < RIGHT_SHARE
    is_slip = not right and not heavy and rng.random() < 0.5
    pool = slips(name) if is_slip else solutions(name, right, heavy) or solutions(name, not right, heavy)
    return f"{_renamed(rng.choice(pool), rng)}\n\nprint('ready', {student})\n"


def _renamed(source: str, rng: random.Random) -> str:
    """With other names for each function's local variables."""
    tree = ast.parse(source)
    for function in [node for node in tree.body if isinstance(node, ast.FunctionDef)]:
        nodes = list(ast.walk(function))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        local = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        local -= {node.arg for node in nodes if isinstance(node, ast.arg)}
        local -= {
            name for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names
        }
        new = {name: f"{rng.choice(_WORDS)}_{name}" for name in sorted(local)}
        for node in names:
            node.id = new.get(node.id, node.id)
    return ast.unparse(tree)


def filled_in(notebook: nbformat.NotebookNode, source: str) -> str:
    """The notebook as its student hands it in, with the statement, the check and the experiment."""
    notebook = copy.deepcopy(notebook)
    stubs = [c for c in notebook.cells if c.cell_type == "code" and _STUB.search(c.source)]
    for cell in stubs:
        cell.source = ""
    stubs[-1].source = source
    return nbformat.v4.writes(notebook)


def write_class(
    folder: Path, students: int, names: list[str] = CORE, source=source_of, plots: int = 0
) -> Path:
    """Each notebook has `plots` saved pictures of 60 kB."""
    for name in names:
        notebook = nbformat.v4.reads(notebook_text(EXERCISES[name], "en"))
        picture = nbformat.v4.new_output("display_data", {"image/png": "A" * 80_000})
        notebook.cells.append(nbformat.v4.new_code_cell("", outputs=[picture] * plots))
        for student in range(students):
            write(folder / f"s{student:04}" / f"{name}.ipynb", filled_in(notebook, source(name, student)))
    return folder


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
