"""One ordinary homework with pandas, scikit-learn and a plot, graded by numgrade, by stock nbgrader and by otter.

All three run the same tests on the same answers, and must give the same scores. otter takes part if it is on the PATH.
"""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import nbformat
import numpy as np
from classes import write
from measuring import grade, measure, row
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

# The slower tools grade only the first students, so that the whole takes about two minutes.
STUDENTS, NBGRADER_STUDENTS, OTTER_STUDENTS = 200, 20, 5
SETUP = """\
%matplotlib inline
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split

flats = pd.read_csv("flats.csv")
flats.describe()"""
# Each question's solution, a slip in it, its visible test and its hidden one.
QUESTIONS = {
    "clean": (
        'clean = flats.dropna()\nby_rooms = clean.groupby("rooms")["rent"].mean()',
        (".mean()", ".median()"),
        "assert isinstance(by_rooms, pd.Series)",
        'assert np.isclose(by_rooms[2], flats.dropna().query("rooms == 2")["rent"].mean())',
    ),
    "fit": (
        'X, y = clean[["area", "rooms"]], clean["rent"]\n'
        "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)\n"
        "model = LinearRegression().fit(X_train, y_train)",
        ("LinearRegression()", "LinearRegression(fit_intercept=False)"),
        "assert model.coef_.shape == (2,)",
        "assert abs(model.intercept_ - 200) < 40",
    ),
    "error": (
        "rmse = mean_squared_error(y_test, model.predict(X_test)) ** 0.5",
        (" ** 0.5", ""),
        "assert rmse > 0",
        "assert np.isclose(rmse, np.sqrt(np.mean((y_test - model.predict(X_test)) ** 2)))",
    ),
    "plot": (
        "fig, ax = plt.subplots()\nax.scatter(y_test, model.predict(X_test))\n"
        'ax.set(xlabel="rent", ylabel="predicted rent")\nplt.show()',
        (', ylabel="predicted rent"', ""),
        "assert ax.get_xlabel() and ax.get_ylabel()",
        "assert len(ax.collections[0].get_offsets()) == len(y_test)",
    ),
}


def imported_notebook(root: Path) -> None:
    source = root / "nbgrader" / "source" / "hw"
    _save(source / "rents.ipynb", _for_nbgrader())
    write(source / "flats.csv", _flats())
    measure("nbgrader", "generate_assignment", "hw", cwd=root / "nbgrader")
    release = root / "nbgrader" / "release" / "hw" / "rents.ipynb"
    for student in range(STUDENTS):
        _hand_in(release, student, root / "class" / f"s{student:03}")
    for student in range(NBGRADER_STUDENTS):
        _hand_in(release, student, root / "nbgrader" / "submitted" / f"s{student:03}" / "hw")

    measure("numgrade", "import", source / "rents.ipynb", "--course", root / "course")
    ours = grade(root / "class", "--course", root / "course").seconds / STUDENTS
    results = json.loads((root / "class-out" / "results.json").read_bytes())["results"]
    scores = {result["student"]: result["score"] for result in results}
    others = {"stock `nbgrader autograde`": _nbgrader(root / "nbgrader")}
    if shutil.which("otter"):
        others["`otter run`"] = _otter(root / "otter")
    for tool, (seconds, theirs) in others.items():
        if not (theirs and theirs.items() <= scores.items()):
            sys.exit(f"{tool} gave other scores: {theirs}, against {scores}")
        each = seconds / len(theirs)
        measured = f"{1000 * ours:.0f} ms against {1000 * each:.0f} ms"
        row(f"an imported notebook against {tool}, per notebook", measured, f"{each / ours:.0f}×")


def _flats() -> str:
    rng = np.random.default_rng(0)
    area, rooms = rng.uniform(25, 140, 500).round(), rng.integers(1, 5, 500)
    rents = (200 + 9 * area + 30 * rooms + rng.normal(0, 40, 500)).round()
    lines = [f"{a if i % 25 else ''},{n},{rent}" for i, (a, n, rent) in enumerate(zip(area, rooms, rents))]
    return "\n".join(["area,rooms,rent", *lines])


def _for_nbgrader() -> list:
    def marked(source: str, name: str, **marks: object) -> nbformat.NotebookNode:
        plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "task": False}
        return new_code_cell(source, metadata={"nbgrader": plain | {"grade_id": name, **marks}})

    cells = [marked(SETUP, "setup", locked=True)]
    for name, (solution, _, visible, hidden) in QUESTIONS.items():
        test = f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
        cells.append(new_markdown_cell(f"## Question: {name}"))
        cells.append(
            marked(f"# {name}\n### BEGIN SOLUTION\n{solution}\n### END SOLUTION", name, solution=True)
        )
        cells.append(marked(test, f"{name}-test", grade=True, locked=True, points=1))
    return cells


def _for_otter() -> list:
    def block(word: str, *inside: object, settings: str = "") -> list:
        return [new_raw_cell(f"# BEGIN {word}\n{settings}"), *inside, new_raw_cell(f"# END {word}")]

    cells = [new_raw_cell("# ASSIGNMENT CONFIG\ngenerate: true\nfiles: [flats.csv]"), new_code_cell(SETUP)]
    for name, (solution, _, visible, hidden) in QUESTIONS.items():
        answer = new_code_cell(f"# {name}\n# BEGIN SOLUTION\n{solution}\n# END SOLUTION")
        tests = new_code_cell(visible), new_code_cell(f"# HIDDEN\n{hidden}")
        inside = *block("SOLUTION", answer), *block("TESTS", *tests)
        cells += block("QUESTION", *inside, settings=f"name: {name}\nall_or_nothing: true")
    return cells


def _save(file: Path, cells: list) -> None:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    write(file, nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel})))


def _hand_in(release: Path, student: int, folder: Path) -> None:
    """Every other student has one slip, and no two notebooks are the same."""
    notebook = nbformat.read(release, as_version=4)
    for number, (name, (solution, slip, _, _)) in enumerate(QUESTIONS.items()):
        code = solution.replace(*slip) if student % 8 == 2 * number + 1 else solution
        next(
            c for c in notebook.cells if c.source.startswith(f"# {name}\n")
        ).source = f"{code}\nme = {student}"
    write(folder / "rents.ipynb", nbformat.writes(notebook))


def _nbgrader(folder: Path) -> tuple[float, dict[str, float]]:
    seconds = measure("nbgrader", "autograde", "hw", cwd=folder).seconds
    totals = """
        SELECT student_id, sum(auto_score) FROM grade JOIN submitted_notebook n ON grade.notebook_id = n.id
        JOIN submitted_assignment a ON n.assignment_id = a.id GROUP BY student_id
    """
    with closing(sqlite3.connect(folder / "gradebook.db")) as database:
        return seconds, dict(database.execute(totals))


def _otter(folder: Path) -> tuple[float, dict[str, float]]:
    _save(folder / "rents.ipynb", _for_otter())
    write(folder / "flats.csv", _flats())
    measure("otter", "assign", "--no-run-tests", "--no-pdfs", "rents.ipynb", "dist", cwd=folder)
    [autograder] = folder.glob("dist/autograder/*.zip")
    seconds, scores = 0.0, {}
    for student in range(OTTER_STUDENTS):
        _hand_in(folder / "dist" / "student" / "rents.ipynb", student, own := folder / f"s{student:03}")
        seconds += measure("otter", "run", "-a", autograder, "rents.ipynb", cwd=own).seconds
        tests = json.loads((own / "results.json").read_bytes())["tests"]
        scores[own.name] = sum(test.get("score", 0) for test in tests)
    return seconds, scores
