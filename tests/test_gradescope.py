"""The autograder's zip, unpacked and run as Gradescope would."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.gradescope import autograder, requirements
from numgrade.gradescope.archive import write_autograder
from numgrade.gradescope.metadata import Metadata, read_metadata
from numgrade.gradescope.results import ExerciseResult, results_json
from numgrade.gradescope.settings import AutograderSettings, ExerciseSummary, Options, measure_pace
from numgrade.model.errors import UsageError
from numgrade.model.limits import MIB, Limits
from numgrade.model.messages import Message
from source_notebooks import HOMEWORK, MASTER, PRICES, edited, graded, saved

pytestmark = pytest.mark.usefixtures("confined_sandbox")

DUE = "2026-03-02T23:00:00.000000-08:00"
ON_TIME = {"id": 1, "created_at": "2026-03-03T06:59:00+00:00", "assignment": {"due_date": DUE}, "users": []}
GREEDY = (
    "import numpy as np\nkept = []\ndef ridge_qr(A, b, lam):\n    while True: kept.append(np.ones(10**6))\n"
)


@pytest.fixture(scope="module")
def uploaded(tmp_path_factory, bundled):
    out = tmp_path_factory.mktemp("gradescope") / "autograder.zip"
    write_autograder(out, load_course(BUNDLED), [bundled["ridge_qr"]], Options())
    return out


@pytest.fixture
def root(uploaded):
    """Open to all users, as /autograder is."""
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(uploaded) as archive:
        Path(folder).chmod(0o755)
        archive.extractall(Path(folder, "source"))
        yield Path(folder)


@pytest.fixture
def hand_in(root, write_class):
    def hand_in(files, command=None, **metadata):
        for name in ("submission", "results"):
            shutil.rmtree(root / name, ignore_errors=True)
            (root / name).mkdir()
        write_class(root / "submission", files)
        (root / "submission_metadata.json").write_text(json.dumps(ON_TIME | metadata), encoding="utf-8")
        if command:
            subprocess.run(command, cwd=root, env=os.environ | {"AUTOGRADER_ROOT": str(root)}, check=True)
        else:
            autograder.grade_submission(root)
        result = json.loads((root / "results/results.json").read_bytes())
        assert result["score"] == pytest.approx(sum(test["score"] for test in result["tests"]))
        assert sum(test["max_score"] for test in result["tests"]) == pytest.approx(10)
        return result

    return hand_in


def settings(**options):
    return AutograderSettings(
        Options(**options), (ExerciseSummary("ridge_qr", "Ridge", 10, 0),), "secret", measure_pace()
    )


def test_the_zip_sets_itself_up_and_grades_without_landlock_or_jupyter(root, hand_in, source_of):
    """The one test that installs anything."""
    env = os.environ | {"AUTOGRADER_ROOT": str(root), "PIP_COMPILE": "0"}  # Most modules are never imported.
    setup = subprocess.run(["bash", "source/setup.sh"], cwd=root, env=env, capture_output=True, text=True)
    assert (setup.returncode, "ridge_qr gets 10 of 10" in setup.stdout) == (0, True), setup.stderr
    installed = {path.name for path in root.glob("numgrade/env/lib/*/site-packages/*")}
    assert "sklearn" in installed
    assert not installed & {"nbgrader", "nbformat", "jupyter_core", "jupyter_client"}

    tries = [(str(root / "source/course/reference/ridge_qr.py"), "r"), (str(root / "results/mine"), "w")]
    prying = f"for path, mode in {tries}:\n    try: open(path, mode); del ridge_qr\n    except PermissionError: pass\n"
    cells = ["%matplotlib inline\n!ls", source_of("ridge_qr"), "import sklearn.svm", prying]
    notebook = {"nbformat": 4, "cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    old_kernel = [sys.executable, Path(__file__).with_name("old_kernel.py"), "landlock"]
    command = [*(old_kernel if os.geteuid() == 0 else []), "bash", "source/run_autograder"]
    result = hand_in({"week 3/Copy of ridge_qr.ipynb": json.dumps(notebook)}, command)
    assert (result["score"], result["output"]) == (10, "ridge_qr: graded from week 3/Copy of ridge_qr.ipynb.")


def test_the_set_up_fails_unless_the_reference_gets_full_marks(root):
    (root / "source/course/reference/ridge_qr.py").write_text(
        "def ridge_qr(A, b, lam): pass", encoding="utf-8"
    )
    with pytest.raises(SystemExit, match="does not get full marks"):
        autograder.grade_references(root)


def test_the_zip_holds_no_secret_of_another_exercise(uploaded):
    names = zipfile.ZipFile(uploaded).namelist()
    secrets = [
        name
        for name in names
        if Path(name).name == "hidden_checks.py" or Path(name).parent.name == "reference"
    ]
    assert secrets == ["course/exercises/ridge_qr/hidden_checks.py", "course/reference/ridge_qr.py"]


def test_a_finding_is_told_once_with_its_line(hand_in, source_of):
    result = hand_in({"ridge_qr.py": source_of("ridge_qr", "normal_equations")})
    told = [test["output"] for test in result["tests"] if "[normal-equations] ridge_qr.py:" in test["output"]]
    assert (0 < result["score"] < 10, len(told)) == (True, 1)
    assert all(test["output"] for test in result["tests"] if test["status"] == "failed")
    assert {result[key] for key in result if key.endswith("_format")} == {"text"}


def test_supplied_files_and_shared_modules_travel_and_written_parts_are_left_out(
    root, hand_in, homework, tmp_path
):
    (tmp_path / "course/exercises").mkdir(parents=True)
    (tmp_path / "course/exercises/shared.py").write_text("CASE = dict(x=1.0)", encoding="utf-8")
    source = "def total(x):\n    return x + float(open('a.csv').read())\n"
    checks = '''
        from shared import CASE

        @points(10)
        def test_total(submission, reference):
            """Adds"""
            probes.assert_matches(submission.total, reference.total, CASE)
    '''
    toml = 'title = "Homework"\n[written.why]\nquestion = "Why?"\npoints = 3\n'
    exercise = homework(
        "def total(x): ...", source, checks, files={"files/a.csv": "5", "exercise.toml": toml}
    ).exercise
    write_autograder(tmp_path / "hw.zip", load_course(exercise.root), [exercise], Options())
    shutil.rmtree(exercise.root)
    shutil.rmtree(root / "source")
    zipfile.ZipFile(tmp_path / "hw.zip").extractall(root / "source")
    result = hand_in({"hw.py": source + "why = 'Because.'", "a.csv": "6"})
    assert (result["score"], "marked by hand" in result["output"]) == (10, True)


def test_a_notebook_is_graded_and_another_ones_solutions_stay_at_home(root, hand_in, write_class, tmp_path):
    cells = [*HOMEWORK, graded("more", 5, "import bs4")]
    files = {"hw/hw.ipynb": saved(cells), "hw/files/prices.txt": PRICES, "other/other.ipynb": saved(MASTER)}
    write_class(tmp_path / "course/exercises", files)
    course = load_course(write_class(tmp_path / "course", {"reference/.gitkeep": ""}))
    write_autograder(tmp_path / "hw.zip", course, course.exercises(["hw"]), Options())
    shutil.rmtree(root / "source")
    zipfile.ZipFile(tmp_path / "hw.zip").extractall(root / "source")
    assert "beautifulsoup4==" in (root / "source/requirements.txt").read_text(encoding="utf-8")
    assert not (root / "source/course/exercises/other").exists()
    autograder.grade_references(root)
    result = hand_in({"hw.ipynb": saved(edited(cells, total="result = 1"))})
    assert [test["score"] for test in result["tests"]] == [0, 3, 5] and "7041307" not in json.dumps(result)


def test_greedy_work_meets_our_limit_inside_the_containers(hand_in):
    result = hand_in({"ridge_qr.py": GREEDY})
    assert (result["score"], result["extra_data"]["needs_attention"]) == (0, {})
    assert "[limit]" in result["tests"][0]["output"]
    assert autograder.container_limits(Limits(), settings()).memory_mib < 768 - 300


def test_a_slower_machine_gets_more_time(monkeypatch):
    monkeypatch.setattr(autograder, "measure_pace", lambda: 0.3)
    fitted = [autograder.container_limits(Limits(), replace(settings(), pace=pace)) for pace in (0.1, 0.9)]
    assert [(limits.cpu_seconds, limits.answer_seconds) for limits in fitted] == [(6, 90), (2, 30)]


def test_unreadable_work_is_named_and_marked_for_the_staff(hand_in):
    result = hand_in({"ridge_qr.pdf": "%PDF-1.4"})
    assert all(words in result["output"] for words in ("ridge_qr.pdf", "Upload your work as ridge_qr.py"))
    assert (list(result["extra_data"]["needs_attention"]), result["tests"][0]["tags"]) == (
        ["ridge_qr"],
        ["needs-attention"],
    )


def test_too_much_code_is_the_students_to_mend(hand_in):
    result = hand_in(
        {"ridge_qr.py": "def ridge_qr(A, b, lam): return b\n#" + "x" * Limits().source_mib * MIB}
    )
    assert ("MiB of code" in result["output"], "ours" in result["output"]) == (True, False)


def test_a_file_named_for_another_exercise_is_not_this_ones(hand_in, source_of):
    result = hand_in({"choose_lambda.py": source_of("ridge_qr")})
    assert (result["score"], "Upload your work" in result["output"]) == (0, True)


def test_our_own_fault_is_called_ours_and_its_reason_kept_for_the_staff(root, hand_in, source_of):
    (root / "source/course/exercises/ridge_qr/hidden_checks.py").write_text(
        "the_answer_is_42", encoding="utf-8"
    )
    result = hand_in({"ridge_qr.py": source_of("ridge_qr")})
    assert "the_answer_is_42" in result.pop("extra_data")["needs_attention"]["ridge_qr"]
    assert ("The fault is ours" in result["output"], "42" in json.dumps(result)) == (True, False)


def test_there_is_a_result_even_if_python_never_starts(hand_in):
    result = hand_in({}, ["bash", "source/run_autograder"])
    assert "The fault is ours" in result["output"]


def test_each_attempt_has_its_own_seed_which_a_mended_zip_keeps(uploaded, bundled, tmp_path):
    def write(out):
        return write_autograder(out, load_course(BUNDLED), [bundled["ridge_qr"]], Options())

    fresh = write(tmp_path / "a.zip")
    again = write(tmp_path / "a.zip")
    other = json.loads(zipfile.ZipFile(uploaded).read("settings.json"))["secret"]
    assert fresh.seed_for("1") == again.seed_for("1") != fresh.seed_for("2")
    assert replace(fresh, secret=other).seed_for("1") != fresh.seed_for("1")


def test_another_file_is_never_overwritten(tmp_path, bundled):
    with zipfile.ZipFile(out := tmp_path / "submissions.zip", "w") as archive:
        archive.writestr("ada/ridge_qr.py", "")
    with pytest.raises(UsageError, match="Choose another name"):
        write_autograder(out, load_course(BUNDLED), [bundled["ridge_qr"]], Options())
    assert zipfile.ZipFile(out).namelist() == ["ada/ridge_qr.py"]


@pytest.mark.parametrize(
    ("changes", "days"),
    [
        ({}, 0),
        ({"created_at": "2026-03-03T07:01:00+00:00"}, 1),
        ({"created_at": "2026-03-04T07:01:00+00:00", "users": [{"name": "A"}, {"name": "B"}]}, 2),
        (
            {
                "created_at": "2026-03-04T07:01:00Z",
                "users": [{}, {"assignment": {"due_date": "2026-03-05T00:00Z"}}],
            },
            0,
        ),
        ({"assignment": {"due_date": None}}, 0),
        ({"users": "unforeseen"}, None),
        ({"created_at": "2026-03-03T07:00:59+00:00"}, 0),
        ({"created_at": "2026-03-08T23:30:00-07:00"}, 7),  # The clocks went forward that morning.
    ],
)
def test_lateness(tmp_path, changes, days):
    (file := tmp_path / "metadata.json").write_text(json.dumps(ON_TIME | changes), encoding="utf-8")
    assert read_metadata(file).days_late("America/Los_Angeles") == days


@pytest.mark.parametrize(("options", "score"), [({}, 10), ({"late_penalty": 10, "daily_penalty": 5}, 8)])
def test_lateness_is_shown_and_costs_only_what_was_chosen(tmp_path, grade_with, options, score):
    (file := tmp_path / "metadata.json").write_text(
        json.dumps(ON_TIME | {"created_at": "2026-03-04T08:00Z"}), encoding="utf-8"
    )
    judged = {"ridge_qr": ExerciseResult(grade_with("ridge_qr", ""))}
    result = json.loads(results_json(settings(**options), read_metadata(file), judged, {}))
    assert (result["score"], result["extra_data"]["late"], "late" in result["output"]) == (score, True, True)


def test_a_doubted_grade_keeps_the_points_that_it_earned_and_asks_for_the_staff(grade_with, source_of):
    grade = grade_with("ridge_qr", source_of("ridge_qr", "normal_equations"))
    judged = {"ridge_qr": ExerciseResult(grade.doubted("import seaborn", Message("It imports seaborn.")))}
    result = json.loads(results_json(settings(), Metadata(), judged, {}))
    assert (result["score"], result["tests"][-1]["tags"]) == (grade.score, ["needs-attention"])
    assert result["extra_data"]["needs_attention"] == {"ridge_qr": "It imports seaborn."}
    assert "not final" in result["output"]


def test_hidden_checks_show_nothing_until_their_time(grade_with):
    judged = {
        "ridge_qr": ExerciseResult(grade_with("ridge_qr", "def ridge_qr(A, b, lam): return b"), "ridge_qr.py")
    }
    result = json.loads(results_json(settings(visibility="after_published"), Metadata(), judged, {}))
    assert {test["visibility"] for test in result["tests"]} == {"after_published"}
    assert result["output"] == "ridge_qr: graded from ridge_qr.py."


def test_the_pins_cover_the_courses_imports_and_all_that_they_need(tmp_path, write_class):
    write_class(tmp_path, {"reference.py": "import os, rich\nfrom bs4 import Tag", "rich.py": ""})
    pins = dict(pin.split("==") for pin in requirements.pinned(tmp_path.iterdir()))
    assert {"beautifulsoup4", "soupsieve", "threadpoolctl"} <= set(pins)
    assert not {"rich", "numgrade", "nbgrader"} & set(pins)
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))[
        "project"
    ]
    assert set(requirements.FOR_GRADING.split()) <= {
        Requirement(line).name for line in project["dependencies"]
    }
