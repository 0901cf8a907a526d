"""Classes to grade: every submission is a different text, and about 40% of them are right."""

import copy
import random
from functools import cache
from pathlib import Path

import nbformat

from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.course.solutions import Solution, known_solutions
from numgrade.course.stubs import render_notebook

CORE = ["ridge_qr", "time_series_cv", "fold_preprocessing", "choose_lambda"]
EXERCISES = {exercise.name: exercise for exercise in load_course(BUNDLED).exercises(CORE)}
RIGHT_SHARE = 0.4


@cache
def numpy_solutions(name: str, right: bool) -> list[Solution]:
    exercise = EXERCISES[name]
    reference = Solution(exercise.reference, exercise.reference.read_text(encoding="utf-8"))
    solutions = [s for s in [reference, *known_solutions(exercise)] if (s.finding is None) == right]
    return [s for s in solutions if "sklearn" not in s.source and "pandas" not in s.source]


def source_of(name: str, student: int) -> str:
    rng = random.Random(f"{name} {student}")
    solution = rng.choice(numpy_solutions(name, rng.random() < RIGHT_SHARE))
    return f"{solution.source}\nSTUDENT = {student}\nprint('ready', STUDENT)\n"


def filled_in(notebook: nbformat.NotebookNode, source: str) -> str:
    """The notebook as its student hands it in, with the statement, the check and the experiment."""
    notebook = copy.deepcopy(notebook)
    stubs = [c for c in notebook.cells if c.cell_type == "code" and "raise NotImplementedError" in c.source]
    for cell in stubs:
        cell.source = ""
    stubs[-1].source = source
    return nbformat.v4.writes(notebook)


def write_class(folder: Path, students: int) -> Path:
    for exercise in EXERCISES.values():
        notebook = render_notebook(exercise, "en")
        for student in range(students):
            text = filled_in(notebook, source_of(exercise.name, student))
            write(folder / f"s{student:04}" / f"{exercise.name}.ipynb", text)
    return folder


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
