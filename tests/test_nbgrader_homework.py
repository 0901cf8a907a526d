"""Classes, variables, supplied files and written answers, through the real `nbgrader` command."""

import copy

import pytest
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook

from nbgrader_command import nbgrader
from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.course.scaffold import add_exercise, start_course
from numgrade.model.errors import UsageError
from numgrade.nbgrader.install import install
from numgrade.sandbox.selftest import can_confine
from source_notebooks import LARGEST, TWO_NOTEBOOKS
from test_nbgrader import cell_named, exported, hand_in, read

ANSWER = "numgrade_written-case_study-explanation"


def with_code(notebook, source):
    notebook = copy.deepcopy(notebook)
    notebook.cells.append(new_code_cell(source))
    return notebook


def test_the_scores_are_those_of_grade_and_wait_for_a_written_mark(tmp_path, source_of, grade_with):
    course, root = load_course(BUNDLED), tmp_path / "class"
    install(course, course.exercises(["ridge_or_lasso", "case_study"]), root, "ps1", "en", can_confine())
    nbgrader("generate_assignment", "ps1", folder=root)
    released = {file.name: file for file in (root / "release/ps1").iterdir()}
    assert {"drift.csv", "fitters.py"} < set(released)
    study, choice = (read(released[f"{name}.ipynb"]) for name in ("case_study", "ridge_or_lasso"))
    assert any("best_lam = ..." in cell.source for cell in study.cells)

    wrong = {"case_study": "normal_equations", "ridge_or_lasso": "fits_on_all_rows"}
    silent = {
        f"{name}.ipynb": with_code(book, source_of(name, wrong[name]))
        for name, book in zip(wrong, (study, choice))
    }
    hand_in(root, "silent", "ps1", silent | {"drift.csv": "t,y,is_test\n"})
    right = with_code(study, source_of("case_study"))
    hand_in(root, "elsewhere", "ps1", {"case_study.ipynb": with_code(right, 'explanation = "Variance."')})
    cell_named(right, ANSWER).source += "\nBias falls and variance rises."
    hand_in(root, "answers", "ps1", {"case_study.ipynb": right})
    nbgrader("autograde", "ps1", folder=root)
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        book.find_grade(ANSWER, "case_study", "ps1", "answers").manual_score = 0.5
        book.db.commit()
    nbgrader("export", folder=root)

    by_grade = sum(grade_with(name, source_of(name, solution)).score for name, solution in wrong.items())
    totals = {
        student: (row["score"], row["max_score"])
        for (_, student), row in exported(root / "grades.csv").items()
    }
    assert totals == {
        "silent": (str(by_grade), "20.0"),
        "answers": ("9.5", "20.0"),
        "elsewhere": ("", "20.0"),
    }


@pytest.mark.parametrize(
    ("content", "settings", "cure"),
    [
        ("city,price\nLyon,1\nOslo,2\nPorto,3\n", "", "Rename one"),
        (None, "c.CourseDirectory.max_file_size = 1", "max_file_size"),
    ],
)
def test_files_that_nbgrader_would_lose_are_refused(tmp_path, content, settings, cure):
    start_course(tmp_path / "course", load_course(BUNDLED), ())
    for name in ("flats", "houses"):
        add_exercise(tmp_path / "course", name, "variables")
    files = tmp_path / "course/exercises/houses/files"
    (files / ("prices.csv" if content else "large.csv")).write_text(content or "1\n" * 2000, encoding="utf-8")
    (tmp_path / "nbgrader_config.py").write_text(settings, encoding="utf-8")
    course = load_course(tmp_path / "course")
    with pytest.raises(UsageError, match=cure):
        install(course, course.exercises(), tmp_path, "ps1", "en", confined=True)
    assert not (tmp_path / "source").exists()


def test_imported_notebooks_keep_a_score_for_each_test_cell(tmp_path, write_class):
    course, root = load_course(write_class(tmp_path / "course", TWO_NOTEBOOKS)), tmp_path / "class"
    install(course, course.exercises(), root, "ps1", "en", can_confine())
    nbgrader("generate_assignment", "ps1", folder=root)
    assert {file.name for file in (root / "release/ps1").iterdir()} == {"hw.ipynb", "lab.ipynb", "prices.txt"}
    hw, lab = (read(root / f"release/ps1/{name}.ipynb") for name in ("hw", "lab"))
    cell_named(hw, "total").source, cell_named(hw, "largest").source = "result = 1", LARGEST
    cell_named(hw, "why").source = "Ranks."
    next(cell for cell in lab.cells if "def double" in cell.source).source = "double = lambda x: 2 * abs(x)"
    hand_in(root, "ada", "ps1", {"hw.ipynb": hw, "lab.ipynb": lab})
    nbgrader("autograde", "ps1", folder=root)
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        grades = [grade for one in book.find_submission("ps1", "ada").notebooks for grade in one.grades]
        scores = {grade.name: grade.auto_score for grade in grades if grade.max_score}
    assert scores == {"sums": 0, "finds": 3, "why": None, "check-q1": 3, "check-q2": 0, "q3": 0}
    shown = (root / "autograded/ada/ps1/hw.ipynb").read_text(encoding="utf-8")
    assert "A hidden test fails." in shown and "7041307" not in shown
