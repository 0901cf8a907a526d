"""A course that version 0.1 made with `init` and `new`, cut down. Neither it nor its grades are regenerated."""

import csv
from pathlib import Path

import pytest

from numgrade.course.handout import write_handout
from numgrade.course.model import load_course
from numgrade.course.points import stated_points
from numgrade.course.solutions import known_solutions
from numgrade.grading.planning import make_plan
from numgrade.grading.unit import grade_work
from numgrade.model.work import Work

COURSE = load_course(Path(__file__).parent / "stored/course-0.1")


@pytest.mark.parametrize("name", ["centre", "kfold", "ridge_qr"])
def test_it_grades_as_it_did(name, shared_sandbox):
    with (COURSE.root / "graded.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["exercise"] == name]
    [exercise] = COURSE.exercises([name])
    plan = make_plan(exercise, COURSE.seed)
    grades = {
        solution.name: grade_work(plan, Work.from_source(f"{name}.py", solution.source), shared_sandbox)
        for solution in known_solutions(exercise)
    }
    assert {key: (grade.score, {f.code for f in grade.findings}) for key, grade in grades.items()} == {
        row["solution"]: (float(row["score"]), set(row["codes"].split())) for row in rows
    }
    assert plan.max_score == stated_points(exercise)


def test_it_is_handed_out(tmp_path):
    write_handout(COURSE.exercises(), tmp_path, "en", "py")
    assert "def centre(x):" in (tmp_path / "centre/centre.py").read_text(encoding="utf-8")
